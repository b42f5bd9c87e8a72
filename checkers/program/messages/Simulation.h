// Runs all ranks of a program together, at one size.
//
// Sends are buffered. A rank runs until it must wait for another. When all
// wait, the one with the weakest reason goes on, so a poll fails only when
// nothing else can happen, and a receive that nothing satisfies stays posted.

#ifndef MPILINT_PROGRAM_MESSAGES_SIMULATION_H
#define MPILINT_PROGRAM_MESSAGES_SIMULATION_H

#include "checkers/program/messages/Network.h"
#include "checkers/program/messages/Process.h"

namespace mpilint::program::messages {

enum class Ending : uint8_t {
  Finished,
  /// A rank failed, or none communicated: the program does not accept this size
  /// or these arguments.
  Rejected,
  /// The run could not be followed.
  Lost,
  OverBudget,
};

struct Run {
  Ending End = Ending::Finished;
  Outcomes Sites;
  bool Raced = false;
  /// The tests of the long loops that communicate, and are short enough to
  /// unroll if need be.
  llvm::SmallPtrSet<const facts::Block *, 2> Middling;
  /// The inputs that, given a value, would decide more of it.
  std::vector<InputId> Inputs;
};

Run simulate(Subject &Code, const Scenario &Given, SizeHints &Hints);

/// One collective call of all members of a communicator.
struct Meeting {
  struct Share {
    Bytes Data;
    std::optional<int64_t> Color, Key;
    bool Abstains = false;
  };

  const model::Communication *Means = nullptr;
  /// By rank in the communicator.
  std::map<int64_t, Share> Shares;
};

/// What the ranks of a run share.
struct Stage {
  Stage(const Scenario &Given, SizeHints &Hints)
      : Given(Given), Hints(Hints), World(Given.Size),
        Wire(World, Given.Descending) {}

  const Scenario &Given;
  SizeHints &Hints;
  Topology World;
  Network Wire;
  /// By communicator and turn.
  std::map<std::pair<uint32_t, int64_t>, Meeting> Meetings;
  /// Counts the messages and collective calls of all ranks.
  uint64_t Events = 0;
  std::optional<Ending> Abandoned;
  llvm::SmallPtrSet<const facts::Block *, 2> Middling;

  llvm::SmallSetVector<InputId, 4> Inputs;
  /// The ranks in each loop whose length is unknown and need not be the same on
  /// all. Its length is free to choose only if there is one.
  llvm::DenseMap<InputId, llvm::SmallSetVector<int, 2>> Unaligned;
};

} // namespace mpilint::program::messages

#endif
