#include "rewriter/proof/Conditions.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;

namespace mpilint::rewriter {

std::optional<bool> Bound::equals(int64_t Other) const {
  if (Is == Equal)
    return Value == Other;
  if (Is == Differs && Value == Other)
    return false;
  return std::nullopt;
}

bool intersect(Knowledge &Kept, const Knowledge &Other) {
  bool Changed = false;
  for (auto Entry = Kept.begin(); Entry != Kept.end();) {
    auto Found = Other.find(Entry->first);
    Bound Mine = Entry->second;
    Bound Theirs = Found == Other.end() ? Bound() : Found->second;
    auto IsStatus = [](Bound B) { return B.IsStatus || B.equals(0) == true; };
    Bound Both{.IsStatus = (Mine.IsStatus || Theirs.IsStatus) &&
                           IsStatus(Mine) && IsStatus(Theirs)};
    if (Mine.Is == Theirs.Is && Mine.Value == Theirs.Value)
      Both = {Mine.Is, Mine.Value, Both.IsStatus};
    else if (Mine.equals(0) == false && Theirs.equals(0) == false)
      Both.Is = Bound::Differs;
    Changed |= Both != Mine;
    Entry->second = Both;
    Entry = Both == Bound() ? Kept.erase(Entry) : std::next(Entry);
  }
  return Changed;
}

std::optional<SmallVector<const VarDecl *, 2>>
variablesReadBy(const Expr &Value, UnitView &Unit) {
  if (!Unit.onlyReads(Value))
    return std::nullopt;
  SmallVector<const VarDecl *, 2> Reads;
  forEachWithin(&Value, [&](const Stmt &Part) {
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      if (const VarDecl *Variable = variableOf(Reference))
        Reads.push_back(Variable);
  });
  return Reads;
}

static bool needsNoParentheses(const Expr &Value) {
  const Expr *Core = Value.IgnoreImpCasts();
  return isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr, ParenExpr>(
             Core) &&
         !isa<CXXOperatorCallExpr>(Core);
}

/// Pieces together what a macro's body made of its arguments.
static std::string spellValue(const Expr &Value, UnitView &Unit) {
  const Expr *Core = Value.IgnoreImpCasts();
  std::string Text = Unit.textOf(Core->getSourceRange());
  if (!Text.empty())
    return Text;
  auto Within = [&](StringRef Before, const Expr &Inner, StringRef After) {
    std::string Middle = spellValue(Inner, Unit);
    return Middle.empty() ? Middle : (Before + Middle + After).str();
  };
  if (const model::Constant *Named = Unit.Names.constantOf(*Core))
    return std::string(Named->Name);
  if (const auto *Group = dyn_cast<ParenExpr>(Core))
    return needsNoParentheses(*Group->getSubExpr())
               ? spellValue(*Group->getSubExpr(), Unit)
               : Within("(", *Group->getSubExpr(), ")");
  if (const auto *Not = dyn_cast<UnaryOperator>(Core);
      Not && Not->getOpcode() == UO_LNot)
    return Within("!", *Not->getSubExpr(), "");
  if (const auto *Binary = dyn_cast<BinaryOperator>(Core)) {
    Text = Within("", *Binary->getLHS(),
                  (" " + Binary->getOpcodeStr() + " ").str());
    return Text.empty() ? Text : Within(Text, *Binary->getRHS(), "");
  }
  const VarDecl *Variable = isa<DeclRefExpr>(Core) ? variableOf(Core) : nullptr;
  return Variable && Variable->isLocalVarDeclOrParm()
             ? Variable->getName().str()
             : "";
}

std::string spellCondition(const Expr &Condition, bool Holds, UnitView &Unit) {
  const Expr *Core = Condition.IgnoreParenImpCasts();
  std::string Text = spellValue(*Core, Unit);
  if (Text.empty())
    return Text;
  const auto *Binary = dyn_cast<BinaryOperator>(Core);
  const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(Core);
  bool Compound =
      Binary ||
      isa<AbstractConditionalOperator, CXXRewrittenBinaryOperator>(Core) ||
      (Overloaded && Overloaded->isInfixBinaryOp());
  if (Holds && (!Compound || (Binary && Binary->getOpcode() <= BO_LAnd)))
    return Text;
  return (Holds ? "" : "!") + (Compound ? "(" + Text + ")" : Text);
}

Conditions::Conditions(const FlowGraph &Flow) : Flow(Flow) {}

const std::vector<NodeId> *Conditions::writesOf(const VarDecl &Variable) {
  auto [Entry, IsNew] = Writes.try_emplace(&Variable);
  std::optional<std::vector<NodeId>> &Nodes = Entry->second;
  if (!IsNew || !Variable.getType()->isScalarType() ||
      !isPrivate({&Variable}, Flow))
    return Nodes ? &*Nodes : nullptr;
  std::vector<NodeId> Found;
  if (std::optional<NodeId> Declared = Flow.nodeOf(Variable))
    Found.push_back(*Declared);
  for (const Access &One : accessesOf(Variable, Flow, false)) {
    bool Lent = One.Does == Touch::Passed && One.As.Depth == 1;
    if (One.Does == Touch::Exposed)
      return nullptr;
    if (Lent && !facts::handleKindOf(Variable.getType())) {
      const CallView &Call = *Flow[One.At].Call;
      if (Call.From != facts::Origin::Inert &&
          (!Call.mpi() || Call.pendingOn()))
        return nullptr;
    }
    if (Lent || One.Does == Touch::Assigned)
      Found.push_back(One.At);
  }
  for (const HiddenText &Code : Flow.Varied.Hidden)
    if (writeIn(Code.Text, Variable.getName(), Flow.Unit) ==
        HiddenWrite::Anywhere)
      return nullptr;
  for (const Obscurity &Each : Flow.obscurities())
    for (const DeclRefExpr *Mention : Flow.referencesTo(Variable))
      if (Each.Is == Obscurity::Deferred && Flow.isWithin(Mention, *Each.Of))
        return nullptr;
  llvm::sort(Found);
  Nodes = std::move(Found);
  return &*Nodes;
}

TermId Conditions::resultOf(const Expr &Call) {
  auto [Entry, IsNew] = ByAddress.try_emplace(&Call, Terms.size());
  if (IsNew)
    Terms.push_back({.IsCall = true});
  return Entry->second;
}

TermId Conditions::termOf(const VarDecl &Variable) {
  auto [Entry, IsNew] = ByAddress.try_emplace(&Variable, Terms.size());
  if (IsNew)
    Terms.push_back({.Reads = {&Variable}, .ReadsMemory = !writesOf(Variable)});
  return Entry->second;
}

/// Strips what does not change whether an integer is zero.
static const Expr *coreOf(const Expr &Value, const ASTContext &Context) {
  const Expr *Core = Value.IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(Core)) {
    QualType From = Cast->getSubExpr()->getType(), To = Cast->getType();
    if (Cast->getCastKind() == CK_LValueToRValue ||
        Cast->getCastKind() == CK_NoOp ||
        (Cast->getCastKind() == CK_IntegralCast &&
         Context.getIntWidth(To) >= Context.getIntWidth(From)))
      return coreOf(*Cast->getSubExpr(), Context);
  }
  if (const auto *Full = dyn_cast<FullExpr>(Core))
    return coreOf(*Full->getSubExpr(), Context);
  const auto *Binary = dyn_cast<BinaryOperator>(Core);
  if (Binary && Binary->isAssignmentOp())
    return coreOf(*Binary->getLHS(), Context);
  return Core;
}

