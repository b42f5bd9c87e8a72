#include "rewriter/proof/Sweep.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/edit/Layout.h"
#include "rewriter/unseen/Fates.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// The variable of `i++`, `--i` or `i += step`.
const VarDecl *steppedBy(const Stmt *Step) {
  if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(Step))
    return Unary->isIncrementDecrementOp() ? variableOf(Unary->getSubExpr())
                                           : nullptr;
  const auto *Binary = dyn_cast_or_null<CompoundAssignOperator>(Step);
  return Binary ? variableOf(Binary->getLHS()) : nullptr;
}

class SweepPlanner {
public:
  SweepPlanner(LeakedPlace &Array, const Expr &Element, const FlowGraph &Flow)
      : Array(Array), Element(Element), Flow(Flow), Unit(Flow.Unit),
        Known(Flow), Creates(*Flow.statementOf(*Array.Leaks.front().Call)) {}

  bool plan() {
    const Stmt *Outermost = nullptr, *Innermost = nullptr;
    for (const Stmt *Part = &Creates; Part; Part = Flow.parentOf(*Part)) {
      if (!isLoop(*Part) || Part->getBeginLoc().isMacroID())
        continue;
      Innermost = Innermost ? Innermost : Part;
      const auto *For = dyn_cast<ForStmt>(Part);
      if (For && mentions(Element, steppedBy(For->getInc())))
        Outermost = For;
    }
    if (!(Outermost ? repeat(*Outermost) : Innermost && count(*Innermost)))
      return false;
    if (mayBeCutShort())
      return false;
    Array.Elements = std::move(Result);
    return true;
  }

private:
  bool mentions(const Stmt &Part, const VarDecl *Variable) const {
    return Variable &&
           llvm::any_of(Flow.referencesTo(*Variable), [&](const Stmt *Mention) {
             return Flow.isWithin(Mention, Part);
           });
  }

  /// Another configuration jumps in the loop, or a goto leaves it with
  /// elements that hold nothing.
  bool mayBeCutShort() const {
    return Flow.hidesJump(*Result.Fills) ||
           anyWithin(Result.Fills, [&](const Stmt &Part) {
             return isa<GotoStmt>(Part) && !Result.Repeats.empty() &&
                    Result.Others.empty() && !Part.getBeginLoc().isMacroID();
           });
  }

  /// Notes what the expression reads, which must be the same the second time.
  bool rereads(const Expr *Value) {
    auto Reads = Value ? variablesReadBy(*Value, Unit) : std::nullopt;
    if (!Reads)
      return false;
    Result.Repeats.push_back(Value);
    for (const VarDecl *Variable : *Reads) {
      if (Indices.contains(Variable))
        continue;
      if (const std::vector<NodeId> *Writes = Known.writesOf(*Variable))
        for (NodeId Id : *Writes)
          if (Flow.isWithin(Flow[Id].Within, *Result.Fills))
            return false;
      Result.Reads.insert(Variable);
    }
    return true;
  }

  bool repeatHeader(const ForStmt &Loop) {
    const VarDecl *Index = steppedBy(Loop.getInc());
    const std::vector<NodeId> *Writes =
        Index ? Known.writesOf(*Index) : nullptr;
    if (!Writes || !Loop.getInit() || !mentions(Element, Index) ||
        llvm::any_of(*Writes, [&](NodeId Id) {
          return Flow.isWithin(Flow[Id].Within, *Loop.getBody());
        }))
      return false;
    Indices.insert(Index);
    const Expr *First = nullptr;
    const auto *Declares = dyn_cast<DeclStmt>(Loop.getInit());
    if (Declares && Declares->isSingleDecl() &&
        Declares->getSingleDecl() == Index)
      First = Index->getInit();
    const auto *Sets = dyn_cast<BinaryOperator>(Loop.getInit());
    if (Sets && Sets->getOpcode() == BO_Assign &&
        variableOf(Sets->getLHS()) == Index &&
        !mentions(*Sets->getRHS(), Index)) {
      First = Sets->getRHS();
      Result.Counters.insert(Index);
    }
    const auto *Stride = dyn_cast<CompoundAssignOperator>(Loop.getInc());
    Result.Headers.push_back(
        Unit.textOf({Loop.getForLoc(), Loop.getRParenLoc()}));
    return !Result.Headers.back().empty() && rereads(First) &&
           rereads(Loop.getCond()) && (!Stride || rereads(Stride->getRHS()));
  }

