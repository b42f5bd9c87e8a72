// What each node of a function does to one leaked place's handle, and to its
// copies.

#ifndef MPILINT_REWRITER_PROOF_EVENTS_H
#define MPILINT_REWRITER_PROOF_EVENTS_H

#include "rewriter/proof/Certainty.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::rewriter {

/// In the order in which they happen within one node.
enum class Verb : uint8_t {
  Use,
  /// A use that only a live handle allows.
  Require,
  /// Of a request, or of a transfer on a window.
  Start,
  Complete,
  OpenEpoch,
  CloseEpoch,
  Release,
  /// The value may be kept, freed or replaced out of sight.
  Escape,
  /// Something that the free depends on ends.
  Expire,
  /// The memory that holds the owner may be given back.
  Discard,
  Declare,
  Write,
  Create,
  /// The holder To now has the handle too, in place of what it had.
  Copy,
  /// The holder To now depends on the handle.
  Bind,
  /// Escape, of a value that the same node has written.
  Leave,
  Expose,
};

struct Event {
  Verb Does = Verb::Use;
  /// Holder 0 is the leaked place's owner.
  unsigned Holder = 0;
  /// It is done to just that holder, whenever the node runs.
  bool Certain = true;
  /// It is done to the owner by name: a write whose old value can be saved
  /// first, or an escape that leaves the variable as it was.
  bool Direct = false;
  /// What is written, if it is a constant.
  const model::Constant *Named = nullptr;
  /// The holder of Copy and Bind, or the index among Sites of Create.
  unsigned To = 0;

  bool reads() const {
    return Does <= Verb::Escape || Does == Verb::Copy || Does == Verb::Expose;
  }
  bool replaces() const {
    return Certain && Does >= Verb::Declare && Does <= Verb::Create;
  }
};

struct Holder {
  enum Role : uint8_t {
    /// Holds the handle, or a pointer that is valid only while it lives.
    Copy,
    /// A request or window that MPI works on until it is ended.
    Operation,
    /// The inserted loop counts with it.
    Counter,
  };

  Place Where;
  Role Is = Copy;
  /// It points into the memory of the window that is the leaked place.
  bool InWindow = false;
  /// The nodes from which it is read before it is next written.
  llvm::BitVector Live;
};

struct Site {
  Creation Creates;
  bool Reported = false;
  /// The function looks at the call's status, so it may go on without a handle.
  bool Checked = false;
  /// Some configuration has a stand-in for the call.
  bool Stubbed = false;
};

struct Timeline {
  const Certainty &Builds;
  std::map<NodeId, llvm::SmallVector<Event, 2>> Events;
  std::vector<Holder> Holders;
  std::vector<Site> Sites;
  /// Where a field or element that starts with no value can be given one.
  std::optional<Gap> FirstMention;
  /// The gaps around the statements that mention a crowded leaked place. It
  /// counts as lost at the second, and paths are followed only between them.
  std::optional<std::pair<NodeId, NodeId>> Stretch;
  /// Why freeing it needs a judgement, if it does.
  std::string Judgement;
  /// Why the handle goes out of sight at a node, where there is more to say.
  std::map<NodeId, std::string> Doubts;

  llvm::ArrayRef<Event> at(NodeId Id) const {
    auto Found = Events.find(Id);
    if (Found == Events.end())
      return {};
    return Found->second;
  }
};

llvm::Expected<Timeline> timelineOf(const LeakedPlace &Handle,
                                    Groundwork &Common);

} // namespace mpilint::rewriter

#endif