std::optional<TermId> Conditions::termOf(const Expr &Value) {
  ASTContext &Context = Flow.Unit.Context;
  const Expr *Core = coreOf(Value, Context);
  auto Reads = variablesReadBy(*Core, Flow.Unit);
  if (!Reads && isa<CallExpr>(Core))
    return resultOf(*Core);
  if (!Reads || Core->getType().isVolatileQualified())
    return std::nullopt;
  if (isa<DeclRefExpr>(Core) && !Reads->empty())
    return termOf(*Reads->front());
  llvm::FoldingSetNodeID Shape;
  Core->Profile(Shape, Context, /*Canonical=*/true);
  auto [Entry, IsNew] = ByShape.try_emplace(Shape, Terms.size());
  if (!IsNew)
    return Entry->second;
  bool Memory =
      llvm::any_of(*Reads, [&](const VarDecl *V) { return !writesOf(*V); });
  forEachWithin(Core, [&](const Stmt &Part) {
    const auto *Unary = dyn_cast<UnaryOperator>(&Part);
    Memory |= isa<MemberExpr, ArraySubscriptExpr, CallExpr>(Part) ||
              (Unary && Unary->getOpcode() == UO_Deref);
  });
  Terms.push_back({Core, *Reads, Memory});
  return Entry->second;
}