  /// Whether a jump in the loops skips the creation. None if one ends a loop.
  std::optional<bool> skipsCreation() const {
    std::optional<bool> Skips = false;
    forEachWithin(Result.Fills, [&](const Stmt &Part) {
      if (!Skips || !isa<BreakStmt, ContinueStmt>(Part))
        return;
      const Stmt *Target = &Part;
      while (!isLoop(*Target) &&
             !(isa<BreakStmt>(Part) && isa<SwitchStmt>(Target)))
        Target = Flow.parentOf(*Target);
      if (!isLoop(*Target) || Target == &Creates ||
          !Flow.isWithin(&Creates, *Target))
        return;
      if (isa<BreakStmt>(Part))
        Skips.reset();
      else if (Unit.Sources.isBeforeInTranslationUnit(Part.getBeginLoc(),
                                                      Creates.getBeginLoc()))
        Skips = true;
    });
    return Skips;
  }

  /// `for (...) create(&a[i]);` is freed under the same header.
  bool repeat(const Stmt &Outermost) {
    Result.Fills = &Outermost;
    std::optional<bool> Skips = skipsCreation();
    if (!Skips)
      return false;
    SmallVector<const Stmt *> Path = {&Creates};
    while (Path.back() != &Outermost)
      Path.push_back(Flow.parentOf(*Path.back()));
    bool Repeatable = !*Skips;
    for (size_t Depth = Path.size() - 1; Depth > 0; --Depth) {
      const Stmt *Outer = Path[Depth];
      if (const auto *For = dyn_cast<ForStmt>(Outer)) {
        if (!repeatHeader(*For))
          return false;
      } else if (const auto *If = dyn_cast<IfStmt>(Outer)) {
        Result.Conditions.push_back(spellCondition(
            *If->getCond(), Path[Depth - 1] == If->getThen(), Unit));
        Repeatable &= !Result.Conditions.back().empty() &&
                      !mentions(*If->getCond(), Array.Owner.Root) &&
                      rereads(If->getCond());
      } else if (!isa<CompoundStmt>(Outer) &&
                 !(isa<DoStmt>(Outer) && Outer->getBeginLoc().isMacroID())) {
        Repeatable = false;
      }
    }
    Result.Revisits = mayRevisit();
    // Only a handle's free leaves a mark.
    if (!rereads(&Element) ||
        (Result.Revisits && Array.Kind == model::HandleKind::Memory))
      return false;
    if (Repeatable && Result.Conditions.empty())
      return true;
    if (!noteOthers())
      return Repeatable;
    Result.Conditions.clear();
    return true;
  }

  /// Unless each subscript is one counter, moved or scaled by what is fixed.
  bool mayRevisit() const {
    bool May = false;
    llvm::DenseSet<const Stmt *> Subscripts;
    for (const VarDecl *Index : Indices)
      for (const Stmt *Part : Flow.referencesTo(*Index)) {
        if (!Flow.isWithin(Part, Element))
          continue;
        const BinaryOperator *Binary = nullptr;
        do {
          Part = Flow.parentOf(*Part);
          Binary = dyn_cast<BinaryOperator>(Part);
        } while (isa<ParenExpr, CastExpr>(Part) ||
                 (Binary &&
                  (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul)));
        const auto *Value = dyn_cast<Expr>(Part);
        std::optional<Place> Where = placeOf(*Value, Unit);
        May |= !Where || Where->Root != Array.Owner.Root ||
               !Subscripts.insert(Part).second;
      }
    return May;
  }

  /// Whether the elements that the call skips hold constants.
  bool noteOthers() {
    llvm::SetVector<const model::Constant *> Others;
    for (const Access &One : accessesOf(*Array.Owner.Root, Flow, true)) {
      if (One.Where.Steps.size() != Array.Owner.Steps.size() ||
          One.Where.overlap(Array.Owner) == Overlap::None)
        continue;
      if (One.Does == Touch::Assigned) {
        const model::Constant *Named =
            One.Value ? Unit.Names.constantOf(*One.Value) : nullptr;
        if (!Named || One.Where.isDefinite())
          return false;
        Others.insert(Named);
      }
      const Stmt *Call = Flow[One.At].Evaluates;
      if (One.Does == Touch::Passed && Call != Array.Leaks.front().Call)
        for (const Creation &Other : creationsBy(*Call, Array.Kind, Unit))
          if (Other.Made.On == One.As)
            return false;
    }
    // std::vector<MPI_Datatype> Types(Count, MPI_DATATYPE_NULL)
    forEachWithin(Array.Owner.Root->getInit(), [&](const Stmt &Part) {
      if (const auto *Fill = dyn_cast<CXXConstructExpr>(&Part);
          Fill && Fill->getNumArgs() > 1)
        if (const model::Constant *Named =
                Unit.Names.constantOf(*Fill->getArg(1)->IgnoreImplicit()))
          Others.insert(Named);
    });
    Result.Others = {Others.begin(), Others.end()};
    return !Others.empty();
  }

