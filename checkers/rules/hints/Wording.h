// Turns what became of a hint into a finding.

#ifndef MPILINT_RULES_HINTS_WORDING_H
#define MPILINT_RULES_HINTS_WORDING_H

#include "checkers/link/Options.h"
#include "checkers/model/Hints.h"
#include "checkers/rules/hints/Hint.h"

namespace mpilint::rules {

class HintWording {
public:
  HintWording(const Database &Linked, const link::Options &Settings)
      : Linked(Linked), Settings(Settings) {}

  /// Whether the program or a library that the hint reaches reads its key.
  bool isRead(const Hint &Set) const;

  /// Whether the hint is given to a library, and is nothing like a listed key.
  bool isOwnKeyGivenAway(const Hint &Set) const;

  /// For a key that nothing reads, in any of the contexts that set it.
  report::Finding unreadKey(const Hint &Set,
                            const std::set<facts::Symbol> &KeysRead) const;
  std::optional<report::Finding> invalidValue(const Hint &Set) const;
  std::optional<report::Finding> invalidLength(const Hint &Set) const;

private:
  model::HintContext contextOf(const Hint &Set) const;
  std::optional<report::Note> missedConsumer(const Hint &Set) const;

  const Database &Linked;
  const link::Options &Settings;
};

/// The call that a finding about the key or the value stands at.
inline const facts::Position &placeOf(const Hint &Set, const HintPart &Part) {
  return Set.Chain[Part.SuppliedAt].Step->Where;
}

} // namespace mpilint::rules

#endif
