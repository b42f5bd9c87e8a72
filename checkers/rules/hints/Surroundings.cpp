#include "checkers/rules/hints/Surroundings.h"

using namespace mpilint::facts;

namespace mpilint::rules {
namespace {

bool runsAroundMain(const Function &Definition) {
  return Definition.Kind == FunctionKind::Startup ||
         Definition.Kind == FunctionKind::Shutdown;
}

/// It is a closure in a variable of its one caller, which only fills and calls
/// that.
bool isOnlyCalled(const Database &Linked, const Function &Body) {
  if (!Body.Record || Body.Exported || Linked.callersOf(Body).size() != 1)
    return false;
  const Function &In = *Linked.callersOf(Body).front();
  std::set<int64_t> Closures, Lent;
  auto Note = [&](std::set<int64_t> &Locals, ExprId Id) {
    if (In[Id].Kind == ExprKind::Local)
      Locals.insert(In[Id].Value);
  };
  for (const Expr &Node : In.Expressions)
    if (Node.Kind != ExprKind::Field)
      Note(Lent, Node.Left);
  unsigned Made = 0;
  for (const Block &Part : In.Blocks) {
    Note(Lent, Part.Value);
    for (const Stmt &Step : Part.Statements) {
      bool Names = In.calleeOf(Step) == Body.Id;
      bool Calls = Names && Step.Kind == StmtKind::Call;
      Made += Names && !Calls && In[Step.Target].Kind == ExprKind::Local &&
              !In.Locals[In[Step.Target].Value].Name;
      if (Calls && (Step.Arguments.empty() ||
                    In[Step.Arguments[0].Value].Kind != ExprKind::Local))
        return false;
      Note(Lent, Step.Value);
      for (auto [Index, Given] : llvm::enumerate(Step.Arguments))
        Note(Calls && Index == 0 ? Closures : Lent, Given.Value);
    }
  }
  return Made == 1 && Closures.size() == 1 && !Lent.contains(*Closures.begin());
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
}

const Program *Surroundings::programOf(const Function &Main) const {
  for (const Program &Each : Linked.programs())
    if (Each.Main == &Main)
      return &Each;
  return nullptr;
}

std::vector<const Function *>
Surroundings::callersOf(const Function &Callee) const {
  std::vector<const Function *> Callers = Linked.allCallersOf(Callee).vec();
  if (runsAroundMain(Callee))
    for (const Program &Each : Linked.programs())
      if (Each.Main && Each.Reachable.contains(&Callee))
        Callers.push_back(Each.Main);
  return Callers;
}

bool Surroundings::hasUnseenCallers(const Function &Callee) const {
  if (Callee.Kind == FunctionKind::Main || isOnlyCalled(Linked, Callee))
    return false;
  bool Visible =
      Callee.Exported || !Callee.Overrides.empty() || runsAroundMain(Callee);
  return Linked.isAddressLost(Callee) ||
         (Visible && Linkable.contains(&Callee));
}

const FunctionSet &Surroundings::usersOf(Symbol Global) {
  auto [Entry, Added] = Users.try_emplace(Global);
  if (Added)
    for (auto Work = Mentions.lookup(Global); !Work.empty();) {
      const Function *Next = Work.back();
      Work.pop_back();
      if (Entry->second.insert(Next).second)
        llvm::append_range(Work, Linked.allCallersOf(*Next));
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
  if (!Variable || !Variable->Defined || Variable->Volatile)
    return false;
  bool Open = !Within.Complete || callsUnseenByName(Within);
  if (Variable->Exported && Open)
    return false;
  if (llvm::any_of(Within.Reachable, [&](const Function *Each) {
        return llvm::is_contained(Each->MentionedData, Id) ||
               llvm::any_of(Each->Mentions, [&](const Mention &Call) {
                 return usersOf(Id).contains(
                     Linked.resolve(Call.Callee, Linked.unitOf(*Each)));
               });
      }))
    return false;
  return llvm::none_of(usersOf(Id), [&](const Function *User) {
    bool Belongs = Within.Reachable.contains(User) ||
                   llvm::is_contained(Within.Units, &Linked.unitOf(*User));
    bool Visible = User->Exported || !User->Overrides.empty();
    return Belongs && User != Within.Main &&
           (Linked.isAddressLost(*User) || (Visible && Open));
  });
}

} // namespace mpilint::rules
