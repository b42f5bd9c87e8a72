// What the shim does as MPI starts and ends.

#ifndef MPILINT_RUNTIME_SHIM_LIFECYCLE_H
#define MPILINT_RUNTIME_SHIM_LIFECYCLE_H

#include "runtime/shim/Call.h"

namespace mpilint::runtime {

void initializing();
void initialized();
/// The census itself runs in a callback, which MPICH delays until the last
/// session has ended.
void finalizing();
void openingSession();
void aborting();
/// MPI_Pcontrol.
void controlled(Call &Now, int Level);

} // namespace mpilint::runtime

#endif
