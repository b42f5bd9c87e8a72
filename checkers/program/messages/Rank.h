// One rank of a simulation. It executes statements exactly while their values
// are known, and blurs each stretch that depends on a value that is not.

#ifndef MPILINT_PROGRAM_MESSAGES_RANK_H
#define MPILINT_PROGRAM_MESSAGES_RANK_H

#include "checkers/program/messages/Blur.h"
#include "checkers/program/messages/Simulation.h"

#include <functional>

namespace mpilint::program::messages {

class Rank {
public:
  Rank(Subject &Code, Stage &Shared, int Number);

  /// Runs until it must wait. False if it could not move.
  bool advance();
  bool hasEnded() const { return Ended; }
  /// Of ranks that all wait, the lowest gives up first.
  unsigned patience() const;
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
    std::optional<MpiCall> Opener;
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
  void blurCall(const facts::Stmt &Step);
  Visit &addBranch(Blur &Region);
  void leaveRegion(Blur &Region, const Visit &Start);
  void blurBranch(const Value &Condition);
  void blurRemainder();
  bool run(Blur &Region);
  void absorb(const Blur &Region);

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
  void callMpi(const MpiCall &Call);
  void wait(Reason Why, std::function<bool(bool GivesUp)> Until);
  void yield();
  llvm::SmallVector<Route, 1> routesOf(const Traffic &Plan);
  bool isExact(const MpiCall &Call);
  void doubtOpenCommunicators();
  Bytes pack(const MpiCall &Call, Operand Buffer, int64_t Length);
  void nameInputs(const MpiCall &Call, Operand Buffer);
  void post(Progress &Own);
  void transfer(const MpiCall &Call);
  void probe(const MpiCall &Call);
  void receiveClaimed(const MpiCall &Call);
  void giveStatus(const MpiCall &Call, const Operation *Message);
  void deliver(const Progress &Own, const MpiCall *WithStatus);
  void countOfStatus(const MpiCall &Call);

  // Requests, in RankRequests.cpp.
  Atom open(Progress Own);
  std::optional<std::vector<Progress *>> requestsOf(const MpiCall &Call);
  bool isComplete(const Progress &Own);
  Reason reasonToWait(const Progress &Own);
  bool failPoll(const MpiCall &Call);
  void retire(const MpiCall &Call, Progress &Own, size_t Index);
  void start(const MpiCall &Call);
  void cancel(const MpiCall &Call);
  void complete(const MpiCall &Call);

  // Collective calls, in RankCollectives.cpp.
  void meet(const MpiCall &Call);
  Meeting::Share shareOf(const MpiCall &Call, const Communicator &On);
  void collect(const MpiCall &Call, std::pair<uint32_t, int64_t> Turn);
  void reduce(const MpiCall &Call, std::pair<uint32_t, int64_t> Turn);
  Value derive(const MpiCall &Call, uint32_t Parent, const Meeting *All);

  Subject &Code;
  Stage &Shared;
  const int Number;
  Process Self;

  /// What runs after the stack is empty, last first.
  std::vector<const facts::Function *> Remaining;
  std::deque<Activation> Stack;
  Blur::Depths Active;
  bool Ended = false, Finalized = false, CalledUnseen = false;
  /// Its own share of the budget, and of the run's events.
  uint64_t Steps = 0, Events = 0;

  std::vector<CountedLoop> Counting;
  /// How many times each statement that runs now stands for.
  int64_t Weight = 1;
  bool SampledLoop = false;

  std::function<bool(bool)> Waiting;
  Reason Because = Reason::Courtesy;
  /// Polls that have failed since the run's last event.
  unsigned FailedPolls = 0;
  uint64_t PolledAt = 0;

  std::map<uint32_t, Progress> Requests;
  llvm::DenseMap<uint32_t, int64_t> Turns;
  llvm::DenseMap<const facts::Stmt *, int64_t> Occurrences;
};

} // namespace mpilint::program::messages

#endif
