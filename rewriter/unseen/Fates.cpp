#include "rewriter/unseen/Fates.h"

#include "checkers/model/CLibrary.h"
#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Dispatch.h"
#include "rewriter/unseen/HiddenCode.h"

#include "clang/AST/ParentMap.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Past these, one depth is as good as the next.
constexpr int Shallowest = -2, Deepest = 3;

/// One function's mentions of its variables. Null stands for `this`.
struct Mentions {
  explicit Mentions(const FunctionDecl &Function)
      : Parents(Function.getBody()) {
    add(Function.getBody());
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Each : Constructor->inits()) {
        Parents.addStmt(Each->getInit());
        add(Each->getInit());
      }
  }

  void add(const Stmt *Root) {
    forEachEvaluated(Root, [&](const Stmt &Part) {
      if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
        Of[Reference->getDecl()].push_back(Reference);
      else if (const auto *This = dyn_cast<CXXThisExpr>(&Part))
        Of[nullptr].push_back(This);
      else if (isJump(Part))
        Jumps.push_back(&Part);
      return true;
    });
  }

  ParentMap Parents;
  llvm::DenseMap<const ValueDecl *, std::vector<const Expr *>> Of;
  std::vector<const Stmt *> Jumps;
};

class Follower {
public:
  /// Level is the depth of what the caller gets: 0 for the result, and -1 for
  /// what an argument points to.
  Follower(const Mentions &Body, const Variations &Varied, int Level,
           UnitView &Unit)
      : Body(Body), Varied(Varied), Level(Level), Unit(Unit) {}

  void track(const VarDecl *Variable, int Depth) {
    if (Depth > Deepest)
      Result.keep(Depth);
    else
      Tracked.insert({Variable, std::max(Depth, Shallowest)});
  }

  /// Notes a value that the caller may get.
  void source(const Expr &Value) {
    const Expr *Core = Value.IgnoreImplicit()->IgnoreParenCasts();
    change(*Core);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Core)) {
      source(*Choice->getTrueExpr());
      return source(*Choice->getFalseExpr());
    }
    if (const model::Constant *Named = Unit.Names.constantOf(*Core)) {
      Result.Constants.insert(Named);
      Result.Bits |= Unit.alternatives().isFixed(Value) ? 0U : Fate::Varies;
    } else if (const VarDecl *Local = localAt(*Core);
               Local && !isa<ParmVarDecl>(Local) && isa<DeclRefExpr>(Core)) {
      if (Sources.insert(Local).second && Local->getInit())
        source(*Local->getInit());
      track(Local, Level);
    } else if (std::optional<CallView> Call = sureViewOf(*Core, Unit);
               Call && isTraceable(*Call) && !isNewMemory(*Core, Unit)) {
      Result.Passes.push_back({Unit.conduct().name(*Call->Callee),
                               link::Slot::Result, Level, /*Fills=*/true});
    } else if (!isNewMemory(*Core, Unit)) {
      Loads.push_back(Core);
    }
  }

  Fate run() {
    for (size_t Index = 0; Index < Tracked.size(); ++Index) {
      auto [Variable, Depth] = Tracked[Index];
      if (auto Found = Body.Of.find(Variable); Found != Body.Of.end())
        for (const Expr *Mention : Found->second)
          climb(Mention, Depth);
      for (const HiddenText &Each : Varied.Hidden)
        if (Variable)
          noteHiddenFate(Each.Text, {Variable->getName()}, Depth, Result, Unit);
    }
    // Hidden code reaches the members of `this` without naming it.
    if (!Varied.Readable ||
        (Tracked.contains({nullptr, 0}) && !Varied.Hidden.empty()))
      Result.Bits |= Fate::Kept;
    if (llvm::any_of(Loads, [&](const Expr *E) { return !Own.contains(E); }))
      Result.Bits |= Fate::Foreign;
    if (Changes && jumpsVary())
      Result.Bits |= Fate::Varies;
    return std::move(Result);
  }

