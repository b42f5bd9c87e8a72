// A local that is set once decides which branch can run.
// RUN: mpilint check %s -- %mpi_flags
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DCHOOSES | %findings %s
#include <mpi.h>

void decompose(int key) {
  bool in_order = true;
  int trace = 0;
#ifdef CHOOSES
  if (key)
    in_order = false;
#endif
  MPI_Comm renumbered, traced;
  if (in_order)
    MPI_Barrier(MPI_COMM_WORLD);
  else
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'renumbered' is never freed
    MPI_Comm_split(MPI_COMM_WORLD, 0, key, &renumbered);
  if (trace > 1)
    MPI_Comm_dup(MPI_COMM_WORLD, &traced);
}
