#include "rewriter/Teardown.h"

#include "rewriter/Layout.h"
#include "rewriter/Locals.h"
#include "rewriter/Owner.h"
#include "rewriter/OwnerGuard.h"
#include "rewriter/Placement.h"
#include "rewriter/Spelling.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

/// A free that the teardown has.
struct Sibling {
  const CallExpr *Call;
  OwnerUse Frees;
  /// It was created before the leak, and in the same block.
  bool Earlier = false, Together = false;
};

class Planner {
public:
  Planner(const report::Leak &Leaked, const Survey &All, const FlowGraph &Flow)
      : Leaked(Leaked), Owner(Leaked.Owner), All(All),
        Notes(All.Owners.at(Owner)), Flow(Flow), Unit(Flow.Unit) {}

  llvm::Expected<Patch> plan() {
    const model::Call *Frees =
        releaseCallOf(Leaked.Kind, Notes.Creates, Notes.Persistent);
    if (StringRef Why = whyNeverFreed(Leaked.Kind, Notes.Persistent);
        !Why.empty())
      return refuse(Why);
    if (Notes.Makings.empty() || !Frees)
      return refuse("it is not clear how '" + Leaked.Name +
                    "' gets its handle");
    if (!findOwner())
      return refuse("'" + Leaked.Name + "' cannot be named in '" +
                    Flow.Function.getNameAsString() + "'");
    findSiblings();
    if (llvm::Error Problem = checkDestructor())
      return Problem;
    if (!findGap())
      return refuse("no place in '" + Flow.Function.getNameAsString() +
                    "' is after the last use of '" + Leaked.Name +
                    "' and before its end");

    std::map<std::string, std::vector<const Making *>> Elements;
    for (const auto &[Where, Each] : Notes.Makings)
      Elements[Each.Index].push_back(&Each);
    for (const auto &[Index, Makings] : llvm::reverse(Elements))
      if (llvm::Error Problem = write(*Frees, Makings))
        return Problem;
    return std::move(Result);
  }

private:
  bool isMine(OwnerUse Use) const {
    return Use && Unit.Names.symbolOf(*Use.Declared) == Owner;
  }

  const FieldDecl *fieldIn(const RecordDecl *Record) const {
    if (Record && (Record = Record->getDefinition()))
      for (const FieldDecl *Each : Record->fields())
        if (Unit.Names.symbolOf(*Each) == Owner)
          return Each;
    return nullptr;
  }

