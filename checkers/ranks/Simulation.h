// Runs all ranks of a program together, at one size.
//
// Unless the scenario says otherwise, sends are buffered. A rank runs until it
// must wait for another. When all wait, the one with the weakest reason goes
// on, so a poll fails only when nothing else can happen, and a receive that
// nothing satisfies stays posted.

#ifndef MPILINT_RANKS_SIMULATION_H
#define MPILINT_RANKS_SIMULATION_H

#include "checkers/ranks/Incident.h"
#include "checkers/ranks/Member.h"
#include "checkers/ranks/Network.h"
#include "checkers/ranks/Stance.h"

namespace mpilint::ranks {

enum class Ending : uint8_t {
  Finished,
  /// A rank failed, or none communicated: the program does not accept this size
  /// or these arguments.
  Rejected,
  /// An incident kept it from going on.
  Faulty,
  /// The run could not be followed.
  Lost,
  OverBudget,
};

struct Run {
  Ending End = Ending::Finished;
  Balances Endpoints;
  bool Raced = false;
  /// No rank sent or received anything.
  bool Silent = false;
  /// At some point, all ranks waited.
  bool Stalled = false;
  std::vector<Incident> Incidents;
  std::vector<Leftover> Leftovers;
  /// The collective calls that all their members met in.
  llvm::DenseSet<const facts::Stmt *> Met;
  /// The tests of the long loops that communicate, and are short enough to
  /// unroll if need be.
  llvm::SmallPtrSet<const facts::Block *, 2> Middling;
  /// The inputs that, given a value, would decide more of it.
  std::vector<InputId> Inputs;
};

class Simulator {
public:
  Simulator(Job &Code, Observer Watch) : Code(Code), Watch(std::move(Watch)) {}

  /// The sizes to try, in order. Later ones depend on what runs have seen.
  std::optional<int> sizeAt(size_t Index) const;
  /// With the fewest arguments that the program accepts.
  Scenario scenarioAt(int Size);
  Run simulate(const Scenario &Given);

  Job &Code;
  SizeHints Hints;

private:
  Run execute(const Scenario &Given);

  Observer Watch;
  std::optional<int> ArgumentCount;
  std::map<std::tuple<int, int, bool, bool>, Run> Known;
};

/// One collective call of all members of a communicator.
struct Meeting {
  /// The leaders of two groups, this one's first, with their communicator and
  /// tag.
  using Leaders = std::array<int64_t, 4>;

  struct Share {
    Party Who;
    Stance Stated;
    std::optional<Leaders> Bridge;
    Bytes Data;
    std::optional<int64_t> Color, Key;
    bool Abstains = false;
  };

  /// By rank in the communicator.
  std::map<int64_t, Share> Shares;
};

/// What the ranks of a run share.
struct Stage {
  Stage(const Scenario &Given, SizeHints &Hints, const Observer &Watch)
      : Given(Given), Hints(Hints), Watch(Watch), World(Given.Size),
        Wire(World, Given.Descending) {}

  void note(Incident New);

  const Scenario &Given;
  SizeHints &Hints;
  const Observer &Watch;
  Topology World;
  Network Wire;
  /// By communicator and turn.
  std::map<std::pair<uint32_t, int64_t>, Meeting> Meetings;
  /// The groups that wait to be joined to another.
  std::map<Meeting::Leaders, Numbers> Bridges;
  std::vector<Incident> Incidents;
  std::vector<Leftover> Leftovers;
  llvm::DenseSet<const facts::Stmt *> Met;
  bool Stalled = false, CommunicatesUnseen = false;
  /// Counts the messages and collective calls of all ranks.
  uint64_t Events = 0;
  std::optional<Ending> Abandoned;
  llvm::SmallPtrSet<const facts::Block *, 2> Middling;

  llvm::SmallSetVector<InputId, 4> Inputs;
  /// The ranks in each loop whose length is unknown and need not be the same on
  /// all. Its length is free to choose only if there is one.
  llvm::DenseMap<InputId, llvm::SmallSetVector<int, 2>> Unaligned;
};

} // namespace mpilint::ranks

#endif
