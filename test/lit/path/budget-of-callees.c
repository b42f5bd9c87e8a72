// Each callee that a function enters adds to its budget, so a short function
// is followed to its end through long callees.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DCAREFUL | count 0
#include <mpi.h>

#define FIVE(code) code; code; code; code; code;
static void renew(MPI_Comm *comm) {
  FIVE(FIVE(MPI_Comm_free(comm); MPI_Comm_dup(MPI_COMM_WORLD, comm)))
}
static void stage(MPI_Comm *comm) { FIVE(renew(comm)) }

int run(int fails) {
  MPI_Comm comm;
  MPI_Datatype row;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  FIVE(stage(&comm); stage(&comm))
  MPI_Comm_free(&comm);
  // CHECK: budget-of-callees.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(2, MPI_INT, &row);
#ifndef CAREFUL
  if (fails)
    return 1;
#endif
  return MPI_Type_free(&row);
}
