#include "rewriter/owners/TeardownSite.h"

#include "rewriter/edit/Layout.h"
#include "rewriter/proof/Conditions.h"

using namespace clang;

namespace mpilint::rewriter {

TeardownSite::TeardownSite(const Hazards &Owner, const FlowGraph &Flow)
    : Owner(Owner), Flow(Flow), Unit(Flow.Unit) {
  const Course &Program = Owner.All.Program;
  for (const facts::Function *Each :
       Program.reaching(Program.naming(Owner.Key)))
    Users.insert(Each->Id);
  Users.erase(Unit.Names.symbolOf(Flow.Function));
}

llvm::Expected<TeardownSite> TeardownSite::find(const Hazards &Owner,
                                                const FlowGraph &Flow) {
  TeardownSite Site(Owner, Flow);
  std::string Function = "'" + Flow.Function.getNameAsString() + "'";
  Site.findSibling();
  if (!Site.findOwner())
    return Owner.refuse("", " cannot be named in " + Function);
  if (!Site.findGap() || !Site.isAfterUses())
    return Owner.refuse("no place in " + Function +
                            " is after the last use of ",
                        " and before its end");
  return Site;
}

const FieldDecl *TeardownSite::fieldIn(QualType Type) const {
  const RecordDecl *Record = Type.isNull() || Type.isConstQualified()
                                 ? nullptr
                                 : Type->getAsRecordDecl();
  if (Record && (Record = Record->getDefinition()))
    for (const FieldDecl *Each : Record->fields())
      if (keyOf(*Each, Unit) == Owner.Key)
        return Each;
  return nullptr;
}

bool TeardownSite::isObject(const Expr &Value) const {
  const Expr *Core = Value.IgnoreParenCasts();
  if (Prefix.empty())
    return isa<CXXThisExpr>(Core);
  const auto *Address = dyn_cast<UnaryOperator>(Core);
  std::string Text = Unit.textOf(Core->getSourceRange());
  return Pointer ? Text + "->" == Prefix || "(" + Text + ")->" == Prefix
                 : Address && "&" + Prefix == Text + ".";
}

bool TeardownSite::endsObject(const Node &At) const {
  return Owner.Notes.IsField && deallocatedIn(At) &&
         isObject(*deallocatedIn(At));
}

bool TeardownSite::usesOwner(const Stmt &Part) const {
  if (isa<MemberExpr, DeclRefExpr>(Part))
    if (OwnerUse Use = ownerOf(cast<Expr>(&Part)))
      return keyOf(*Use.Declared, Unit) == Owner.Key;
  std::optional<CallView> Call = Unit.viewOf(Part);
  return Call && Call->Callee &&
         Users.contains(Unit.Names.symbolOf(*Call->Callee));
}

bool TeardownSite::reachThrough(const Expr &Object, bool Arrow) {
  const Expr *Core = Object.IgnoreParenImpCasts();
  const FieldDecl *Field =
      fieldIn(Arrow ? Core->getType()->getPointeeType() : Core->getType());
  std::string Text = Unit.textOf(Core->getSourceRange());
  auto Reads = variablesReadBy(*Core, Unit);
  if (!Field || !Reads || Text.empty() || isa<CXXThisExpr>(Core))
    return false;
  if (!isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr>(Core))
    Text = "(" + Text + ")";
  Declared = Field;
  Prefix = Text + (Arrow ? "->" : ".");
  Pointer = Arrow;
  Root = Reads->empty() ? nullptr : Reads->front();
  return true;
}

/// The object is the one that the function is most clearly about.
bool TeardownSite::findOwner() {
  for (const VarDecl *Global : Unit.globals())
    if (keyOf(*Global, Unit) == Owner.Key) {
      Declared = Global;
      if (!Global->isLocalVarDecl() &&
          !Global->getDeclContext()->getRedeclContext()->Encloses(
              Flow.Function.getDeclContext()) &&
          !Global->isInAnonymousNamespace())
        Prefix = StringRef(Global->getQualifiedNameAsString())
                     .drop_back(Global->getName().size());
      return true;
    }
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Flow.Function);
      Method && Method->isInstance() &&
      (Declared = fieldIn(Method->getFunctionObjectParameterType())))
    return true;
  if (Sibling.Member &&
      reachThrough(*Sibling.Member->getBase(), Sibling.Member->isArrow()))
    return true;
  std::set<std::string> Ways;
  for (const Node &Each : Flow.nodes())
    if (deallocatedIn(Each) &&
        reachThrough(*deallocatedIn(Each)->IgnoreParenCasts(), /*Arrow=*/true))
      Ways.insert(Prefix);
  if (!Ways.empty())
    return Ways.size() == 1;
  for (const ParmVarDecl *Each : Flow.Function.parameters())
    if (const FieldDecl *Field = fieldIn(Each->getType()->getPointeeType())) {
      Declared = Field;
      Pointer = Each->getType()->isPointerType();
      Prefix = Each->getNameAsString() + (Pointer ? "->" : ".");
      Root = Each;
      Ways.insert(Prefix);
    }
  return Ways.size() == 1 && !Root->getName().empty();
}

void TeardownSite::findSibling() {
  const Setting &First = *Owner.Notes.settings(Setting::Creates).front();
  forEachWithin(&Flow.Body, [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    CallView View = Call && Flow.nodeOf(Part) ? *Unit.viewOf(Part) : CallView();
    for (const link::Effect &One : View.effects()) {
      OwnerUse Use = ownerOf(View, One);
      if (One.Does != link::Action::Releases || !Use ||
          bool(Use.Member) != Owner.Notes.IsField)
        continue;
      facts::Symbol Key = keyOf(*Use.Declared, Unit);
      // The first that was created earlier is freed next after the leak.
      if (!Earlier &&
          (!Use.Member || facts::recordOf(Key) == facts::recordOf(Owner.Key))) {
        Beside = Call;
        Sibling = Use;
        Earlier = First.Earlier.contains(Key);
      }
    }
  });
}

