// A table of handles that is filled on first use leaks once.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

static MPI_Datatype cached[3], renewed[3];
static int ready;

static void step(void) {
  if (!ready++)
    for (int kind = 0; kind < 3; kind++)
      // CHECK: :[[@LINE+1]]:7: warning: datatype 'cached[kind]' is never freed [mpilint-handle-leak]
      MPI_Type_contiguous(kind + 1, MPI_INT, &cached[kind]);
  for (int kind = 0; kind < 3; kind++)
    // CHECK: :[[@LINE+1]]:5: warning: datatype 'renewed[kind]' is never freed; the leak repeats
    MPI_Type_contiguous(kind + 1, MPI_INT, &renewed[kind]);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  while (argc--)
    step();
  return MPI_Finalize();
}
