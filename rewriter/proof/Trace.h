// Every state that a leaked place can be in at every node. Paths stay apart
// while their states differ, and otherwise merge, keeping the conditions they
// share.

#ifndef MPILINT_REWRITER_PROOF_TRACE_H
#define MPILINT_REWRITER_PROOF_TRACE_H

#include "rewriter/proof/Events.h"

namespace mpilint::rewriter {

enum class Holds : uint8_t {
  /// Anything at all, which must not be freed.
  Foreign,
  /// Nothing yet, so an initialiser would decide.
  Unset,
  Constant,
  Owned,
};

/// What stands against calling MPI for the handle, from least to most.
enum class Ended : uint8_t { No, ByUnknownCode, Maybe, Expired, Finalized };

enum class CreationResult : uint8_t {
  Sure,
  /// Its creating call failed, or gave none.
  Failure,
  /// Owned, although the factory's result looks like an error code.
  Doubtful,
};

struct State {
  Holds Is = Holds::Foreign;
  CreationResult Created = CreationResult::Sure;
  /// Its address is out of sight, so it is Foreign whatever is written to it.
  bool Exposed = false;
  /// The path is not one that `check` follows: an MPI call failed on it, or it
  /// belongs to another configuration.
  bool Aside = false;
  /// The Constant, or the only predefined handle that an Owned one may be.
  const model::Constant *Named = nullptr;

  // The rest describe an Owned handle.
  Ended Mpi = Ended::No;
  bool MayBeNull = false;
  bool MayBePredefined = false;
  bool Started = false;
  /// Since the ranks last met, one may have left, or be waiting for another.
  bool Parted = false;
  uint8_t Epochs = 0;
  unsigned Site = 0;
  /// A bit for each holder that has it, and for each operation that needs it.
  uint32_t Copies = 0, Operations = 0;

  auto operator<=>(const State &) const = default;
  bool owned() const { return Is == Holds::Owned; }
};

using VisitId = unsigned;

/// A state on the way into a node.
struct Visit {
  NodeId At = 0;
  State Now;
  Knowledge Known;
  /// The steps along which the same handle stays Owned.
  llvm::SmallVector<VisitId, 2> Next, Previous;
  /// The last reference to a reported handle is lost here.
  bool Loses = false;
  /// The owner is read, here or later, before it is next written.
  bool Live = false;
};

class Trace {
public:
  /// The handle is freed on the way into each node of Frees, if it is Owned.
  Trace(const LeakedPlace &Handle, const Timeline &Line, const FlowGraph &Flow,
        Conditions &Known, std::set<NodeId> Frees = {});

  /// False if there were too many states to follow.
  bool complete() const { return Complete; }
  /// A node at which a reported handle goes out of sight, with a doubt.
  std::optional<NodeId> doubt() const { return Doubt; }
  llvm::ArrayRef<Visit> visits() const { return Visits; }
  const Visit &operator[](VisitId Id) const { return Visits[Id]; }
  llvm::ArrayRef<VisitId> visitsAt(NodeId Id) const;
  /// Whether another variable that has the handle is yet to be read.
  bool hasLiveCopy(const State &Now, NodeId At) const;

private:
  struct Path {
    State Now;
    Knowledge Known;
    /// It owns the handle that it came in with.
    bool Continues = false;
  };
  using Paths = llvm::SmallVector<Path, 2>;

  void step(VisitId Id);
  void run(VisitId Id, Path First);
  void bypass(VisitId Id, Path Along);
  void lose(VisitId Id, const State &Now);
  void apply(const Event &One, Path In, VisitId Id, Paths &Out);
  void applyToCopy(const Event &One, Path &In) const;
  void create(const Event &One, const Path &In, Paths &Out);
  void applyToEither(const Event &One, State &Now) const;
  bool gathersRanks(const Node &At, NodeId Id) const;
  void noteCall(const Node &At, NodeId Id, State &Now) const;
  Ended endedBy(Risk Found) const;
  bool refine(const Edge &Step, State &Now) const;
  void follow(VisitId From, const Edge &Step, Path Along);
  void markLive();

  const LeakedPlace &Handle;
  const Timeline &Line;
  const FlowGraph &Flow;
  Conditions &Terms;
  const std::set<NodeId> Frees;
  const clang::Stmt &Scope;
  const model::Constant *Null;

  std::vector<Visit> Visits;
  llvm::DenseMap<NodeId, llvm::SmallVector<VisitId, 2>> ByNode;
  llvm::SetVector<VisitId> Pending;
  bool Complete = true;
  std::optional<NodeId> Doubt;
};

/// What a call that may give a predefined handle of the kind can give, of what
/// must not be freed. None if that is too many to name.
std::optional<std::vector<const model::Constant *>>
predefinedResults(model::HandleKind Kind,
                  const model::Constant *Only = nullptr);

} // namespace mpilint::rewriter

#endif