std::optional<int64_t> Conditions::integerOf(const Expr &Value) const {
  ASTContext &Context = Flow.Unit.Context;
  bool IsNull =
      Value.isNullPointerConstant(Context, Expr::NPC_NeverValueDependent);
  std::optional<llvm::APSInt> Number = Value.getIntegerConstantExpr(Context);
  if ((!IsNull && !Number) || !Flow.Unit.alternatives().isFixed(Value))
    return std::nullopt;
  if (IsNull)
    return 0;
  // Whether a negative number is equal to another depends on their types.
  return Number && !Number->isNegative() && Number->getActiveBits() < 32
             ? Number->tryExtValue()
             : std::nullopt;
}

std::optional<Conditions::Test> Conditions::testOf(const Expr &Condition) {
  if (auto Known = Tests.find(&Condition); Known != Tests.end())
    return Known->second;
  const Expr *Core = Condition.IgnoreParenImpCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(Core);
  const auto *Binary = dyn_cast<BinaryOperator>(Core);
  const auto *Call = dyn_cast<CallExpr>(Core);
  std::optional<Test> Result;
  if (Unary && Unary->getOpcode() == UO_LNot) {
    if ((Result = testOf(*Unary->getSubExpr())))
      Result->Equal = !Result->Equal;
    return Tests[&Condition] = Result;
  }
  if (Call && Call->getBuiltinCallee() == Builtin::BI__builtin_expect)
    return Tests[&Condition] = testOf(*Call->getArg(0));
  if (Binary && Binary->isEqualityOp())
    for (auto [Left, Right] : {std::pair(Binary->getLHS(), Binary->getRHS()),
                               std::pair(Binary->getRHS(), Binary->getLHS())})
      if (std::optional<int64_t> Value = integerOf(*Right))
        if (std::optional<TermId> Id = termOf(*Left)) {
          if (std::string Name = Flow.Unit.textOf(Right->getSourceRange());
              isName(Name) && !Left->getType()->isPointerType())
            Terms[*Id].Names.emplace(*Value, Name);
          return Tests[&Condition] =
                     Test{*Id, *Value, Binary->getOpcode() == BO_EQ};
        }
  if (std::optional<TermId> Id = termOf(*Core))
    Result = {*Id, 0, false};
  return Tests[&Condition] = Result;
}

bool Conditions::assume(const Edge &Step, Knowledge &Known) {
  std::optional<Test> Tested =
      Step.Condition ? testOf(*Step.Condition) : std::nullopt;
  if (!Tested || (Terms[Tested->Id].IsCall && !Known.contains(Tested->Id)))
    return true;
  bool Equal = Tested->Equal == Step.Holds;
  Bound &Now = Known[Tested->Id];
  if (std::optional<bool> Answer = Now.equals(Tested->Value))
    return *Answer == Equal;
  if (Equal || Now.Is == Bound::Unknown)
    Now = {Equal ? Bound::Equal : Bound::Differs, Tested->Value, Now.IsStatus};
  return true;
}

