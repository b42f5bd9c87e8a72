// Which values can differ between ranks. It looks for evidence that one does:
// the rank, data that other ranks sent, or what a reduction takes in. A value
// with no evidence is not known to be the same.

#ifndef MPILINT_RANKS_DIVERGENCE_H
#define MPILINT_RANKS_DIVERGENCE_H

#include "checkers/ranks/Itinerary.h"

namespace mpilint::ranks {

struct Clue {
  enum Kind : uint8_t {
    Rank,
    /// A reduction or a gather takes it in.
    Contribution,
    Received,
    /// It is the field or global Home, or the function's parameter, which may
    /// differ or not.
    InHome,
    InParameter,
  };

  Kind Is = Rank;
  /// The call that shows it, and the ranks among which it differs.
  StmtIn Source;
  Scope Among;
  Symbol Home;
  int Parameter = -1;
  /// The constant that only some ranks store, if that is how it gets here.
  std::optional<report::Location> Chosen;

  bool isFinal() const { return Is <= Received; }
};

using Clues = llvm::SmallVector<Clue, 1>;

/// The evidence within one trace.
class Divergence {
public:
  explicit Divergence(Itinerary &Traced);

  Clues of(const Value &Any) {
    return Any.isConstant() ? Clues() : of(Any.Term).All;
  }
  /// Communication may have made it the same on all ranks.
  bool isShared(const Value &Any) { return of(Any.Term).Shared; }
  /// The clue that the call's results have, if they differ.
  std::optional<Clue> clueOfResults(const Waypoint &At);

  Itinerary &Traced;
  /// The fields and globals that reductions take in.
  std::vector<std::pair<Symbol, Clue>> Contributed;

private:
  struct Evidence {
    Clues All;
    bool Shared = false;

    void add(const Evidence &More);
  };

  void noteContributions(const Waypoint &At, const MpiCall &Call);
  void noteShare(const Waypoint &At, const Value &Input, const Clue &Found,
                 bool InPlace);
  void noteTable(const Value &Address, int64_t Width, const Clue &Found);
  void noteSplit(const Waypoint &At);
  Evidence of(TermId Id);
  Evidence compute(TermId Id);
  Evidence ofOperation(const Term &Own);
  Evidence ofChoice(TermId Id);
  Evidence ofOutput(const Term &Own);

  llvm::DenseMap<TermId, Evidence> Known;
  llvm::DenseMap<TermId, Clue> Given;
  /// The arrays that are summed, by their memory and field.
  llvm::DenseMap<std::pair<TermId, Symbol>, Clue> Tables;
  /// The new communicators that only some ranks get.
  llvm::DenseMap<TermId, Clues> Optional;
  unsigned Depth = 0;
};

/// The evidence for fields and globals, from all traces. One field stands for
/// all objects of its record.
class HomeEvidence {
public:
  explicit HomeEvidence(const KeptCommunicators &Kept) : Kept(Kept) {}

  void learn(Divergence &From);
  /// After the last trace.
  void conclude(const link::Database &Linked);

  /// A final clue that the value differs among the ranks of the communicator.
  std::optional<Clue> resolve(const Clue &Given, const Scope &On) const;

private:
  struct Entry {
    /// What traces saw stored there, and the statements on the way.
    std::vector<std::pair<Clues, Chain>> Stores;
    std::optional<Clue> Contribution;
    bool Shared = false;
    /// The communicator is also kept in these.
    llvm::SmallVector<Symbol, 1> Communicators;
    std::optional<Clue> Verdict;
  };

  const KeptCommunicators &Kept;
  llvm::MapVector<Symbol, Entry> Homes;
  llvm::DenseSet<Symbol> SharedRecords;
  /// The project gives MPI_COMM_SELF to its own functions.
  bool HasLoneObjects = false;
};

} // namespace mpilint::ranks

#endif
