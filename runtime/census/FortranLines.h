// gfortran gives some calls through an interface block, such as those of
// `use mpi` whose arguments are all variables, the first line of their
// procedure. The lines around such a call are right, so the source can tell.

#ifndef MPILINT_RUNTIME_CENSUS_FORTRANLINES_H
#define MPILINT_RUNTIME_CENSUS_FORTRANLINES_H

#include <istream>
#include <optional>
#include <string_view>

namespace mpilint::runtime {

struct UnplacedCall {
  std::string_view Callee;
  /// The lines of the code before and after it.
  unsigned After = 0;
  unsigned Before = 0;
  /// How many calls of the same procedure precede and follow it in between.
  unsigned Earlier = 0;
  unsigned Later = 0;
};

/// Nothing unless the source has exactly the calls that the code has.
std::optional<unsigned> findCallLine(std::istream &Source,
                                     const UnplacedCall &Call);

/// Counts the repeats of the x86-64 call that ends at Return in Code.
void countRepeats(std::string_view Code, size_t Return, UnplacedCall &Call);

} // namespace mpilint::runtime

#endif