private:
  static bool isTraceable(const CallView &Call) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
    return Call.Callee && Call.From == facts::Origin::Program &&
           !(Method && Method->isVirtual());
  }

  /// The automatic variable that the object is part of.
  static const VarDecl *localAt(const Expr &Object) {
    const VarDecl *Variable = automaticRootOf(Object);
    return Variable && diesQuietly(*Variable) ? Variable : nullptr;
  }

  bool isOptional(const Stmt &Part) const {
    return Varied.branchAt(Unit.offsetOf(Part.getBeginLoc())) ||
           Unit.alternatives().mayVanish(Part.getBeginLoc());
  }

  bool jumpsVary() const {
    return llvm::any_of(Body.Jumps,
                        [&](const Stmt *Each) { return isOptional(*Each); }) ||
           llvm::any_of(Varied.Hidden, [](const HiddenText &Each) {
             return !Each.Fits.Balanced || hasJump(Each.Text);
           });
  }

  void change(const Stmt &Part) {
    Changes = true;
    Result.Bits |= isOptional(Part) ? Fate::Varies : 0U;
  }

  /// Whether a value that is read from memory can be, or lead to, a handle.
  static bool canCarry(const Expr &Object) {
    QualType Type = Object.getType();
    return facts::handleKindOf(Type) || !Type->isArithmeticType() ||
           (Type->isSpecificBuiltinType(BuiltinType::Int) &&
            !isa<MemberExpr>(Object.IgnoreParens()));
  }

  static bool pointsToNumbers(const Expr &Argument) {
    const Type *Given = Argument.IgnoreParenCasts()->getType().getTypePtr();
    QualType Element = Given->isArrayType()
                           ? Given->getAsArrayTypeUnsafe()->getElementType()
                           : Given->getPointeeType();
    return !Element.isNull() && Element->isArithmeticType() &&
           !facts::handleKindOf(Element);
  }

  void climb(const Expr *Current, int Depth) {
    for (std::optional<int> Next = Depth; Next;) {
      if (*Next == Level)
        Own.insert(Current);
      const Stmt *Parent = Body.Parents.getParent(Current);
      Next = Parent ? step(*Current, *Parent, *Next) : lose(*Current, *Next);
      Current = dyn_cast_or_null<Expr>(Parent);
    }
  }

  /// A reference to an object is as good as its address.
  std::nullopt_t lose(const Expr &Current, int Depth) {
    Result.keep(Depth + Current.isGLValue());
    return std::nullopt;
  }

  /// The depth of the parent, if the value goes on to it.
  std::optional<int> step(const Expr &Current, const Stmt &Parent, int Depth) {
    if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, InitListExpr>(
            Parent))
      return Depth;
    if (const auto *Cast = dyn_cast<CastExpr>(&Parent))
      return convert(Current, *Cast, Depth);
    if (const auto *Member = dyn_cast<MemberExpr>(&Parent))
      return Depth - Member->isArrow();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Parent))
      return Element->getBase() == &Current ? std::optional(Depth - 1)
             : Depth == 0                   ? lose(Current, Depth)
                                            : std::nullopt;
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Parent)) {
      if (Unary->getOpcode() == UO_AddrOf || Unary->getOpcode() == UO_Deref)
        return Depth + (Unary->getOpcode() == UO_AddrOf ? 1 : -1);
      return Unary->getOpcode() == UO_LNot ? std::nullopt
                                           : std::optional(Depth);
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Parent))
      return combine(Current, *Binary, Depth);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(&Parent))
      return Choice->getCond() == &Current ? std::nullopt
                                           : std::optional(Depth);
    if (std::optional<CallView> Call = sureViewOf(Parent, Unit))
      return pass(Current, *Call, cast<Expr>(Parent), Depth);
    if (const auto *Declares = dyn_cast<DeclStmt>(&Parent)) {
      for (const Decl *Each : Declares->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() == &Current &&
            Variable->hasLocalStorage() && diesQuietly(*Variable) &&
            !isa<DecompositionDecl>(Variable)) {
          track(Variable, Depth);
          return std::nullopt;
        }
    } else if (isa<CXXDeleteExpr>(Parent) &&
               !Current.getType()->getPointeeType().isDestructedType()) {
      Result.Bits |= Depth == 0 ? Fate::Deallocated : 0U;
      return std::nullopt;
    } else if ((isa<ReturnStmt>(Parent) && Level == 0 && Depth == 0) ||
               isa<UnaryExprOrTypeTraitExpr>(Parent) || isDiscardedBy(Parent)) {
      return std::nullopt;
    }
    return lose(Current, Depth);
  }

  bool isDiscardedBy(const Stmt &Parent) const {
    return isa<IfStmt, ForStmt, WhileStmt, DoStmt, SwitchStmt, SwitchCase,
               LabelStmt, CXXForRangeStmt>(Parent) ||
           (isa<CompoundStmt>(Parent) &&
            !isa_and_nonnull<StmtExpr>(Body.Parents.getParent(&Parent)));
  }

  std::optional<int> convert(const Expr &Current, const CastExpr &Cast,
                             int Depth) {
    // As a number it may be a key, under which the next handle would be found.
    if (isa<ExplicitCastExpr>(Cast) && Cast.getType()->isIntegerType() &&
        facts::handleKindOf(Current.getType()) &&
        !facts::handleKindOf(Cast.getType()))
      return lose(Current, Depth);
    switch (Cast.getCastKind()) {
    case CK_ToVoid:
    case CK_PointerToBoolean:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
      return std::nullopt;
    case CK_ArrayToPointerDecay:
      return Depth + 1;
    case CK_LValueToRValue:
      if (!isa<DeclRefExpr>(Current.IgnoreParens()) && !canCarry(Current))
        return std::nullopt;
      return Depth;
    default:
      return Depth;
    }
  }

  std::optional<int> combine(const Expr &Current, const BinaryOperator &Binary,
                             int Depth) {
    bool Left = Binary.getLHS() == &Current;
    if (Binary.isComparisonOp() || Binary.isLogicalOp() ||
        (Binary.isCommaOp() && Left))
      return std::nullopt;
    if (Binary.getOpcode() != BO_Assign) {
      // Arithmetic on what memory holds gives a number, and no handle.
      bool Counts = Binary.getType()->isArithmeticType() &&
                    (Depth < 0 || Current.getType()->isPointerType());
      if (Counts && !Binary.isCommaOp())
        return std::nullopt;
      return Binary.isAssignmentOp() && !Left ? lose(Current, Depth)
                                              : std::optional(Depth);
    }
    if (Left) {
      if (Depth == Level && canCarry(Current)) {
        change(Binary);
        source(*Binary.getRHS());
        Outputs.insert(&Binary);
      }
    } else if (const VarDecl *Local = localAt(*Binary.getLHS())) {
      track(Local, Depth);
    } else if (Depth != Level || !Outputs.contains(&Binary)) {
      return lose(Current, Depth);
    }
    return Depth;
  }

  std::optional<int> pass(const Expr &Current, const CallView &Call,
                          const Expr &Whole, int Depth) {
    const auto *Method = dyn_cast<CXXMemberCallExpr>(&Whole);
    bool IsObject = Method && Method->getCallee() == &Current;
    size_t Index = IsObject ? 0
                            : llvm::find(Call.Arguments, &Current) -
                                  Call.Arguments.begin();
    const auto *Construct = dyn_cast<CXXConstructExpr>(&Whole);
    if (Construct && Call.Callee && Call.Callee->isTrivial())
      return Depth;
    Depth += IsObject || Current.isGLValue();
    bool Fills = Depth == Level + 1;
    if (Index == Call.Arguments.size()) {
      Result.keep(Depth);
    } else if (Call.From == facts::Origin::Mpi) {
      Fate Given;
      Given.giveToMpi(*Call.mpi(), Index, Depth, Fills, Unit);
      Result.Bits |=
          Given.Bits & ~(pointsToNumbers(Current) ? Fate::ContentKept : 0U);
      if (Fills &&
          Unit.alternatives().replacesMpiAt(*Call.Callee, Whole.getBeginLoc()))
        Result.Bits |= Fate::Stubbed;
      if (changesHandle(*Call.mpi(), Index))
        change(Whole);
    } else if (Call.From == facts::Origin::Inert) {
      return passToLibrary(Current, Call, Whole, Depth);
    } else if (isTraceable(Call)) {
      Result.Passes.push_back({Unit.conduct().name(*Call.Callee),
                               static_cast<int>(Index), Depth, Fills});
      if (Fills && Current.getType()->isPointerType() &&
          facts::handleKindOf(Current.getType()->getPointeeType()))
        change(Whole);
    } else {
      Result.keep(Depth);
    }
    return std::nullopt;
  }

  std::optional<int> passToLibrary(const Expr &Current, const CallView &Call,
                                   const Expr &Whole, int Depth) {
    QualType Type = Current.IgnoreParenCasts()->getType();
    if (facts::handleKindOf(Type) || Type->isArithmeticType())
      return std::nullopt;
    if (Call.libraryRole() == model::LibraryRole::Deallocates) {
      Result.Bits |= Depth == 0 ? Fate::Deallocated : 0U;
      return std::nullopt;
    }
    // It may copy what the pointer leads to, in either direction.
    if (!Call.keepsNoPointer() || !pointsToNumbers(Current))
      Result.keep(Call.keepsNoPointer() ? Depth - 1 : Depth);
    Result.Bits |= Depth == Level + 1 ? Fate::Foreign : 0U;
    return Whole.getType()->isPointerType() ? std::optional(Depth)
                                            : std::nullopt;
  }

  const Mentions &Body;
  const Variations &Varied;
  const int Level;
  UnitView &Unit;
  llvm::SetVector<std::pair<const VarDecl *, int>> Tracked;
  llvm::DenseSet<const VarDecl *> Sources;
  /// The expressions that give what the caller gets, and the assignments to it.
  llvm::DenseSet<const Expr *> Own, Outputs;
  /// Sources that are foreign, unless they turn out to be Own.
  std::vector<const Expr *> Loads;
  bool Changes = false;
  Fate Result;
};

