// What the whole program does with the fields and globals that leak. The unit
// that has the teardown seldom has the creation, so every unit adds its part.

#ifndef MPILINT_REWRITER_SURVEY_H
#define MPILINT_REWRITER_SURVEY_H

#include "checkers/facts/Symbol.h"
#include "checkers/model/Calls.h"
#include "checkers/report/Finding.h"

#include "llvm/ADT/SetVector.h"

#include <map>
#include <set>

namespace mpilint::rewriter {

class UnitView;

/// One statement that gives the field or global a new handle. In its texts,
/// '@' stands for the way to the object: "halo->".
struct Making {
  facts::Symbol Function;
  /// Every object goes through the function: it is a constructor, or allocates.
  bool Builds = false;
  bool Conditional = false;
  /// What still tells, at the teardown, whether it ran. May be empty.
  std::string Condition;
  /// Of an array: one constant index, or the number of elements filled.
  std::string Index, Count;
  bool IsElement = false;
  /// Of the others that the function creates: those that come before it, and
  /// those that are in the same block.
  std::set<facts::Symbol> Earlier, Together;
};

struct OwnerNotes {
  /// By their places, since many units see a header's.
  std::map<report::Location, Making> Makings;
  const model::Call *Creates = nullptr;
  llvm::SmallSetVector<const model::Constant *, 2> Constants;
  /// The functions that give it a constant and do not free it. The empty symbol
  /// stands for a constructor or an initialiser.
  std::set<facts::Symbol> Initializers;
  bool MayBeNull = false, MayBePredefined = false, Persistent = false;
  /// It may hold a handle that belongs to someone else.
  bool Borrows = false;
  /// Its value is kept elsewhere too.
  bool Shared = false;
  bool Released = false;
  /// Objects that have the field are copied, or die after MPI is finalized.
  bool ObjectsCopied = false, ObjectsOutliveMpi = false;
};

struct Survey {
  /// A call, or a mention of an owner, in the order of the source.
  struct Act {
    enum Kind : uint8_t { Calls, Uses, Writes };

    Kind Does;
    facts::Symbol Of;
  };

  /// Has an entry for each owner of interest before the first unit is added.
  std::map<facts::Symbol, OwnerNotes> Owners;
  std::map<facts::Symbol, std::vector<Act>> Bodies;
  std::set<facts::Symbol> CalledInBranch;
  bool SeesMain = false;

  void add(UnitView &Unit);
  /// Whether only that function names the global, and never reads what an
  /// earlier call left in it.
  bool actsAsLocal(facts::Symbol Global, facts::Symbol Function) const;
  /// Whether the program uses the global again after a call of Teardown.
  bool isUsedAfter(facts::Symbol Global, facts::Symbol Teardown) const;
};

} // namespace mpilint::rewriter

#endif
