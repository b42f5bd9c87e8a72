// The sends and receives of one trace, with what is known of their envelopes.

#ifndef MPILINT_RANKS_EXCHANGES_H
#define MPILINT_RANKS_EXCHANGES_H

#include "checkers/ranks/Itinerary.h"

namespace mpilint::ranks {

/// What is known of a tag, in any trace.
struct TagSet {
  explicit TagSet(const Value &Tag);

  /// All that it may be. Empty unless those are numbers.
  llvm::SmallVector<int64_t, 1> Numbers;

  bool isKnown() const { return !Numbers.empty(); }
  bool mayOverlap(const TagSet &Other) const;
};

/// A tag as Base * Factor + Offset, which means something only in one trace.
/// Two formulas of one base are taken to differ, as they do for nearly any
/// base.
struct TagFormula {
  TermId Base = NoTerm;
  int64_t Factor = 1, Offset = 0;

  bool operator==(const TagFormula &) const = default;
};

struct Envelope {
  const Waypoint *At;
  Side Does;
  Scope On;
  Value Peer, Tag;
  TagSet Tags{Tag};
  TagFormula Formula;
  /// The field or global that its communicator was read from.
  Symbol Home;
  const model::Datatype *Type = nullptr;

  /// The call that chose its tag.
  StmtIn chooser(const Itinerary &Traced) const;
  bool mayMatch(const Envelope &Other) const;
  /// The communicator and the tag are the same, and not only possibly so.
  bool surelyMatches(const Envelope &Other) const;
  bool blocks() const {
    return !model::communicationOf(*At->Mpi).has(Operand::NewRequest);
  }
};

struct Exchanges {
  explicit Exchanges(Itinerary &Traced);

  /// Probes too, but none whose peer is MPI_PROC_NULL.
  std::vector<Envelope> All;
  /// A request may be cancelled.
  bool Cancels = false;

  auto counterpartsOf(const Envelope &One) const {
    return llvm::make_filter_range(All, [this, &One](const Envelope &Other) {
      return (One.Does == Side::Send) != (Other.Does == Side::Send) &&
             Other.Does != Side::Probe && One.mayMatch(Other) &&
             !Kept.areDistinct(One.Home, Other.Home);
    });
  }

private:
  const KeptCommunicators &Kept;
};

} // namespace mpilint::ranks

#endif
