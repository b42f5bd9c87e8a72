// One rank of a simulation. It executes statements exactly while their values
// are known, and approximates each stretch that depends on a value that is not.

#ifndef MPILINT_RANKS_RANK_H
#define MPILINT_RANKS_RANK_H

#include "checkers/ranks/Simulation.h"
#include "checkers/ranks/Stall.h"
#include "checkers/ranks/Stretch.h"

#include <functional>

namespace mpilint::ranks {

class Rank {
public:
  Rank(Job &Code, Stage &Shared, int Number);

  /// Runs until it must wait. False if it could not move.
  bool advance();
  bool hasEnded() const { return Ended; }
  /// Of ranks that all wait, the lowest gives up first.
  unsigned patience() const;
  /// It waits for a message or a collective that it cannot do without.
  bool mustWait() const { return Because >= Reason::Message; }
  /// False unless it has ended, or is certain to wait for just those.
  bool addBlockages(std::vector<Blockage> &Into);
  void stopWaiting();

private:
  enum class Reason : uint8_t {
    /// It would return at once, but lets the others go first.
    Poll,
    /// What it waits for is not known, or need not come.
    Courtesy,
    Message,
    Collective,
  };

  struct LoopEntry {
    uint64_t Steps = 0, Events = 0, Times = 0;
  };

  /// The history of a loop's test since the loop was entered.
  struct LoopTest {
    uint64_t Entry = 0, Steps = 0;
    int64_t Visits = 0;
    /// The difference of the two sides, and how it last changed.
    std::optional<int64_t> Gap, Stride;
  };

  struct Activation {
    const Frame *In;
    const facts::Stmt *CalledBy;
    BlockId At = 0;
    size_t Next = 0;
    std::map<BlockId, LoopEntry> Loops;
    std::map<BlockId, LoopTest> Tests;
  };

  struct Counter {
    Atom Address;
    int64_t Size, Step;
    Atom First;
  };

  /// A loop whose body is running once, for Rounds iterations.
  struct CountedLoop {
    size_t Depth;
    BlockId Test;
    int64_t Rounds;
    std::vector<Counter> Counters;
  };

  /// The state of a request or claimed message whose handle is known.
  struct Progress {
    std::optional<RankCall> Opener;
    Atom Handle;
    Operation *Send = nullptr, *Receive = nullptr;
    /// A communicator and turn.
    std::optional<std::pair<uint32_t, int64_t>> Collective;
    bool Active = false, Vague = false;
  };

  // Control flow, in Rank.cpp.
  void step();
  void execute(const facts::Stmt &Step);
  void call(const facts::Stmt &Step);
  void enter(PathId Path, const facts::Stmt *CalledBy);
  void leaveBlock();
  void leaveFunction(const Bytes &Result);
  void stop();
  void jump(BlockId To);
  void branch();
  void abandon(Ending Why);
  void approximateCall(const facts::Stmt &Step);
  Visit &addBranch(Stretch &Region);
  void leaveRegion(Stretch &Region, const Visit &Start);
  void approximateBranch(const Value &Condition);
  void approximateRemainder();
  bool run(Stretch &Region);
  void absorb(const Stretch &Region);

  // Loops, in RankLoops.cpp.
  std::optional<unsigned> stayingSuccessor() const;
  LoopTest &noteTest();
  bool shortenLoop(unsigned Stay);
  bool sampleLoop(unsigned Stay);
  std::vector<Counter> findCounters();
  bool hasOtherExit(const Visit &Start);
  bool countLoop(unsigned Stay, int64_t Rounds, std::vector<Counter> Counters);
  void finishCounting(unsigned Stay, std::optional<bool> Truth);

  // Point-to-point calls, in RankMessages.cpp.
  void callMpi(const RankCall &Call);
  void observe(const RankCall &Call);
  void createLocally(const RankCall &Call);
  void noteHandle(const RankCall &Call, std::optional<unsigned> Position,
                  const Atom &Handle);
  void noteMisfits();
  void wait(Reason Why, std::function<bool(bool GivesUp)> Until);
  void yield();
  llvm::SmallVector<Route, 1> routesOf(const Traffic &Plan);
  bool isExact(const RankCall &Call);
  void doubtOpenCommunicators();
  Bytes pack(const RankCall &Call, Operand Buffer, int64_t Length);
  void nameInputs(const RankCall &Call, Operand Buffer);
  void post(Progress &Own);
  void transfer(const RankCall &Call);
  void probe(const RankCall &Call);
  void receiveClaimed(const RankCall &Call);
  void giveStatus(const RankCall &Call, const Operation *Message);
  void deliver(const Progress &Own, const RankCall *WithStatus);
  void countOfStatus(const RankCall &Call);

  // Requests, in RankRequests.cpp.
  Atom open(Progress Own);
  std::optional<std::vector<Progress *>> requestsOf(const RankCall &Call);
  bool isComplete(const Progress &Own);
  Reason reasonToWait(const Progress &Own);
  bool failPoll(const RankCall &Call);
  void retire(const RankCall &Call, Progress &Own, size_t Index);
  void start(const RankCall &Call);
  void cancel(const RankCall &Call);
  void complete(const RankCall &Call);

  // Collective calls, in RankCollectives.cpp.
  void meet(const RankCall &Call);
  Meeting::Share shareOf(const RankCall &Call, const Communicator &On);
  void collect(const RankCall &Call, std::pair<uint32_t, int64_t> Turn);
  void reduce(const RankCall &Call, std::pair<uint32_t, int64_t> Turn);
  Value derive(const RankCall &Call, uint32_t Parent, const Meeting *All);
  bool bridge(const RankCall &Call, std::pair<uint32_t, int64_t> Turn,
              bool GivesUp);

  // Incidents, in RankStalls.cpp.
  Party partyOf(const RankCall &Call) const;
  bool addBlockage(const Progress &Own, std::vector<Blockage> &Into);

  Job &Code;
  Stage &Shared;
  const int Number;
  Member Self;

  /// What runs after the stack is empty, last first.
  std::vector<const facts::Function *> Remaining;
  std::deque<Activation> Stack;
  Stretch::Depths Active;
  bool Ended = false, Finalized = false, CalledUnseen = false;
  /// Its own share of the budget, and of the run's events.
  uint64_t Steps = 0, Events = 0;

  std::vector<CountedLoop> Counting;
  /// How many times each statement that runs now stands for.
  int64_t Weight = 1;
  bool SampledLoop = false;

  std::function<bool(bool)> Waiting;
  Reason Because = Reason::Courtesy;
  /// The latest MPI call, and the operations that it waits for.
  const facts::Stmt *WaitsAt = nullptr;
  std::vector<Progress> Awaited;
  /// Polls that have failed since the run's last event.
  unsigned FailedPolls = 0;
  uint64_t PolledAt = 0;

  std::map<uint32_t, Progress> Requests;
  llvm::DenseMap<uint32_t, int64_t> Turns;
  llvm::DenseMap<const facts::Stmt *, int64_t> Occurrences;
};

} // namespace mpilint::ranks

#endif