  /// `create(&a[n]); n++;` is freed for every index below n.
  bool count(const Stmt &Loop) {
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(&Element);
    if (!Subscript || Array.Owner.Steps.size() != 1)
      return false;
    const Expr *Index = Subscript->getIdx()->IgnoreParenImpCasts();
    const auto *Step = dyn_cast<UnaryOperator>(Index);
    const VarDecl *Counter = variableOf(
        Step && Step->getOpcode() == UO_PostInc ? Step->getSubExpr() : Index);
    const std::vector<NodeId> *Writes =
        Counter ? Known.writesOf(*Counter) : nullptr;
    if (!Writes || isa<ParmVarDecl>(Counter))
      return false;
    const Stmt *Filling = &Creates;
    while (Flow.parentOf(*Filling)->getBeginLoc().isMacroID())
      Filling = Flow.parentOf(*Filling);
    unsigned Steps = 0;
    const Stmt *Reset = nullptr;
    for (NodeId Id : *Writes) {
      const Stmt *Write = Flow[Id].Evaluates;
      const auto *Unary = dyn_cast<UnaryOperator>(Write);
      const auto *Sets = dyn_cast<BinaryOperator>(Write);
      const Expr *Value = Sets ? Sets->getRHS() : Counter->getInit();
      if (Unary && Unary->isIncrementOp() &&
          (Unary == Step || (Flow.parentOf(*Unary) == Flow.parentOf(*Filling) &&
                             isa<CompoundStmt>(Flow.parentOf(*Filling)) &&
                             Unit.offsetOf(Unary->getBeginLoc()) >
                                 Unit.offsetOf(Filling->getBeginLoc()))))
        ++Steps;
      else if (!Unary && Value && (!Sets || Sets->getOpcode() == BO_Assign) &&
               Value->IgnoreImpCasts()->isNullPointerConstant(
                   Unit.Context, Expr::NPC_NeverValueDependent))
        Reset = Write;
      else if (Value || !isa<DeclStmt>(Write))
        return false;
    }
    if (Steps != 1 || !Reset)
      return false;
    for (const Stmt *Part = &Loop; Part; Part = Flow.parentOf(*Part))
      if (isLoop(*Part) &&
          !Flow.isWithin(Flow[*Flow.nodeOf(*Reset)].Within, *Part))
        Result.Fills = Part;
    const LangOptions &Language = Unit.Context.getLangOpts();
    if (!Result.Fills || !(Language.C99 || Language.CPlusPlus))
      return false;
    std::string Name = unusedName("i", Flow);
    Result.Reads.insert(Counter);
    Result.Headers = {llvm::formatv(
        "{0}{1} {2} = 0; {2} < {3}; {2}++)",
        Unit.fileOf(Loop.getBeginLoc()).opening("for"),
        Counter->getType().getAsString(), Name, Counter->getName())};
    Array.Name = Array.Owner.Root->getName().str() + "[" + Name + "]";
    return true;
  }

  LeakedPlace &Array;
  const Expr &Element;
  const FlowGraph &Flow;
  UnitView &Unit;
  Conditions Known;
  const Stmt &Creates;
  llvm::DenseSet<const VarDecl *> Indices;
  Sweep Result;
};

/// The objects in memory that the expressions read, other than the array.
std::vector<const Expr *> memoryReadBy(const LeakedPlace &Array,
                                       Conditions &Known) {
  std::vector<const Expr *> Objects;
  for (const Expr *Each : Array.Elements->Repeats)
    forEachWithin(Each, [&](const Stmt &Part) {
      const auto *Load = dyn_cast<ImplicitCastExpr>(&Part);
      if (isa<CallExpr>(Part) && !cast<Expr>(Part).isGLValue())
        Objects.push_back(cast<Expr>(&Part));
      if (!Load || Load->getCastKind() != CK_LValueToRValue)
        return;
      const Expr *Object = Load->getSubExpr()->IgnoreParens();
      const VarDecl *Variable =
          isa<DeclRefExpr>(Object) ? variableOf(Object) : nullptr;
      if (!Variable ||
          (!Known.writesOf(*Variable) && Variable != Array.Owner.Root &&
           !Variable->getType().isConstQualified()))
        Objects.push_back(Object);
    });
  return Objects;
}