  /// Sets Declared, and the way to it.
  bool findOwner() {
    for (const VarDecl *Global : Unit.globals())
      if (Unit.Names.symbolOf(*Global) == Owner) {
        Declared = Global;
        if (!Global->isLocalVarDecl() &&
            !Global->getDeclContext()->getRedeclContext()->Encloses(
                Flow.Function.getDeclContext()) &&
            !Global->isInAnonymousNamespace())
          Prefix = StringRef(Global->getQualifiedNameAsString())
                       .drop_back(Global->getName().size());
        return true;
      }
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      if (const auto *Member = dyn_cast<MemberExpr>(&Part); Member && !Declared)
        reachThrough(*Member);
    });
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&Flow.Function);
        Method && Method->isInstance() && !Declared)
      Declared = fieldIn(Method->getParent());
    for (const ParmVarDecl *Each : Flow.Function.parameters()) {
      QualType Type = Each->getType();
      if (!Declared && !Type->getPointeeType().isNull() &&
          (Declared = fieldIn(Type->getPointeeType()->getAsRecordDecl()))) {
        Prefix = Each->getNameAsString() + (Type->isPointerType() ? "->" : ".");
        Object = Each;
      }
    }
    return Declared != nullptr;
  }

  void reachThrough(const MemberExpr &Member) {
    const auto *Other = dyn_cast<FieldDecl>(Member.getMemberDecl());
    const FieldDecl *Field = Other ? fieldIn(Other->getParent()) : nullptr;
    std::string Base = Member.isImplicitAccess()
                           ? ""
                           : Unit.textOf(Member.getBase()->getSourceRange());
    auto Reads = variablesReadBy(*Member.getBase(), Unit);
    if (!Field || !Reads || (Base.empty() && !Member.isImplicitAccess()))
      return;
    Declared = Field;
    Prefix = Base.empty() ? Base : Base + (Member.isArrow() ? "->" : ".");
    Object = Reads->empty() ? nullptr : Reads->front();
  }

  void findSiblings() {
    const Making &First = Notes.Makings.begin()->second;
    const DeclContext *Home =
        isa<FieldDecl>(Declared) ? Declared->getDeclContext() : nullptr;
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      const auto *Call = dyn_cast<CallExpr>(&Part);
      CallView View = Call ? *Unit.viewOf(Part) : CallView();
      for (const program::Effect &One : View.effects()) {
        OwnerUse Use = ownerOf(View, One);
        if (One.Does != program::Action::Releases || !Use || Use.home() != Home)
          continue;
        Symbol Id = Unit.Names.symbolOf(*Use.Declared);
        Sibling Found{Call, Use, First.Earlier.contains(Id),
                      First.Together.contains(Id) && Notes.Makings.size() == 1};
        // The first that was created earlier is freed next after the leak.
        if (!Beside || Found.Together > Beside->Together ||
            (Found.Together == Beside->Together && !Beside->Earlier))
          Beside = Found;
      }
    });
    if (Beside && Beside->Frees.Member)
      reachThrough(*Beside->Frees.Member);
  }

  llvm::Error checkDestructor() const {
    const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Flow.Function);
    if (!Destructor || !isa<FieldDecl>(Declared))
      return llvm::Error::success();
    const CXXRecordDecl &Class = *Destructor->getParent();
    bool Copyable =
        Class.hasSimpleCopyConstructor() && !Beside && !All.SeesMain;
    if (Notes.ObjectsCopied || Copyable)
      return refuse("a copy of the object would free '" + Leaked.Name +
                    "' again");
    bool AsksFirst = Beside && anyWithin(&Flow.Body, [&](const Stmt &Part) {
                       std::optional<CallView> Call = Unit.viewOf(Part);
                       return Call && Call->mpi() && Call->effects().empty() &&
                              Call->mpi()->Phase == model::Lifecycle::AnyTime;
                     });
    if (Notes.ObjectsOutliveMpi && !AsksFirst)
      return refuse("the destructor may run after MPI is finalized");
    return llvm::Error::success();
  }

  /// Whether the free must come before the statement.
  bool isDeadline(const Stmt &Statement) const {
    return anyWithin(&Statement, [&](const Stmt &Part) {
      std::optional<NodeId> Id = Flow.nodeOf(Part);
      if (!Id || finalizes(Part, Unit))
        return Id.has_value();
      const Expr *Freed = deallocatedIn(Flow[*Id]);
      if (!Freed)
        return false;
      QualType Type = Freed->IgnoreParenCasts()->getType()->getPointeeType();
      return isMine(ownerOf(Freed->IgnoreParenCasts())) ||
             (Object && variableOf(Freed) == Object) ||
             (!Type.isNull() && fieldIn(Type->getAsRecordDecl()));
    });
  }

  bool mentionsOwner(const Stmt &Statement) const {
    return anyWithin(&Statement, [&](const Stmt &Part) {
      return isa<MemberExpr, DeclRefExpr>(Part) &&
             isMine(ownerOf(cast<Expr>(&Part)));
    });
  }

  bool readsNeighbour(const Expr &Condition, const ValueDecl *Only) const {
    return anyWithin(&Condition, [&](const Stmt &Part) {
      OwnerUse Use = ownerOf(dyn_cast<Expr>(&Part));
      return Use &&
             (Only ? Use.Declared == Only : Use.home() == Beside->Frees.home());
    });
  }

  /// Climbs out of the branches and loops that are only the sibling's.
  const Stmt *statementOfSibling() {
    const Stmt *Statement = writtenStatementOf(*Beside->Call, Flow);
    for (const Stmt *Outer = Statement;
         Outer && (Outer = Flow.parentOf(*Outer));) {
      const auto *If = dyn_cast<IfStmt>(Outer);
      if (isLoop(*Outer) && Beside->Frees.Index)
        Statement = Outer;
      if (!If || Outer == Statement)
        continue;
      const Expr &Test = *If->getCond();
      bool OfSibling = readsNeighbour(Test, Beside->Frees.Declared);
      if (Test.HasSideEffects(Unit.Context) || isDeadline(*If) ||
          !(OfSibling || (!Beside->Together && readsNeighbour(Test, nullptr))))
        break;
      Statement = If;
      SiblingTested |= OfSibling;
      keepConjuncts(Test);
    }
    // Its handle is tested, so the sibling's being there proves nothing.
    if (SiblingTested)
      Proved = false;
    return Statement;
  }

  /// Keeps `!finalized` of `!finalized && comm != MPI_COMM_NULL`.
  void keepConjuncts(const Expr &Test) {
    const auto *Both = dyn_cast<BinaryOperator>(Test.IgnoreParenImpCasts());
    if (Both && Both->getOpcode() == BO_LAnd) {
      keepConjuncts(*Both->getLHS());
      keepConjuncts(*Both->getRHS());
    } else if (!readsNeighbour(Test, nullptr)) {
      if (std::string Text = spellCondition(Test, true, Unit); !Text.empty())
        Inherited.push_back(Text);
    }
  }

  /// The last statement that ends the object or MPI, in its own block.
  const Stmt *lastDeadline() const {
    const Stmt *Last = nullptr;
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      if (isa<CallExpr, CXXDeleteExpr>(Part) && isDeadline(Part) &&
          (!Last || !isa<FieldDecl>(Declared) ||
           Flow.parentOf(*Last) != Flow.parentOf(Part)))
        Last = writtenStatementOf(Part, Flow);
    });
    return Last;
  }

  bool findGap() {
    Proved = Beside && Beside->Together;
    const auto *Body = dyn_cast<CompoundStmt>(&Flow.Body);
    if (const Stmt *Anchor = Beside ? statementOfSibling() : nullptr)
      Room = {Beside->Earlier ? Side::Before : Side::After, Anchor};
    else if (const Stmt *Last = lastDeadline())
      Room = {Side::Before, Last};
    else if (Body && !Body->body_empty() && isa<ReturnStmt>(Body->body_back()))
      Room = {Side::Before, Body->body_back()};
    else if (Body)
      return offsetOf(Room = {Side::End, Body}, Flow).has_value();
    else
      return false;

    // Slide down past the later uses, and up past an earlier end.
    const Stmt *Block = Flow.parentOf(*Room.Of);
    bool Passed = false;
    if (isa<CompoundStmt>(Block))
      for (const Stmt *Each : Block->children()) {
        Passed |= Each == Room.Of;
        if (isDeadline(*Each) && (Passed || isa<Expr>(Each))) {
          Room = !Passed || Each == Room.Of ? Gap{Side::Before, Each} : Room;
          break;
        }
        if (Passed && mentionsOwner(*Each))
          Room = {Side::After, Each};
      }
    std::optional<unsigned> Offset = offsetOf(Room, Flow);
    const auto *Global = dyn_cast<VarDecl>(Declared);
    if (!Offset || (Room.Where == Side::After && isa<ReturnStmt>(Room.Of)) ||
        (Global && Prefix.empty() && !Flow.isVisible(*Global, Room)) ||
        (Object && !Flow.isVisible(*Object, Room)))
      return false;
    return !anyWithin(&Flow.Body, [&](const Stmt &Part) {
      return isa<MemberExpr, DeclRefExpr>(Part) && mentionsOwner(Part) &&
             Unit.offsetOf(Part.getBeginLoc()) >= *Offset &&
             !isDeadline(*Flow.statementOf(Part));
    });
  }

  std::string reached(StringRef Text) const {
    SmallVector<StringRef> Parts;
    Text.split(Parts, '@');
    return llvm::join(Parts, Prefix);
  }

  llvm::Error guardFor(ArrayRef<const Making *> Makings, Guard &When) {
    const Making &First = *Makings.front();
    bool Conditional = llvm::all_of(Makings, [&](const Making *Each) {
      return Each->Conditional ||
             (!Each->Builds && (isa<VarDecl>(Declared) ||
                                All.CalledInBranch.contains(Each->Function)));
    });
    if (Makings.size() == 2 &&
        (First.Condition == "!" + Makings[1]->Condition ||
         "!" + First.Condition == Makings[1]->Condition))
      Conditional = false;
    bool Initialized = !Notes.Initializers.empty();
    bool Told = Makings.size() == 1 && !First.Condition.empty();
    if (llvm::Error Problem = excludeConstants(Notes, Leaked.Kind, When))
      return Problem;
    if (SiblingTested)
      When.Excluded.insert(nullOf(Leaked.Kind));
    std::optional<report::Edit> Null =
        initializerFor(*Declared, Leaked.Kind, Flow);
    // A global starts as zero, which is not the null handle, and the function
    // that sets it may not have run.
    if (!Notes.Borrows && (!Conditional || (Initialized && !Null) || Proved))
      return llvm::Error::success();
    if (Null && !Notes.Borrows) {
      Result.Edits.insert(*Null);
      When.Excluded.insert(nullOf(Leaked.Kind));
    } else if (Told) {
      When.Conditions.push_back(reached(First.Condition));
    } else if (Notes.Borrows) {
      return refuse("'" + Leaked.Name +
                    "' may hold a handle that it does not own");
    } else if (llvm::all_of(Makings, [&](const Making *Each) {
                 return Each->Conditional ||
                        All.CalledInBranch.contains(Each->Function);
               })) {
      return refuse("'" + Leaked.Name +
                    "' is not always created, and is not "
                    "set to the null handle otherwise");
    }
    return llvm::Error::success();
  }

  llvm::Error write(const model::Call &Frees,
                    ArrayRef<const Making *> Makings) {
    const Making &First = *Makings.front();
    Guard When{Inherited};
    if (llvm::Error Problem = guardFor(Makings, When))
      return Problem;
    Insertion Added{Room};
    std::string Name = Prefix + Declared->getNameAsString();
    const LangOptions &Language = Unit.Context.getLangOpts();
    if (!First.Index.empty()) {
      Name += "[" + First.Index + "]";
    } else if (First.IsElement) {
      if (First.Count.empty() || !(Language.C99 || Language.CPlusPlus) ||
          Makings.size() != Notes.Makings.size())
        return refuse("it is not clear which elements of '" + Name +
                      "' hold a handle");
      std::string Index = unusedName("i", Flow);
      addGuard({std::exchange(When.Conditions, {})}, Name, Flow, Added.Lines);
      Added.Lines.push_back(llvm::formatv("{0}int {1} = 0; {1} < {2}; {1}++)",
                                          fileOf(Flow).opening("for"), Index,
                                          reached(First.Count)));
      Name += "[" + Index + "]";
    }
    addGuard(When, Name, Flow, Added.Lines);
    Added.Lines.push_back(
        spellFree(Frees, Name, Beside ? Beside->Call : nullptr, Room, Flow));
    Added.Order = Notes.Makings.begin()->first.Line;
    Result.Insertions.push_back(std::move(Added));
    return llvm::Error::success();
  }

  const report::Leak &Leaked;
  const Symbol Owner;
  const Survey &All;
  const OwnerNotes &Notes;
  const FlowGraph &Flow;
  UnitView &Unit;

  const ValueDecl *Declared = nullptr;
  /// The way to the owner, "halo->", and the variable that it starts from.
  std::string Prefix;
  const VarDecl *Object = nullptr;
  std::optional<Sibling> Beside;
  /// The gap is reached only if the sibling was created, and so the leak too.
  bool Proved = false;
  bool SiblingTested = false;
  std::vector<std::string> Inherited;
  Gap Room;
  Patch Result;
};

} // namespace

llvm::Expected<Patch> freeInTeardown(const report::Leak &Leaked,
                                     const Survey &Notes,
                                     const FlowGraph &Flow) {
  return Planner(Leaked, Notes, Flow).plan();
}

} // namespace mpilint::rewriter