bool TeardownSite::readsNeighbour(const Expr &Condition,
                                  const ValueDecl *Only) const {
  return anyWithin(&Condition, [&](const Stmt &Part) {
    OwnerUse Use = ownerOf(dyn_cast<Expr>(&Part));
    return Use && (Only ? Use.Declared == Only : Use.home() == Sibling.home());
  });
}

/// Climbs out of the branches and loops that are only the sibling's. A test of
/// other fields stays, since it may be what says that the object is the owner.
const Stmt *TeardownSite::statementOfSibling() {
  const Stmt *Statement = writtenStatementOf(*Beside, Flow);
  for (const Stmt *Inner = Statement, *Outer;
       Inner && (Outer = Flow.parentOf(*Inner)); Inner = Outer) {
    const auto *If = dyn_cast<IfStmt>(Outer);
    if (isLoop(*Outer) && Sibling.Index &&
        (!Root || !Flow.isWithin(&Flow.scopeOf(*Root), *Outer)))
      Statement = Outer;
    if (!If || Outer == Statement)
      continue;
    const Expr &Test = *If->getCond();
    size_t Kept = Inherited.size();
    if (Inner != If->getThen() || If->getInit() || If->getConditionVariable() ||
        Test.HasSideEffects(Unit.Context) || isDeadline(*If) ||
        !readsNeighbour(Test, Sibling.Declared) || !keepConjuncts(Test)) {
      Inherited.resize(Kept);
      break;
    }
    Statement = If;
    SiblingTested = true;
  }
  return Statement;
}

/// Keeps `!finalized` of `!finalized && comm != MPI_COMM_NULL`.
bool TeardownSite::keepConjuncts(const Expr &Test) {
  const auto *Both = dyn_cast<BinaryOperator>(Test.IgnoreParenImpCasts());
  if (Both && Both->getOpcode() == BO_LAnd)
    return keepConjuncts(*Both->getLHS()) && keepConjuncts(*Both->getRHS());
  if (readsNeighbour(Test, Sibling.Declared))
    return true;
  Inherited.push_back(&Test);
  return !spellCondition(Test, true, Unit).empty();
}

/// Whether the free must come before the statement.
bool TeardownSite::isDeadline(const Stmt &Statement) const {
  return anyWithin(&Statement, [&](const Stmt &Part) {
    std::optional<NodeId> Id = Flow.nodeOf(Part);
    if (!Id || finalizes(Part, Unit))
      return Id.has_value();
    const Node &At = Flow[*Id];
    return endsObject(At) ||
           (At.Call && fillsMemory(*At.Call) &&
            isObject(*At.Call->Arguments[0])) ||
           llvm::is_contained(Owner.Used.Rebinds,
                              Unit.Names.positionOf(Part.getBeginLoc()));
  });
}

bool TeardownSite::findGap() {
  const Stmt *Last = nullptr;
  forEachWithin(&Flow.Body, [&](const Stmt &Part) {
    if (isa<CallExpr, CXXDeleteExpr>(Part) && isDeadline(Part))
      Last = writtenStatementOf(Part, Flow);
  });
  const auto *Body = dyn_cast<CompoundStmt>(&Flow.Body);
  if (const Stmt *Anchor = Beside ? statementOfSibling() : nullptr)
    Room = {Earlier ? Side::Before : Side::After, Anchor};
  else if (Last)
    Room = {Side::Before, Last};
  else if (Body && !Body->body_empty() && isa<ReturnStmt>(Body->body_back()))
    Room = {Side::Before, Body->body_back()};
  else if (Body)
    Room = {Side::End, Body};
  else
    return false;

  // Slide down past the later uses, and up past an earlier end.
  const Stmt *Block = Room.Where == Side::End ? Body : Flow.parentOf(*Room.Of);
  bool Passed = false;
  if (isa<CompoundStmt>(Block))
    for (const Stmt *Each : Block->children()) {
      Passed |= Each == Room.Of;
      if (isDeadline(*Each) &&
          (Passed || isa<Expr>(Each) || Owner.Notes.IsField)) {
        Room = !Passed || Each == Room.Of ? Gap{Side::Before, Each} : Room;
        break;
      }
      if (Passed &&
          anyWithin(Each, [&](const Stmt &S) { return usesOwner(S); }))
        Room = {Side::After, Each};
    }
  const auto *Global = dyn_cast<VarDecl>(Declared);
  return offsetOf(Room, Flow) &&
         (Flow.nodeOf(Room) || (Body && Body->body_empty())) &&
         (!Global || !Prefix.empty() || Flow.isVisible(*Global, Room)) &&
         (!Root || Flow.isVisible(*Root, Room)) &&
         // A parameter or local of the same name would hide a member.
         (Global || !Prefix.empty() ||
          isa<FieldDecl>(
              Unit.lookUp(Declared->getName(), &Flow.Function).front()));
}

/// The program's course covers what was compiled, and this the rest.
bool TeardownSite::isAfterUses() const {
  unsigned Offset = *offsetOf(Room, Flow);
  return llvm::none_of(Flow.Varied.Hidden,
                       [&](const HiddenText &Each) {
                         return Each.End > Offset &&
                                llvm::is_contained(Each.Text,
                                                   Declared->getName());
                       }) &&
         llvm::none_of(Flow.obscurities(), [&](const Obscurity &Each) {
           return Each.Is != Obscurity::InPlace ||
                  Flow.isWithin(Room.Of, *Each.Of);
         });
}

} // namespace mpilint::rewriter