/// Whether a store to one may change what is read from the other.
bool mayOverlap(const Expr &Stored, const Expr &Read, ASTContext &Context) {
  auto NameOf = [](const Expr &Object) -> const ValueDecl * {
    const auto *Member = dyn_cast<MemberExpr>(Object.IgnoreParens());
    const ValueDecl *Named =
        Member ? Member->getMemberDecl() : variableOf(&Object);
    return Named && !Named->getType()->isReferenceType() ? Named : nullptr;
  };
  if (isa<CallExpr>(Read) || Stored.getType()->isRecordType())
    return true;
  if (NameOf(Stored) && NameOf(Read))
    return NameOf(Stored) == NameOf(Read);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Stored.IgnoreParens());
      Element && NameOf(Read) &&
      Element->getBase()->IgnoreImpCasts()->getType()->isArrayType())
    return false;
  return !facts::handleKindOf(Stored.getType()) &&
         Context.hasSameUnqualifiedType(Stored.getType(), Read.getType());
}

/// The variables that the function ever sets a pointer from, and the pointer.
llvm::SetVector<const VarDecl *> originsOf(const Expr &Pointer,
                                           const FlowGraph &Flow) {
  llvm::SetVector<const VarDecl *> Origins;
  auto Add = [&](const Expr *Value) {
    forEachWithin(Value, [&](const Stmt &Part) {
      const VarDecl *Variable =
          isa<DeclRefExpr>(Part) ? variableOf(cast<Expr>(&Part)) : nullptr;
      if (Variable && !Variable->getType()->isArithmeticType())
        Origins.insert(Variable);
    });
  };
  Add(&Pointer);
  for (size_t Index = 0; Index < Origins.size(); ++Index) {
    const VarDecl &Each = *Origins[Index];
    Add(Each.getInit());
    for (const Access &One : accessesOf(Each, Flow, false))
      if (One.Does == Touch::Assigned && One.Where.Steps.empty())
        Add(One.Value);
  }
  return Origins;
}

bool anyPointerField(const Expr &Value) {
  bool Found = false;
  forEachWithin(&Value, [&](const Stmt &Part) {
    Found |=
        isa<MemberExpr>(Part) && cast<Expr>(Part).getType()->isPointerType();
  });
  return Found;
}

/// It leads only into memory that the function itself declares or allocates.
bool isOwnMemory(const Expr &Pointer, const FlowGraph &Flow) {
  auto IsNew = [&](const Expr *Value) {
    return !Value || isNewMemory(*Value, Flow.Unit);
  };
  llvm::SetVector<const VarDecl *> Origins = originsOf(Pointer, Flow);
  return !Origins.empty() && llvm::all_of(Origins, [&](const VarDecl *Each) {
    QualType Type = Each->getType();
    if (!Each->isLocalVarDecl() || Type->isReferenceType())
      return false;
    if (!Type->isPointerType())
      return Type->isArrayType() || !anyPointerField(Pointer);
    return IsNew(Each->getInit()) && !anyPointerField(Pointer) &&
           llvm::all_of(accessesOf(*Each, Flow, false), [&](const Access &One) {
             return One.Does != Touch::Exposed &&
                    (One.Does != Touch::Assigned || IsNew(One.Value));
           });
  });
}

/// Whether what is written through the pointer may be the object that is read.
bool mayPointTo(const Expr &Pointer, const Expr &Read, const FlowGraph &Flow) {
  llvm::SetVector<const VarDecl *> Given = originsOf(Pointer, Flow);
  if (llvm::any_of(originsOf(Read, Flow),
                   [&](const VarDecl *Each) { return Given.contains(Each); }))
    return true;
  const Expr *Core = Pointer.IgnoreParenCasts();
  const Expr *Place = pointeeOf(*Core);
  if (Place && automaticRootOf(*Place))
    return false;
  const Type *Written = Core->getType()->getPointeeOrArrayElementType();
  bool Differs = Written->isArithmeticType() && !Written->isCharType() &&
                 !Flow.Unit.Context.hasSameUnqualifiedType(QualType(Written, 0),
                                                           Read.getType());
  return !Differs && !isOwnMemory(Pointer, Flow) && !isOwnMemory(Read, Flow);
}