bool Conditions::isFailure(const Edge &Step, const Knowledge &Known) {
  std::optional<Test> Tested =
      Step.Condition ? testOf(*Step.Condition) : std::nullopt;
  return Tested && Known.contains(Tested->Id) &&
         Known.at(Tested->Id).IsStatus &&
         (Tested->Value == 0) != (Tested->Equal == Step.Holds);
}

bool Conditions::changesMemory(const Node &At) {
  auto IsShared = [&](const Expr *Object) {
    const VarDecl *Variable = variableOf(Object);
    return !Variable || !writesOf(*Variable);
  };
  if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(At.Evaluates))
    return Binary->isAssignmentOp() && IsShared(Binary->getLHS());
  if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(At.Evaluates))
    return Unary->isIncrementDecrementOp() && IsShared(Unary->getSubExpr());
  if (!At.Call)
    return At.Evaluates &&
           (isa<AtomicExpr, DeclStmt, CXXDeleteExpr, CXXNewExpr, VAArgExpr,
                CXXBindTemporaryExpr, CXXDefaultArgExpr>(At.Evaluates) ||
            !isUnderstood(*At.Evaluates));
  if (At.Deallocates)
    return true;
  if (const auto *Call = dyn_cast_or_null<CallExpr>(At.Evaluates);
      Call && At.Call->Callee && Flow.Unit.onlyReads(*Call))
    return Flow.activityOf(&At - Flow.nodes().data()).Varies;
  if (!At.Call->mpi() && At.Call->From != facts::Origin::Inert)
    return true;
  // Pending operations write their buffers when they complete.
  if (At.Call->pendingOn() ||
      llvm::any_of(At.Call->effects(),
                   [](const link::Effect &One) {
                     return One.Kind == model::HandleKind::Request;
                   }) ||
      (At.Call->mpi() &&
       model::epochStepOf(*At.Call->mpi()) != model::EpochStep::None))
    return true;
  return llvm::any_of(At.Call->Arguments, [&](const Expr *Argument) {
    if (!Argument)
      return false;
    QualType Type = Argument->getType();
    // A container, an iterator or a reference.
    if (Type->isRecordType() || Argument->isGLValue())
      return !Type.isConstQualified();
    return Type->isPointerType() && !facts::handleKindOf(Type) &&
           !Type->getPointeeType().isConstQualified() &&
           !Flow.Unit.Names.constantOf(*Argument) &&
           IsShared(pointeeOf(*Argument));
  });
}