bool printsRest(const Mentions &Body, UnitView &Unit) {
  bool Prints = true;
  for (const auto &[Variable, Uses] : Body.Of) {
    if (!Variable ||
        !Unit.Context.hasSameType(Variable->getType(),
                                  Unit.Context.getBuiltinVaListType()))
      continue;
    for (const Stmt *Use : Uses) {
      const Stmt *User =
          Body.Parents.getParentIgnoreParenImpCasts(const_cast<Stmt *>(Use));
      CallView Call =
          (User ? Unit.viewOf(*User) : std::nullopt).value_or(CallView());
      unsigned Id = Call.Callee ? Call.Callee->getBuiltinID() : 0;
      Prints &= Call.keepsNoPointer() || Id == Builtin::BI__builtin_va_start ||
                Id == Builtin::BI__builtin_va_end;
    }
  }
  return Prints;
}

} // namespace

void Fate::giveToMpi(const model::Call &Mpi, size_t Argument, int Depth,
                     bool Fills, UnitView &Unit) {
  using model::Role;
  if (Argument >= Mpi.Parameters.size())
    return keep(Depth);
  const model::Parameter &Given = Mpi.Parameters[Argument];
  const link::Effect *Pending =
      CallView{.Effects = &link::effectsOf(Mpi)}.pendingOn();
  if (!Given.Kind) {
    bool Lasts =
        Pending || Given.Use == Role::Escapes || model::revealsAddress(Mpi);
    // A buffer's content may come back as a copy.
    keep(Lasts ? Depth : Depth - 1);
    Bits |= Fills && Given.Use == Role::Output ? Foreign : 0U;
    return;
  }
  int OfHandle = Depth - Given.Indirect;
  model::EpochStep Step = model::epochStepOf(Mpi);
  bool Synchronized = model::releaseSynchronizes(*Given.Kind);
  if (Given.Use == Role::Escapes ||
      (Synchronized &&
       (sharesLifetime(Mpi, *Given.Kind) ||
        (Pending && Pending->Kind == model::HandleKind::Request))))
    keep(OfHandle);
  if (Given.Use == Role::Borrows && Given.Kind != model::HandleKind::Keyval &&
      Mpi.find(Role::Escapes))
    Bits |= Attributed;
  if (Given.Use == Role::Starts ||
      (Synchronized && Step == model::EpochStep::Transfers))
    Bits |= Started;
  if (Synchronized && Step == model::EpochStep::Opens)
    Bits |= OpensEpoch;
  Bits |= Given.Use == Role::Releases ? Released : 0U;
  if (!Fills)
    return;
  Bits |= Given.Use == Role::Lends ? Foreign : 0U;
  if (Given.Use != Role::Creates)
    return;
  Bits |= model::inheritsAttributes(Mpi) ? Inherits : 0U;
  Bits |= Unit.alternatives().hasStandIn(Mpi.Name) ? Stubbed : 0U;
}

