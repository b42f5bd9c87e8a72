#include "checkers/path/explore/Guards.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/Communication.h"
#include "checkers/path/explore/FunctionShape.h"
#include "checkers/path/explore/Witness.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ParentMap.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mpilint::path {
namespace {

/// How far before the creation to look for what guarded it.
constexpr unsigned StepsSearched = 32;

/// Variables and fields. Null stands for the rank's place among the others.
using Sources = llvm::SmallSetVector<const Decl *, 8>;

const Expr *conditionOf(const Stmt *Code) {
  return llvm::TypeSwitch<const Stmt *, const Expr *>(Code)
      .Case<IfStmt, SwitchStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
            ConditionalOperator>([](auto *Ruled) { return Ruled->getCond(); })
      .Default([](const Stmt *) { return nullptr; });
}

/// What the value is read from, without indices and the records around fields.
void addNamed(const Stmt *Value, Sources &Found) {
  llvm::SmallPtrSet<const Stmt *, 4> Skipped;
  forEachStmt(Value, [&](const Stmt &Part) {
    const ValueDecl *Named = namedBy(Part);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Part))
      Skipped.insert(Element->getIdx()->IgnoreParenImpCasts());
    if (isa_and_nonnull<FieldDecl>(Named))
      Skipped.insert(cast<MemberExpr>(Part).getBase()->IgnoreParenImpCasts());
    if (const auto *Binding = dyn_cast_or_null<BindingDecl>(Named))
      Named = Binding->getDecomposedDecl();
    if (!isa_and_nonnull<VarDecl, FieldDecl>(Named) || Skipped.contains(&Part))
      return;
    // Unrelated things come from one communicator, or one command line.
    const auto *Owner = dyn_cast<FunctionDecl>(Named->getDeclContext());
    if (!leadsToHandle(Named->getType()) &&
        !Named->getType()->isIncompleteType() &&
        !(isa<ParmVarDecl>(Named) && Owner && Owner->isMain()))
      Found.insert(Named->getCanonicalDecl());
  });
}

bool tellsPlace(const model::Call *Mpi) {
  using enum model::Meaning;
  return Mpi && llvm::is_contained(
                    {Rank, Size, Shift, CoordinatesOf, RankAt, DescribeGrid},
                    model::communicationOf(*Mpi).Does);
}

/// What each variable is computed from, anywhere in one function.
class Dependences {
public:
  Dependences(const Decl &Function, Callees &Code)
      : Parents(Function.getBody()), Code(Code) {
    forEachStmt(Function.getBody(), [&](const Stmt &Part) { visit(Part); });
  }

  Sources sourcesOf(const Stmt &Value) const {
    Sources Found;
    addNamed(&Value, Found);
    for (size_t Next = 0; Next < Found.size(); ++Next)
      if (auto Entry = Direct.find(Found[Next]); Entry != Direct.end())
        Found.insert(Entry->second.begin(), Entry->second.end());
    return Found;
  }

private:
  void visit(const Stmt &Part);
  /// A null value is the rank's place.
  void add(const Expr *Place, const Expr *Value) {
    Sources Written;
    addNamed(Place, Written);
    for (const Decl *Each : Written)
      if (Value)
        addNamed(Value, Direct[Each]);
      else
        Direct[Each].insert(nullptr);
  }
  /// How often it is changed depends on the condition around it.
  void addCount(const Expr *Place, const Stmt *Change) {
    while (Change && !conditionOf(Change))
      Change = Parents.getParent(Change);
    if (Change)
      add(Place, conditionOf(Change));
  }

  ParentMap Parents;
  Callees &Code;
  llvm::DenseMap<const Decl *, Sources> Direct;
};

void Dependences::visit(const Stmt &Part) {
  if (const Expr *Place = placeWrittenBy(Part)) {
    const auto *Assignment = dyn_cast<BinaryOperator>(&Part);
    if (Assignment)
      add(Place, Assignment->getRHS());
    if (!Assignment || Assignment->isCompoundAssignmentOp())
      addCount(Place, &Part);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&Part)) {
    for (const Decl *Each : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        addNamed(Variable->getInit(), Direct[Variable]);
  } else if (const auto *Method = dyn_cast<CXXMemberCallExpr>(&Part)) {
    if (!isQuery(Method->getMethodDecl()))
      addCount(Method->getImplicitObjectArgument(), &Part);
  } else if (const auto *Call = dyn_cast<CallExpr>(&Part);
             Call && tellsPlace(Code.resolve(Call->getDirectCallee()).mpi())) {
    for (const Expr *Given : Call->arguments())
      if (Given->getType()->isPointerType())
        add(Given, nullptr);
  }
}

bool overlap(const Sources &A, const Sources &B) {
  return llvm::any_of(A, [&](const Decl *Each) { return B.contains(Each); });
}

