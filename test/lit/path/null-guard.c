// A comparison with a constant does not put a handle out of sight, though Open
// MPI's handles are pointers.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#define GUARDED(name, test)                 \
  void name(int wanted) {                   \
    MPI_Datatype pair;                      \
    MPI_Type_contiguous(2, MPI_INT, &pair); \
    if (test)                               \
      MPI_Type_free(&pair);                 \
  }

GUARDED(always, pair != MPI_DATATYPE_NULL && MPI_INT != pair)
// CHECK: :[[@LINE+1]]:{{.*}} warning: datatype 'pair' is not freed on every path
GUARDED(after_null, pair != MPI_DATATYPE_NULL && wanted)
// CHECK: :[[@LINE+1]]:{{.*}} warning: datatype 'pair' is not freed on every path
GUARDED(after_predefined, !(MPI_INT == pair) && wanted)
