// A pointer chooses one of two arrays, and each needs its own release.
// RUN: mpilint check %s -- %mpi_flags -DBOTH
// RUN: mpilint check %s -- %mpi_flags -DCHOSEN
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct factor { MPI_Datatype lower[4], upper[4]; };

void plan(struct factor *own, int is_upper) {
  MPI_Datatype *types = own->lower;
  if (is_upper)
    types = own->upper;
  for (int i = 0; i < 4; i++)
    // CHECK: :[[@LINE+1]]:5: warning: datatype 'upper' is never freed
    MPI_Type_contiguous(i + 1, MPI_INT, &types[i]);
}

// CHECK: :[[@LINE+1]]:6: note: 'factor_delete' does not release 'upper'
void factor_delete(struct factor *own) {
  for (int i = 0; i < 4; i++) {
    MPI_Type_free(&own->lower[i]);
#if defined(BOTH)
    MPI_Type_free(&own->upper[i]);
#elif defined(CHOSEN)
    MPI_Datatype *types = own->upper;
    MPI_Type_free(&types[i]);
#endif
  }
  free(own);
}