bool shareSources(const PathState &Path, const Expr &Test, const Step &Guard) {
  Session &Shared = Path.session();
  auto [Entry, IsNew] = Shared.Current->Related.try_emplace({&Test, Guard.At});
  if (IsNew)
    Entry->second = overlap(
        Dependences(*Path.frame()->getDecl(), Shared.Code).sourcesOf(Test),
        Dependences(*Guard.Frame->getDecl(), Shared.Code).sourcesOf(*Guard.At));
  return Entry->second;
}

bool assignsAny(const FunctionDecl &Function, const Sources &Wanted) {
  Sources Written;
  forEachStmt(Function.getBody(), [&](const Stmt &Part) {
    addNamed(placeWrittenBy(Part), Written);
  });
  return overlap(Wanted, Written);
}

/// The two read different fields or globals, such as `has_left` and `left`,
/// which some function computes from the same things.
bool shareSetUp(const PathState &Path, const Expr &Test, const Stmt &Guard) {
  Session &Shared = Path.session();
  auto [Entry, IsNew] = Shared.Current->Related.try_emplace({&Test, &Guard});
  if (!IsNew)
    return Entry->second;
  Sources Own, Theirs;
  addNamed(&Test, Own);
  addNamed(conditionOf(&Guard), Theirs);
  for (Sources *Each : {&Own, &Theirs})
    Each->remove_if([](const Decl *Named) {
      return Named->getDeclContext()->isFunctionOrMethod();
    });
  if (Own.empty() || Theirs.empty() || overlap(Own, Theirs))
    return false;
  return Entry->second = llvm::any_of(
             Shared.Unit.functions(), [&](const FunctionDecl *SetUp) {
               if (!assignsAny(*SetUp, Own) || !assignsAny(*SetUp, Theirs))
                 return false;
               Dependences All(*SetUp, Shared.Code);
               return overlap(All.sourcesOf(Test),
                              All.sourcesOf(*conditionOf(&Guard)));
             });
}

/// Whether the statement of one frame runs as part of that of another.
bool isInside(const Stmt *Inner, const StackFrameContext *From,
              const Stmt &Outer, const StackFrameContext &Frame) {
  for (; From != &Frame; From = From->getParent()->getStackFrame()) {
    if (From->inTopFrame())
      return false;
    Inner = From->getCallSite();
  }
  while (Inner && Inner != &Outer)
    Inner = Frame.getParentMap().getParent(Inner);
  return Inner != nullptr;
}

/// The innermost branch or loop by which a run can reach the test without
/// having passed the creation. With AcrossPasses, the test may be in that loop.
const Stmt *guardOf(const PathState &Path, const Expr &Test,
                    const Step &Created, bool AcrossPasses) {
  const Stmt *At = Created.At;
  for (const StackFrameContext *Frame = Created.Frame;;
       Frame = Frame->getParent()->getStackFrame()) {
    for (; At; At = Frame->getParentMap().getParent(At))
      if (conditionOf(At) && ((AcrossPasses && isLoop(At)) ||
                              !isInside(&Test, Path.frame(), *At, *Frame)))
        return At;
    if (Frame->inTopFrame())
      return nullptr;
    At = Frame->getCallSite();
  }
}

bool looksIntoContainer(const FunctionDecl &Function) {
  const auto *Member = dyn_cast<CXXMethodDecl>(&Function);
  model::Method Does = Member ? facts::methodOf(*Member) : model::Method::None;
  return Does != model::Method::None && Does <= model::Method::Inspect;
}

/// Whether its calls only ask about things, or nothing if it has none.
std::optional<bool> onlyAsks(const Expr &Test) {
  std::optional<bool> Result;
  forEachStmt(&Test, [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    // A hint, such as that an error is unlikely, passes its value on.
    if (!Call || Call->getBuiltinCallee() == Builtin::BI__builtin_expect)
      return;
    const FunctionDecl *Callee = Call->getDirectCallee();
    Result = Result.value_or(true) && Callee &&
             (isQuery(Callee) || Callee->hasAttr<PureAttr>() ||
              Callee->hasAttr<ConstAttr>() || looksIntoContainer(*Callee));
  });
  return Result;
}

/// Unlike a test for an error, it looks at nothing that is newer than Since.
bool looksBack(const PathState &Path, const Expr &Test, SymbolRef Since) {
  if (std::optional<bool> Asks = onlyAsks(Test))
    return *Asks;
  return llvm::all_of(
      atomsOf(Path.valueOf(Test).getAsSymbol()), [&](SymbolRef Atom) {
        if (const auto *Part = dyn_cast<SymbolDerived>(Atom))
          Atom = Part->getParentSymbol();
        const Exploration &Current = *Path.session().Current;
        return !isa<SymbolConjured>(Atom) || Current.Guesses.contains(Atom) ||
               Current.subjectOf(Atom) ||
               (Since && cast<SymbolData>(Atom)->getSymbolID() <
                             cast<SymbolData>(Since)->getSymbolID());
      });
}

