// What a function is sure to do first with the memory that it is given. Blocks
// do not show this, since they leave out real numbers.

#ifndef MPILINT_FACTS_BUFFERUSE_H
#define MPILINT_FACTS_BUFFERUSE_H

#include "checkers/facts/Symbol.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace mpilint::facts {

/// A number or an address, in terms of a function's start. It begins as the
/// parameter's value, the global's address or zero. The first offset is added
/// to that, and each further one to what is read from there: `&grid->u[1]` is
/// the offset of `u`, and then 8.
struct Route {
  int32_t Parameter = -1;
  Symbol Global;
  /// None if it is not known.
  llvm::SmallVector<int64_t, 2> Offsets;

  static Route to(int64_t Number) { return {.Offsets = {Number}}; }

  bool operator==(const Route &) const = default;
  explicit operator bool() const { return !Offsets.empty(); }
  std::optional<int64_t> number() const;
  Route plus(std::optional<int64_t> Offset) const;
  Route loaded() const;
  /// As a caller sees it, who passes those arguments.
  Route given(llvm::ArrayRef<Route> Arguments) const;
};

struct BufferUse {
  Route Start;
  /// As many as are surely used. Zero if even the first may not be.
  int64_t Bytes = 0;
  bool Written = false;
  /// It is a nonblocking operation, which goes on after the return.
  bool Lasts = false;
  /// The function may have completed its caller's operations before it.
  bool Late = false;
  /// For a one-sided access, whose Start need not be known. The target of a
  /// receive is its source.
  Route Window, Target;
  /// It happens only if these are positive, as the count of its loop must be.
  /// The route to a container's elements stands for their number.
  std::vector<Route> Needs;

  bool operator==(const BufferUse &) const = default;
};

/// A use, a call of one of the project's functions, or a completion.
struct OpeningStep {
  /// Of a call, only the needs count.
  BufferUse Use;
  Symbol Callee;
  std::vector<Route> Arguments;
  /// A call that may not happen tells only whether the opening goes on.
  bool Sure = true;
  bool Completes = false;

  bool operator==(const OpeningStep &) const = default;
};

/// The steps of a function, with only the first pass of each loop. It ends
/// where an epoch may end, or a pointer may come to lead elsewhere.
struct Opening {
  std::vector<OpeningStep> Steps;
  /// Nothing ends it before the return.
  bool Whole = false;
};

} // namespace mpilint::facts

#endif
