// A field or global differs between ranks if all that is ever stored there
// does, or if a reduction takes it in and nothing makes it the same.

#include "checkers/ranks/Divergence.h"

namespace mpilint::ranks {

using facts::ExprKind;

void HomeEvidence::learn(Divergence &From) {
  Itinerary &Traced = From.Traced;
  // A term means nothing once its trace is gone.
  auto Keep = [&](Entry &Own, Clues All) {
    for (Clue &Each : All) {
      for (const HomeStore &Other :
           llvm::make_second_range(Traced.homeStores()))
        if (Each.isFinal() && Each.Among.Is == Scope::Other &&
            Each.Among.isSameAs(Traced.scopeOf(Other.Stored)) &&
            !llvm::is_contained(Own.Communicators, Other.Home))
          Own.Communicators.push_back(Other.Home);
      Each.Among.Term = NoTerm;
    }
    return All;
  };
  for (const auto &[Place, Store] : Traced.homeStores()) {
    Entry &Own = Homes[Store.Home];
    Clues Found = From.of(Store.Stored);
    Own.Shared |= Found.empty() && From.isShared(Store.Stored);
    if (!Found.empty())
      Own.Stores.emplace_back(Keep(Own, Found),
                              Traced.Code.chainOf(Place.first, *Place.second));
  }
  for (const auto &[Home, Found] : From.Contributed)
    if (Entry &Own = Homes[Home]; !Own.Contribution)
      Own.Contribution = Keep(Own, {Found}).front();

  for (const Waypoint &At : Traced.waypoints()) {
    if (!At.Mpi)
      continue;
    MpiCall Call = Traced.callAt(At);
    std::optional<unsigned> Position = Call.Means.find(
        Call.Means.Does == Meaning::Rank ? Operand::Rank
                                         : Operand::ReceiveBuffer);
    if (!Position ||
        Call.Model.Parameters[*Position].Use != model::Role::Output)
      continue;
    SharedRecords.insert(Call.argument(*Position).Pointee);
    Symbol Home = Traced.homeAt(Call.argument(*Position));
    if (!Home)
      continue;
    Entry &Own = Homes[Home];
    Own.Shared |= Call.Means.Does != Meaning::Rank;
    if (Call.Means.Does != Meaning::Rank)
      continue;
    Own.Stores.emplace_back(Keep(Own, {*From.clueOfResults(At)}),
                            Traced.chainOf(At));
    // The trace may know the communicator by its making, and others by its
    // home.
    const facts::Function &In = *At.In->Code;
    const facts::Expr &Asked =
        In[At.Step->Arguments[*Call.Means.find(Operand::Communicator)].Value];
    if (Asked.Kind == ExprKind::Load &&
        (In[Asked.Left].Kind == ExprKind::Global ||
         In[Asked.Left].Kind == ExprKind::Field))
      Own.Communicators.push_back(In[Asked.Left].Name);
  }
}

void HomeEvidence::conclude(const link::Database &Linked) {
  llvm::DenseMap<Symbol, llvm::SmallVector<const facts::Stmt *, 2>> Writers;
  const Symbol Self(model::SelfCommunicator);
  for (const facts::Function *In : Linked.functions())
    for (const facts::Block &Part : In->Blocks)
      for (const facts::Stmt &Step : Part.Statements) {
        auto Note = [&](facts::ExprId Address) {
          const facts::Expr &Node = (*In)[Address];
          if ((Node.Kind == ExprKind::Field || Node.Kind == ExprKind::Global) &&
              Homes.contains(Node.Name))
            Writers[Node.Name].push_back(&Step);
        };
        const facts::Expr &Stored = (*In)[Step.Value];
        // A copy from another object of the record brings nothing new.
        bool Copies = Stored.Kind == ExprKind::Load &&
                      (*In)[Stored.Left].Name == (*In)[Step.Target].Name;
        if (Stored.Kind != ExprKind::Integer &&
            Stored.Kind != ExprKind::Constant && !Copies)
          Note(Step.Target);
        for (const facts::Argument &Given : Step.Arguments) {
          if (!Given.ReadOnly)
            Note(Given.Value);
          HasLoneObjects |= (*In)[Given.Value].Name == Self &&
                            Step.From == facts::Origin::Program;
        }
      }

  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto &[Home, Own] : Homes) {
      if (Own.Verdict || Own.Shared ||
          SharedRecords.contains(facts::recordOf(Home)))
        continue;
      std::optional<Clue> Found;
      llvm::DenseSet<const facts::Stmt *> Explained;
      for (const auto &[All, Calls] : Own.Stores)
        for (const Clue &Each : All) {
          auto *Other = Homes.find(Each.Home);
          if (!Each.isFinal() &&
              (Other == Homes.end() || !Other->second.Verdict))
            continue;
          if (!Found && !Each.isFinal())
            Own.Communicators = Other->second.Communicators;
          Found = Found ? Found : Each.isFinal() ? Each : Other->second.Verdict;
          for (const StmtIn &Step : Calls)
            Explained.insert(Step.Step);
        }
      Own.Verdict = Found && llvm::all_of(Writers.lookup(Home),
                                          [&](const facts::Stmt *Step) {
                                            return Explained.contains(Step);
                                          })
                        ? Found
                        : Own.Contribution;
      Changed |= Own.Verdict.has_value();
    }
}

std::optional<Clue> HomeEvidence::resolve(const Clue &Given,
                                          const Scope &On) const {
  if (On.Is == Scope::Self || Given.Is == Clue::InParameter)
    return std::nullopt;
  bool HoldsAll = On.Is == Scope::World || Kept.holdsWorld(On.home());
  if (Given.isFinal())
    return Given.Among.Is != Scope::Self &&
                   (HoldsAll || On.isSameAs(Given.Among))
               ? std::optional(Given)
               : std::nullopt;
  const auto *Own = Homes.find(Given.Home);
  if (Own == Homes.end() || !Own->second.Verdict ||
      (Given.Chosen && Own->second.Verdict->Is != Clue::Rank))
    return std::nullopt;
  Clue Found = *Own->second.Verdict;
  Found.Home = Given.Home;
  Found.Chosen = Given.Chosen;
  bool Related =
      On.home() && (On.home() == Found.Among.home() ||
                    llvm::is_contained(Own->second.Communicators, On.home()));
  // An object that another holds may be one rank's own, with the same field.
  if (HasLoneObjects && On.home() && On.home() == Found.Among.home() &&
      On.Way->Steps.size() > Found.Among.Way->Steps.size())
    Related = false;
  return Found.Among.Is != Scope::Self && (HoldsAll || Related)
             ? std::optional(Found)
             : std::nullopt;
}

} // namespace mpilint::ranks
