// Puts a leak and its evidence into words.

#ifndef MPILINT_OWNERSHIP_LEAKWORDING_H
#define MPILINT_OWNERSHIP_LEAKWORDING_H

#include "checkers/ownership/Fate.h"
#include "checkers/report/Finding.h"

namespace mpilint::ownership {

report::Finding describeLeak(Flows &All, const facts::Function &In,
                             const Event &Creation, const Fate &Lost,
                             bool Repeats);

} // namespace mpilint::ownership

#endif
