// A request is started ahead of a loop that picks its row from a table of pointers.
// RUN: mpilint check %s -- %mpi_flags
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DLEAVES | %findings %s
#include <mpi.h>
#include <stdlib.h>

void factor(int panels, int depth, double *panel, int owner, MPI_Request **ahead) {
  int k, slot;
  // CHECK: :[[@LINE+1]]:3: warning: request 'ahead[0][0]' is not completed before the memory
  MPI_Irecv(panel, 8, MPI_DOUBLE, owner, 0, MPI_COMM_WORLD, &ahead[0][0]);
#ifdef LEAVES
  if (depth > 2)
    return free(ahead[0]);
#endif
  for (k = 0; k < panels; k++) {
    slot = k % depth;
    MPI_Wait(&ahead[slot][0], MPI_STATUS_IGNORE);
    if (k + 1 < panels)
      MPI_Irecv(panel, 8, MPI_DOUBLE, owner, 0, MPI_COMM_WORLD, &ahead[(k + 1) % depth][0]);
  }
  for (k = 0; k < depth; k++)
    free(ahead[k]);
}