/// What the statement changes, unless it may store an error there.
const Expr *markLeftBy(const Stmt &Part, Callees &Code) {
  if (const Expr *Place = placeWrittenBy(Part)) {
    bool MayFail = false;
    forEachStmt(&Part, [&](const Stmt &Inner) {
      const auto *Call = dyn_cast<CallExpr>(&Inner);
      MayFail |= Call && Place->getType()->isArithmeticType() &&
                 (Call->getType()->isIntegerType() ||
                  Code.resolve(Call->getDirectCallee()).From ==
                      facts::Origin::Program);
    });
    return MayFail ? nullptr : Place;
  }
  const auto *Call = dyn_cast<CallExpr>(&Part);
  if (!Call || isQuery(Call->getDirectCallee()))
    return nullptr;
  facts::Origin From = Code.resolve(Call->getDirectCallee()).From;
  if (From != facts::Origin::Inert && From != facts::Origin::Standard)
    return nullptr;
  if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Call))
    return Method->getImplicitObjectArgument();
  const Expr *First = Call->getNumArgs() ? Call->getArg(0) : nullptr;
  QualType Target = First && !First->isGLValue()
                        ? First->getType()->getPointeeType()
                        : QualType();
  return isa<CXXOperatorCallExpr>(Call) ||
                 (!Target.isNull() && Target->isCharType() &&
                  !Target.isConstQualified())
             ? First
             : nullptr;
}

/// The test reads what is set along with the handle, as `if (buffer)` may.
bool readsMark(const PathState &Path, const Expr &Test, const Stmt &Guard,
               const Step &Created) {
  Session &Shared = Path.session();
  auto [Entry, IsNew] =
      Shared.Current->Related.try_emplace({&Test, Created.At});
  if (!IsNew)
    return Entry->second;
  Sources Read, Marks;
  addNamed(&Test, Read);
  auto Add = [&](const Stmt &Part) {
    addNamed(markLeftBy(Part, Shared.Code), Marks);
  };
  forEachStmt(&Guard, Add);
  if (!isInside(Created.At, Created.Frame, Guard, *Created.Frame))
    forEachStmt(Created.Frame->getDecl()->getBody(), Add);
  return Entry->second = llvm::any_of(
             Read, [&](const Decl *Each) { return Marks.contains(Each); });
}

/// It is neither overwritten, nor only in a variable of a finished pass.
bool isStillHeld(const PathState &Path, SymbolRef Made, const Handle &Record) {
  const ActiveLoop *Then = Record.Repeats ? Record.Origin->Loops : nullptr;
  return llvm::any_of(Path.homes(), [&](const auto &Entry) {
    const auto *Variable = dyn_cast<VarRegion>(Entry.first->getBaseRegion());
    return symbolOf(Entry.second.Value) == Made &&
           !(Then && Variable &&
             Then->Shape->Declared.contains(Variable->getDecl()));
  });
}

/// A pass that stands for many has made the handle, and the test comes after
/// the loop and reads a value that the path has forgotten.
bool asksWhichPass(const PathState &Path, const Expr &Test,
                   const Creation &Origin) {
  if (!Origin.Loops || !Origin.Loops->Widenings)
    return false;
  for (const ActiveLoop *Now = Path.loops(); Now; Now = Now->Outer)
    if (Now->Shape == Origin.Loops->Shape)
      return false;
  return llvm::any_of(atomsOf(Path.valueOf(Test).getAsSymbol()),
                      [&](SymbolRef Atom) {
                        return Path.session().Current->Guesses.contains(Atom);
                      });
}

/// The explored function was given it, and no call has led to it.
bool isInput(SymbolRef Atom) {
  while (const auto *First = dyn_cast<SymbolRegionValue>(Atom)) {
    const SymbolicRegion *Object = First->getRegion()->getSymbolicBase();
    if (!Object)
      return true;
    Atom = Object->getSymbol();
  }
  return false;
}

/// It is computed from inputs, ranks and sizes alone.
bool isGiven(const PathState &Path, SymbolRef Value) {
  return Value && llvm::all_of(atomsOf(Value), [&](SymbolRef Atom) {
           return isInput(Atom) || Path.session().Current->subjectOf(Atom);
         });
}

