// The abstract interpreter behind trace(). Its parts are in TraceFlow.cpp,
// TraceMemory.cpp and TraceCalls.cpp.

#ifndef MPILINT_PROGRAM_INFO_TRACER_H
#define MPILINT_PROGRAM_INFO_TRACER_H

#include "checkers/program/info/Trace.h"

#include <deque>

namespace mpilint::program::info {

class Tracer {
public:
  Tracer(const Scope &Depth, Surroundings &Around, int64_t &Budget)
      : Depth(Depth), Around(Around), Budget(Budget) {}

  Trace run(const facts::Function &Root);

private:
  struct Frame {
    const facts::Function *Body = nullptr;
    /// The frames from the root down to this one, and the calls between them.
    std::vector<FrameId> Ancestry;
    std::vector<Site> Chain;
    RegionId FirstLocal = 0;
  };

  /// One run through a function's blocks.
  struct Activation;

  // Control flow.
  void runProgram(const Program &Whole);
  /// Runs a function from Now, and leaves Now at its return. Gives the result,
  /// or nothing if it never returns.
  std::optional<Bytes> runFunction(const facts::Function &Body, Site Call,
                                   llvm::ArrayRef<Bytes> Arguments);
  FrameId frameFor(const facts::Function &Body, Site Call);
  void runBlock(Activation &Run, unsigned Rank);
  void leaveBlock(Activation &Run, const facts::Block &Part,
                  std::optional<bool> Taken);
  bool setsKeys(const facts::Block &Part) const;
  /// These return whether the statement can complete.
  bool execute(const facts::Stmt &Step);
  bool call(const facts::Stmt &Call);

  // Memory.
  Values evaluate(facts::ExprId Id);
  Values evaluateOperator(const facts::Expr &Node);
  Bytes evaluateBytes(facts::ExprId Id, int64_t Size);
  Bytes load(const Values &Address, int64_t Size);
  Bytes loadGlobal(facts::Symbol Global, int64_t Offset, int64_t Size);
  void store(const Values &Address, int64_t Size, const Bytes &New);
  void overwrite(const Values &Address, bool WholeRecord);
  void allocate(const facts::Stmt &Step);
  /// Lets unknown code see all that the values lead to.
  void share(const Values &Roots, const Values &With);
  RegionId regionOf(facts::Symbol Global);
  /// The global that a region is, if the trace does not follow it.
  facts::Symbol unfollowedGlobal(RegionId Region) const;

  // Calls of the project's and the standard libraries' functions.
  Targets targetsOf(const facts::Stmt &Call);
  bool matters(const facts::Function &Callee) const;
  bool leadsToInfo(const facts::Stmt &Call);
  std::optional<Bytes> enter(const facts::Function &Callee,
                             const facts::Stmt &Call);
  bool isOnlyText(const Values &Address) const;
  Bytes stepOver(const facts::Stmt &Call, Atom Blame);
  Bytes callInert(const facts::Stmt &Call);

  // MPI's calls.
  void callMpi(const model::Call &Mpi, const facts::Stmt &Call);
  void useInfo(const model::Call &Mpi, const facts::Stmt &Call, unsigned Index);
  void createInfo(const facts::Stmt &Call, const Values &Address,
                  const Values &Original);
  void setKey(const facts::Stmt &Call, const Values &Infos, const Values &Keys,
              const Values &Texts);
  void removeKey(const Values &Infos, const Values &Keys,
                 const facts::Stmt *Hint::*Reason, const facts::Stmt &Call);
  void readKey(const Values &Infos, const Values &Keys);
  HintId hintFor(const facts::Stmt &Call, const Values &Key,
                 const Values &Text);
  /// How many calls down the innermost running function is that had a hand in
  /// spelling the string out.
  unsigned supplierOf(const Values &Strings) const;
  /// The strings that an argument may be, or why they are not known.
  Values stringsIn(const facts::Stmt &Call, std::optional<unsigned> Index);
  llvm::SmallVector<InfoObject *, 1> objectsOf(const Values &Infos);
  /// The object, if the values can be no other.
  InfoObject *soleObjectOf(const Values &Infos);

  const Frame &frame() const { return Frames[Current]; }
  const facts::Function &body() const { return *frame().Body; }
  /// The number of the info or allocation that a statement makes here.
  uint32_t idOf(const facts::Stmt &Step);

  const Scope &Depth;
  Surroundings &Around;
  int64_t &Budget;
  Trace Result;

  State Now;
  /// Where the process may have been told to exit.
  std::optional<State> Stopped;
  std::deque<Frame> Frames;
  FrameId Current = 0;
  uint32_t NextId = 0;

  std::map<std::tuple<FrameId, const facts::Stmt *, const facts::Function *>,
           FrameId>
      FrameIds;
  llvm::DenseMap<std::pair<FrameId, const facts::Stmt *>, uint32_t> StepIds;
  llvm::DenseMap<facts::Symbol, RegionId> GlobalRegions;
  llvm::DenseMap<RegionId, facts::Symbol> UnfollowedGlobals;
  llvm::DenseMap<uint32_t, llvm::SmallVector<HintId, 1>> HintsOfStep;
  /// The infos that each hint was set on, and those that anything used.
  llvm::DenseSet<std::pair<HintId, InfoId>> Placed;
  llvm::DenseSet<InfoId> Used;
};

} // namespace mpilint::program::info

#endif
