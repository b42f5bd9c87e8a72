// A static variable still has its first value when main begins.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DFLAG_FIRST | %findings %s
#include <mpi.h>

#ifdef FLAG_FIRST
static int generation = 1;
#else
static int generation;
#endif

static void regroup(MPI_Comm *work) {
  MPI_Comm old = *work;
  MPI_Comm_dup(old, work);
  if (generation++ > 0)
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'old' is freed while it is the predefined
    MPI_Comm_free(&old);
}

int main(int argc, char **argv) {
  MPI_Comm work = MPI_COMM_WORLD;
  MPI_Init(&argc, &argv);
  regroup(&work);
  MPI_Comm_free(&work);
  return MPI_Finalize();
}