/// The step is an assumption, and the values of the two conditions may not show
/// all that relates them.
bool isUnrelatable(const PathState &Path, const Expr &Test, const Step &Past) {
  if (!Past.isAssumption())
    return false;
  SmallVector<SymbolRef> Own = atomsOf(Path.valueOf(Test).getAsSymbol()),
                         Theirs = atomsOf(Past.Assumed);
  if (Own.empty() || Theirs.empty())
    return true;
  const Exploration &Current = *Path.session().Current;
  llvm::SmallSetVector<unsigned, 2> Communicators;
  for (SymbolRef Atom : llvm::concat<SymbolRef>(Own, Theirs))
    if (std::optional<unsigned> Subject = Current.subjectOf(Atom))
      Communicators.insert(*Subject);
    else if (Current.Guesses.contains(Atom) ||
             (!isInput(Atom) && llvm::is_contained(Own, Atom) !=
                                    llvm::is_contained(Theirs, Atom)))
      return true;
  return Communicators.size() > 1;
}

} // namespace

bool isLoop(const Stmt *Code) {
  return isa_and_nonnull<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Code);
}

const Stmt *ruledBy(const StackFrameContext &Frame, const Stmt &Condition) {
  const ParentMap &Parents = Frame.getParentMap();
  const Stmt *Whole = &Condition;
  while (isa_and_nonnull<Expr>(Parents.getParent(Whole)))
    Whole = Parents.getParent(Whole);
  const Stmt *Outer = Parents.getParent(Whole);
  return !Outer || isa<CompoundStmt>(Outer) ? Whole : Outer;
}

bool isQuery(const FunctionDecl *Function) {
  if (!Function)
    return false;
  SmallVector<QualType> Pointees;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      Method && Method->isImplicitObjectMemberFunction())
    Pointees.push_back(Method->getFunctionObjectParameterType());
  for (const ParmVarDecl *Parameter : Function->parameters())
    if (QualType Pointee = Parameter->getType()->getPointeeType();
        !Pointee.isNull())
      Pointees.push_back(Pointee);
  return llvm::all_of(Pointees,
                      [](QualType Each) { return Each.isConstQualified(); }) &&
         llvm::any_of(Pointees,
                      [](QualType Each) { return Each->isRecordType(); });
}

bool mayRestateGuard(const PathState &Path, const Expr &Test, SymbolRef Made,
                     bool Releases, bool Repeated) {
  const Handle &Record = *Path.handles().lookup(Made);
  const Stmt *Ruled = ruledBy(*Path.frame(), Test);
  const Step &Created = *Record.Origin->When;
  const Stmt *Guard = guardOf(Path, Test, Created, Releases && Record.Repeats);
  if (!Guard || !isStillHeld(Path, Made, Record))
    return false;
  if (!isLoop(Ruled) && (Releases || !isLoop(Guard)) &&
      !isGiven(Path, Path.valueOf(Test).getAsSymbol()) &&
      readsMark(Path, Test, *Guard, Created))
    return true;
  if (Repeated || (!isLoop(Ruled) && !looksBack(Path, Test, Made)))
    return false;
  if (!isLoop(Ruled) && (asksWhichPass(Path, Test, *Record.Origin) ||
                         (!isLoop(Guard) && shareSetUp(Path, Test, *Guard))))
    return true;
  const Step *Past = &Created;
  for (unsigned Count = 0; Past && Count < StepsSearched;
       ++Count, Past = Past->Previous) {
    if (!isUnrelatable(Path, Test, *Past))
      continue;
    const Stmt *Guarded = ruledBy(*Past->Frame, *Past->At);
    // A loop around both says nothing of what one of its passes creates.
    if (isLoop(Guarded) && Guarded != Guard &&
        isInside(&Test, Path.frame(), *Guarded, *Past->Frame))
      continue;
    // Whether there is another pass, only a guard in the last one can know.
    if (Guarded != Ruled &&
        (!isLoop(Ruled) ||
         (isInside(Past->At, Past->Frame, *Ruled, *Path.frame()) &&
          has(Path.session().Code.activityOf(Guarded),
              Activity::Changes | Activity::Jumps))) &&
        shareSources(Path, Test, *Past))
      return true;
  }
  return false;
}

const Stmt *restatedBranch(const PathState &Path, const Expr &Test) {
  const Stmt *Ruled = ruledBy(*Path.frame(), Test);
  if (isLoop(Ruled) || !looksBack(Path, Test, nullptr))
    return nullptr;
  const Step *Past = Path.lastStep();
  for (unsigned Count = 0; Past && Count < StepsSearched;
       ++Count, Past = Past->Previous)
    if (Past->Frame == Path.frame() && isUnrelatable(Path, Test, *Past))
      if (const auto *If = dyn_cast<IfStmt>(ruledBy(*Past->Frame, *Past->At));
          If && has(Path.session().Code.activityOf(If), Activity::Changes) &&
          !has(Path.session().Code.activityOf(If), Activity::Jumps) &&
          !isInside(&Test, Path.frame(), *If, *Past->Frame) &&
          shareSources(Path, Test, *Past))
        return If;
  return nullptr;
}

} // namespace mpilint::path