/// MPI and the C library write at once only through what they are given.
bool writesThroughArguments(const CallView &Call, const LeakedPlace &Array,
                            ArrayRef<const Expr *> Objects,
                            const FlowGraph &Flow) {
  bool Reaches = false;
  for (const Expr *Argument : Call.Arguments) {
    if (!Argument || !Argument->getType()->isPointerType() ||
        Argument->getType()->getPointeeType().isConstQualified() ||
        facts::handleKindOf(Argument->getType()) ||
        facts::handleKindOf(Argument->getType()->getPointeeType()))
      continue;
    // Of the constants, only MPI_BOTTOM stands for memory.
    if (const model::Constant *Named = Flow.Unit.Names.constantOf(*Argument)) {
      Reaches |= Named->Name == model::BottomOfMemory;
      continue;
    }
    Reaches |= llvm::any_of(Objects, [&](const Expr *Read) {
      return mayPointTo(*Argument, *Read, Flow);
    });
    forEachWithin(Argument, [&](const Stmt &Part) {
      const VarDecl *Variable =
          isa<DeclRefExpr>(Part) ? variableOf(cast<Expr>(&Part)) : nullptr;
      Reaches |=
          isa<CXXThisExpr>(Part) || (Variable && Variable != Array.Owner.Root &&
                                     Array.Elements->Reads.contains(Variable));
    });
  }
  return Reaches;
}

/// An operation that began earlier may write its buffer during the call.
bool writesEarlierBuffers(const CallView &Call, const LeakedPlace &Array,
                          ArrayRef<const Expr *> Objects,
                          const FlowGraph &Flow) {
  if (Call.mpi() && model::epochStepOf(*Call.mpi()) != model::EpochStep::None)
    return true;
  return llvm::any_of(Call.effects(), [&](const link::Effect &One) {
    const Expr *Request = Call.argumentOf(One);
    if (One.Kind != model::HandleKind::Request || !Request ||
        One.Does == link::Action::Creates)
      return false;
    return !isOwnMemory(*Request, Flow) ||
           llvm::any_of(Flow.nodes(), [&](const Node &Each) {
             return Each.Call && Each.Call->pendingOn() &&
                    (!Each.Call->mpi() ||
                     writesThroughArguments(*Each.Call, Array, Objects, Flow));
           });
  });
}

} // namespace

bool mayChangeSweep(const LeakedPlace &Array, NodeId Id, const FlowGraph &Flow,
                    Conditions &Known) {
  const Node &At = Flow[Id];
  const Sweep &Elements = *Array.Elements;
  if (At.Hidden.empty() && !Known.changesMemory(At))
    return false;
  std::vector<const Expr *> Objects = memoryReadBy(Array, Known);
  for (const HiddenText *Code : At.Hidden)
    if ((!Objects.empty() && Flow.activityOf(*Code).Writes) ||
        llvm::any_of(Elements.Reads, [&](const VarDecl *Each) {
          return writeIn(Code->Text, Each->getName(), Flow.Unit) !=
                 HiddenWrite::None;
        }))
      return true;
  if (Objects.empty() || !Known.changesMemory(At))
    return false;
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(At.Evaluates);
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(At.Evaluates);
  if (Unary || Binary)
    return llvm::any_of(Objects, [&](const Expr *Read) {
      return mayOverlap(Unary ? *Unary->getSubExpr() : *Binary->getLHS(), *Read,
                        Flow.Unit.Context);
    });
  if (!At.Call)
    return !isa<DeclStmt>(At.Evaluates);
  if (!At.Call->mpi() && At.Call->From != facts::Origin::Inert)
    return Flow.activityOf(Id).Writes;
  return writesThroughArguments(*At.Call, Array, Objects, Flow) ||
         writesEarlierBuffers(*At.Call, Array, Objects, Flow);
}

llvm::Error planSweep(LeakedPlace &Array, const Expr &Element,
                      const FlowGraph &Flow) {
  if (SweepPlanner(Array, Element, Flow).plan())
    return llvm::Error::success();
  return refuse("it is not clear which elements of '" +
                Array.Owner.Root->getName() + "' hold a handle");
}

} // namespace mpilint::rewriter
