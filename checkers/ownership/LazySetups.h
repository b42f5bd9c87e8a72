// Code that a global or a field keeps from running at each call of its
// function, as in `if (!ready) { ready = 1; ... }`.

#ifndef MPILINT_OWNERSHIP_LAZYSETUPS_H
#define MPILINT_OWNERSHIP_LAZYSETUPS_H

#include "checkers/link/Outline.h"
#include "checkers/ownership/Gates.h"
#include "checkers/ownership/Repetition.h"

namespace mpilint::ownership {

/// The first blocks of such code under a global, which is also how C++ sets up
/// a function's static object. Other code may clear the flag.
llvm::BitVector blocksDoneOnce(const facts::Function &In);

/// Where both sides of one comparison tell, the later of these wins.
enum class LazySetup : uint8_t {
  Unknown,
  /// Code that repeats clears the flag, or the test is whether a remembered
  /// value has changed.
  Redone,
  /// It sets its flag, and no code that repeats is seen to write that.
  Kept,
};

class LazySetups {
public:
  LazySetups(const Database &Linked,
             const llvm::DenseMap<const facts::Function *, Repetition> &Runs)
      : Linked(Linked), Runs(Runs) {}

  /// What the tests that lead to the block say.
  LazySetup around(const facts::Function &In, const Outline &Shape,
                   facts::BlockId At);

private:
  struct Write {
    const facts::Function *In;
    facts::BlockId At;
    /// Unknown for a call that is given the address.
    facts::ExprId Value;
  };

  void findRepeatedWrites();
  LazySetup judge(const facts::Function &In, const Gate &Guard);

  const Database &Linked;
  const llvm::DenseMap<const facts::Function *, Repetition> &Runs;
  /// Found at the first question, which most programs never raise.
  std::optional<llvm::DenseMap<VariableKey, std::vector<Write>>> RepeatedWrites;
};

} // namespace mpilint::ownership

#endif