void Conditions::evaluate(NodeId Id, Knowledge &Known) {
  const Node &At = Flow[Id];
  // The result of a call is of no use past its statement.
  if (At.Room && At.Room->Where != Side::Result)
    std::erase_if(Known,
                  [&](const auto &Entry) { return Terms[Entry.first].IsCall; });
  if (!At.Evaluates && !At.Call)
    return;
  std::optional<TermId> Target;
  const Expr *Value = nullptr;
  bool Accumulates = false;
  if (const auto *Declares = dyn_cast_or_null<DeclStmt>(At.Evaluates)) {
    const auto *Variable = dyn_cast<VarDecl>(*Declares->decl_begin());
    if (Variable && Variable->hasLocalStorage() &&
        Variable->getType()->isScalarType()) {
      Target = termOf(*Variable);
      Value = Variable->getInit();
    }
  } else if (const auto *Binary =
                 dyn_cast_or_null<BinaryOperator>(At.Evaluates);
             Binary && Binary->isAssignmentOp()) {
    Accumulates = Binary->getOpcode() == BO_OrAssign ||
                  Binary->getOpcode() == BO_AddAssign;
    if (Accumulates || Binary->getOpcode() == BO_Assign) {
      Target = termOf(*Binary->getLHS());
      Value = Binary->getRHS();
    }
  }

  Bound Assigned;
  if (Target && Value && !Terms[*Target].IsCall) {
    Assigned = assignedBy(*Value, Known);
    if (Bound Old = Known.contains(*Target) ? Known.at(*Target) : Bound();
        Accumulates && Old.equals(0) != true)
      Assigned = Assigned.equals(0) == true ? Old
                 : Assigned.Is == Bound::Differs && Old.IsStatus
                     ? Assigned
                     : Bound{.IsStatus = Assigned.IsStatus && Old.IsStatus};
    // A bit-field may not hold what it is given.
    if (Terms[*Target].Written && Terms[*Target].Written->refersToBitField())
      Assigned = {};
  }

  bool Memory = Target ? Terms[*Target].ReadsMemory
                       : llvm::any_of(Known,
                                      [&](const auto &Entry) {
                                        return Terms[Entry.first].ReadsMemory;
                                      }) &&
                             changesMemory(At);
  auto Own = ByAddress.find(At.Evaluates);
  std::erase_if(Known, [&](const auto &Entry) {
    const Term &Each = Terms[Entry.first];
    return (Memory && Each.ReadsMemory) ||
           (Own != ByAddress.end() && Own->second == Entry.first) ||
           llvm::any_of(Each.Reads, [&](const VarDecl *Variable) {
             const std::vector<NodeId> *Nodes = writesOf(*Variable);
             return Nodes && llvm::binary_search(*Nodes, Id);
           });
  });
  if (Assigned != Bound())
    Known[*Target] = Assigned;
  // Only a file's errors come back by default.
  const model::Call *Mpi = At.Call && At.Evaluates ? At.Call->mpi() : nullptr;
  if (Mpi && !Mpi->ReturnsValue && !Flow.isStatement(*At.Evaluates) &&
      llvm::none_of(At.Call->effects(), [](const link::Effect &One) {
        return One.Kind == model::HandleKind::File &&
               One.Does == link::Action::Creates;
      }))
    Known[resultOf(*cast<Expr>(At.Evaluates))] = {.IsStatus = true};
}

Bound Conditions::assignedBy(const Expr &Value, const Knowledge &Known) {
  if (std::optional<int64_t> Number = integerOf(Value))
    return {Bound::Equal, *Number};
  std::optional<TermId> Source = termOf(Value);
  return Source && Known.contains(*Source) ? Known.at(*Source) : Bound();
}

void Conditions::forget(const HiddenText &Code, Knowledge &Known) {
  std::erase_if(Known, [&](const auto &Entry) {
    const Term &Each = Terms[Entry.first];
    return (Each.ReadsMemory && Flow.activityOf(Code).Writes) ||
           llvm::any_of(Each.Reads, [&](const VarDecl *Variable) {
             return writeIn(Code.Text, Variable->getName(), Flow.Unit) !=
                    HiddenWrite::None;
           });
  });
}

void Conditions::trim(Knowledge &Known, bool Owned) const {
  constexpr size_t MaxKnown = 40, Newest = 8;
  // Terms are numbered as they are first met.
  while (Known.size() > MaxKnown)
    Known.erase(Owned ? std::prev(Known.end(), Newest) : Known.begin());
}

std::string Conditions::spell(TermId Id, int64_t Value, bool Equal,
                              Gap Room) const {
  const Term &Each = Terms[Id];
  if (Each.IsCall || !llvm::all_of(Each.Reads, [&](const VarDecl *Variable) {
        return Flow.isVisible(*Variable, Room) &&
               !Variable->getLocation().isMacroID() && !Variable->isImplicit();
      }))
    return {};
  auto Name = Each.Names.find(Value);
  bool IsTruth = Value == 0 && Name == Each.Names.end();
  if (Each.Written && IsTruth)
    return spellCondition(*Each.Written, !Equal, Flow.Unit);
  std::string Text = Each.Written
                         ? Flow.Unit.textOf(Each.Written->getSourceRange())
                         : Each.Reads.front()->getName().str();
  if (IsTruth)
    return Equal ? "!" + Text : Text;
  if (Text.empty())
    return Text;
  if (Each.Written && !needsNoParentheses(*Each.Written))
    Text = "(" + Text + ")";
  return Text + (Equal ? " == " : " != ") +
         (Name == Each.Names.end() ? std::to_string(Value) : Name->second);
}

} // namespace mpilint::rewriter
