#include "checkers/program/info/Surroundings.h"

using namespace mpilint::facts;

namespace mpilint::program::info {
namespace {

bool runsAroundMain(const Function &Definition) {
  return Definition.Kind == FunctionKind::Startup ||
         Definition.Kind == FunctionKind::Shutdown;
}

/// Where an address lies in a global: nowhere, at AnyOffset, or at a known
/// offset. What the global points to counts as part of it, as a string's
/// characters do.
std::optional<int64_t> offsetIn(Symbol Global, const Function &In,
                                ExprId Address) {
  const Expr &Node = In[Address];
  if (Node.Kind == ExprKind::Global && Node.Name == Global)
    return 0;
  if (Node.Kind != ExprKind::Field && Node.Kind != ExprKind::Index &&
      Node.Kind != ExprKind::Load)
    return std::nullopt;
  std::optional<int64_t> Base = offsetIn(Global, In, Node.Left);
  if (!Base || *Base == AnyOffset)
    return Base;
  if (Node.Kind == ExprKind::Field)
    return *Base + Node.Value;
  if (Node.Kind == ExprKind::Index && In[Node.Right].Kind == ExprKind::Integer)
    return *Base + In[Node.Right].Value * Node.Value;
  return AnyOffset;
}

std::optional<Atom> constantOf(const Function &In, ExprId Value) {
  const Expr &Node = In[Value];
  if (Node.Kind == ExprKind::Integer)
    return Atom::integer(Node.Value);
  if (Node.Kind == ExprKind::String)
    return Atom::named(AtomKind::String, Node.Name);
  if (Node.Kind == ExprKind::Load && In[Node.Left].Kind == ExprKind::String)
    return Atom::named(AtomKind::Text, In[Node.Left].Name);
  return std::nullopt;
}

/// Adds what a statement writes to the global. Fails if that is no constant.
bool collectWrites(Symbol Global, const Function &In, const Stmt &Step,
                   Bytes &Contents) {
  // Old code passes a string to its own functions as a plain char *.
  for (const Argument &Given : Step.Arguments)
    if (!Given.ReadOnly && offsetIn(Global, In, Given.Value) &&
        (Step.From != Origin::Program ||
         In[Given.Value].Kind != ExprKind::Load))
      return false;
  std::optional<int64_t> Offset = offsetIn(Global, In, Step.Target);
  if (!Offset)
    return true;
  std::optional<Atom> Value = constantOf(In, Step.Value);
  if (Step.Kind != StmtKind::Store || !Value || *Offset == AnyOffset)
    return false;
  Contents.write(*Offset, Step.Size, Bytes(Step.Size, *Value),
                 /*Replaces=*/In.Kind == FunctionKind::Startup);
  return true;
}

} // namespace

Surroundings::Surroundings(const Database &Linked) : Linked(Linked) {
  for (const Program &Each : Linked.programs())
    if (!Each.Main || !Each.Complete)
      Linkable.insert(Each.Reachable.begin(), Each.Reachable.end());
  for (const Function *Definition : Linked.functions())
    for (const Expr &Node : Definition->Expressions)
      if (Node.Kind == ExprKind::Global) {
        auto &Known = Mentions[Node.Name];
        if (Known.empty() || Known.back() != Definition)
          Known.push_back(Definition);
      }
  for (auto &[Id, Known] : Mentions)
    std::stable_partition(Known.begin(), Known.end(), [](const Function *Each) {
      return Each->Kind == FunctionKind::Startup;
    });
  for (const Unit &Facts : Linked.units())
    for (const Global &Variable : Facts.Globals)
      if (Variable.Defined)
        Homes[Variable.Id].push_back(&Facts);
}

const Program *Surroundings::programOf(const Function &Main) const {
  for (const Program &Each : Linked.programs())
    if (Each.Main == &Main)
      return &Each;
  return nullptr;
}

std::vector<const Function *>
Surroundings::callersOf(const Function &Callee) const {
  std::vector<const Function *> Callers = Linked.callersOf(Callee).vec();
  if (runsAroundMain(Callee))
    for (const Program &Each : Linked.programs())
      if (Each.Main && Each.Reachable.contains(&Callee))
        Callers.push_back(Each.Main);
  return Callers;
}

bool Surroundings::hasUnseenCallers(const Function &Callee) const {
  if (Callee.Kind == FunctionKind::Main)
    return false;
  bool Visible =
      Callee.Exported || !Callee.Overrides.empty() || runsAroundMain(Callee);
  return Linked.isAddressTaken(Callee) ||
         (Visible && Linkable.contains(&Callee));
}

const FunctionSet &Surroundings::usersOf(Symbol Global) {
  auto [Entry, Added] = Users.try_emplace(Global);
  if (Added)
    for (auto Work = Mentions.lookup(Global); !Work.empty();) {
      const Function *Next = Work.back();
      Work.pop_back();
      if (Entry->second.insert(Next).second)
        llvm::append_range(Work, Linked.callersOf(*Next));
    }
  return Entry->second;
}

bool Surroundings::callsUnseenByName(const Program &Within) {
  auto [Entry, Added] = CallsUnseen.try_emplace(&Within, false);
  if (!Added)
    return Entry->second;
  for (const Function *Definition : Within.Reachable)
    for (const Block &Part : Definition->Blocks)
      for (const Stmt &Step : Part.Statements)
        if (Step.Kind == StmtKind::Call && Definition->calleeOf(Step) &&
            Linked.targetsOf(*Definition, Step).Unseen)
          return Entry->second = true;
  return false;
}

bool Surroundings::isConfined(Symbol Id, const Program &Within) {
  const Global *Variable = Linked.findGlobal(Id);
  if (!Variable || !Homes.contains(Id) || Variable->Volatile)
    return false;
  bool Open = !Within.Complete || callsUnseenByName(Within);
  if (Variable->Exported && Open)
    return false;
  if (llvm::any_of(Within.Reachable,
                   [](const Function *Each) { return Each->Opaque; }))
    return false;
  return llvm::none_of(usersOf(Id), [&](const Function *User) {
    bool Belongs = Within.Reachable.contains(User) ||
                   llvm::is_contained(Within.Units, &Linked.unitOf(*User));
    bool Visible = User->Exported || !User->Overrides.empty();
    return Belongs && User != Within.Main &&
           (Linked.isAddressTaken(*User) || (Visible && Open));
  });
}

const Bytes *Surroundings::constantsIn(Symbol Global, const Unit &SeenFrom) {
  // Several executables may each have a global of this name.
  const auto &Defining = Homes[Global];
  const Unit *Only = Defining.size() > 1 ? &SeenFrom : nullptr;
  if (Defining.empty() || (Only && !llvm::is_contained(Defining, Only)))
    return nullptr;

  auto [Entry, Added] = Constants.try_emplace({Global, Only}, Bytes());
  std::optional<Bytes> &Contents = Entry->second;
  if (Added)
    for (const Function *Definition : Mentions.lookup(Global)) {
      const Unit *Owner = &Linked.unitOf(*Definition);
      if (Only && Owner != Only && llvm::is_contained(Defining, Owner))
        continue;
      for (const Block &Part : Definition->Blocks)
        for (const Stmt &Step : Part.Statements)
          if (Contents && !collectWrites(Global, *Definition, Step, *Contents))
            Contents.reset();
    }
  return Contents ? &*Contents : nullptr;
}

} // namespace mpilint::program::info