bool isNewMemory(const Expr &Value, UnitView &Unit) {
  const Expr *Core = Value.IgnoreParenCasts();
  if (const auto *New = dyn_cast<CXXNewExpr>(Core))
    return New->getOperatorNew()->isReplaceableGlobalAllocationFunction();
  if (Core->isNullPointerConstant(Unit.Context, Expr::NPC_NeverValueDependent))
    return true;
  std::optional<CallView> Call = Unit.viewOf(*Core);
  using enum model::LibraryRole;
  return Call && Call->Callee &&
         (Call->Callee->hasAttr<RestrictAttr>() ||
          llvm::is_contained({Allocates, AllocatesZeroed},
                             Call->libraryRole()));
}

bool diesQuietly(const VarDecl &Variable) {
  return !Variable.hasAttr<CleanupAttr>() &&
         !Variable.getType().getNonReferenceType().isDestructedType();
}

void traceFates(const FunctionDecl &Definition, const Variations &Varied,
                Digest &To, UnitView &Unit) {
  Mentions Body(Definition);
  ArrayRef<rewriter::Definition> Twins =
      Unit.alternatives().hiddenTwinsOf(Definition);
  auto Follow = [&](const VarDecl *Parameter) {
    Follower Argument(Body, Varied, /*Level=*/-1, Unit);
    Argument.track(Parameter,
                   Parameter && Parameter->getType()->isReferenceType() ? -1
                                                                        : 0);
    Fate &Known = To.Arguments.emplace_back(Argument.run());
    if (Parameter && !diesQuietly(*Parameter) &&
        !Parameter->getType()->isReferenceType())
      Known.keep(0);
    // A stand-in for a wrapper is judged where its free is written.
    if (!Twins.empty() && Unit.viewOf(Definition).mpi())
      Known.Bits |= Fate::Stubbed;
    else if (!Twins.empty())
      noteHiddenArgument(
          Twins,
          Parameter ? cast<ParmVarDecl>(Parameter)->getFunctionScopeIndex()
                    : SIZE_MAX,
          0, Known, Unit);
  };
  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  if (Method && Method->isInstance())
    Follow(nullptr);
  llvm::for_each(Definition.parameters(), Follow);

  To.PrintsRest =
      Definition.isVariadic() && Varied.Readable && Twins.empty() &&
      llvm::none_of(Varied.Hidden,
                    [](const HiddenText &Each) {
                      return llvm::any_of(Each.Text, [](StringRef Word) {
                        return Word.starts_with("va_");
                      });
                    }) &&
      printsRest(Body, Unit);

  Follower Returned(Body, Varied, /*Level=*/0, Unit);
  for (const Stmt *Jump : Body.Jumps)
    if (const auto *Return = dyn_cast<ReturnStmt>(Jump);
        Return && Return->getRetValue())
      Returned.source(*Return->getRetValue());
  To.Result = Returned.run();
  To.Result.Bits |= Twins.empty() ? 0U : Fate::Varies;
}

} // namespace mpilint::rewriter
