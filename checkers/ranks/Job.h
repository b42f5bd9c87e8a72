// One program as a job of many ranks, and the names that its analyses give to
// its sends and receives.

#ifndef MPILINT_RANKS_JOB_H
#define MPILINT_RANKS_JOB_H

#include "checkers/engine/MpiCall.h"

namespace mpilint::ranks {

using namespace engine;

using EndpointId = uint32_t;

/// One side of a point-to-point call, as reached along one path.
struct Endpoint {
  PathId Path;
  const facts::Stmt *Call;
  const model::Communication *Meaning;
  Side Does;
};

/// The envelopes that an endpoint may use.
struct Traffic {
  EndpointId From = 0;
  Value Communicator, Peer, Tag;
};

/// The branch or call that a run could not follow exactly.
struct Cause {
  const facts::Function *In = nullptr;
  const facts::Block *Branch = nullptr;
  const facts::Stmt *Call = nullptr;
};

/// Offsets that differ between MPI libraries.
struct Layout {
  /// Within a status. The length is kept in bytes that the program never names.
  std::optional<int64_t> Source, Tag;
  int64_t Length = 0;
};

class Job : public Context {
public:
  Job(Project &All, const link::Program &Whole);

  const link::Program &Whole;
  std::vector<const facts::Function *> Startup, Shutdown;
  /// The first thing that kept a run from knowing each endpoint's messages.
  llvm::DenseMap<EndpointId, Cause> Doubted;
  /// The first test of the number of arguments, of which runs try only one.
  std::optional<Cause> ArgumentTest;
  /// Where a run could not go on.
  const facts::Function *LostIn = nullptr;

  /// Unseen code may call its exported functions.
  bool isOpen() const { return !Whole.Main || !Whole.Complete; }
  /// Some communicator may lead to another program.
  bool connects() const { return Connects; }
  /// It has a send or a receive.
  bool transfers() const { return Transfers; }
  /// It asks which of several executables of one job it is.
  bool hasPartners() const { return HasPartners; }
  /// Some peer may be MPI_PROC_NULL.
  bool namesNoProcess() const { return NamesNoProcess; }
  /// Some communicator has a handler that lets a failed call return.
  bool survivesErrors() const { return SurvivesErrors; }
  /// The sends and receives that were seen to fail, and so to post nothing.
  llvm::DenseSet<EndpointId> Failing;
  const Layout &layout() const { return Sizes; }
  /// A communicator field of a record that only one source file knows. In an
  /// open program, one cell stands for it in all objects.
  bool isPrivateField(Symbol Field) const { return Private.contains(Field); }

  /// The reachable functions, in source order.
  std::vector<const facts::Function *> functions() const;

  EndpointId endpointOf(const Endpoint &Which);
  const Endpoint &endpoint(EndpointId Id) const { return Endpoints[Id]; }

  /// The same arguments give the same input in every run.
  InputId inputOf(const void *Place, int64_t Occurrence = 0, int64_t Part = 0);

private:
  void inspect(const facts::Function &Code);
  void inspectCall(const facts::Function &Code, const facts::Stmt &Call,
                   const model::Call &Model);

  bool Connects = false, HasPartners = false, Transfers = false,
       NamesNoProcess = false, SurvivesErrors = false;
  Layout Sizes;
  llvm::DenseSet<int64_t> NamedInStatus;
  llvm::DenseSet<Symbol> CommunicatorFields, Private;

  std::deque<Endpoint> Endpoints;
  llvm::DenseMap<std::tuple<PathId, const void *, const void *, unsigned>,
                 EndpointId>
      SiteIds;
  llvm::DenseMap<std::tuple<const void *, int64_t, int64_t>, InputId> Inputs;
};

} // namespace mpilint::ranks

#endif
