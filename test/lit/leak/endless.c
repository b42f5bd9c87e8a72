// A program that cannot end well has no place for MPI_Finalize.
// RUN: mpilint check %s -- %mpi_flags -DLEAVE= | count 0
// RUN: mpilint check %s -- %mpi_flags '-DLEAVE=exit(-3)' | count 0
// RUN: mpilint check %s -- %mpi_flags '-DLEAVE=abort()' | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags '-DLEAVE=exit(0)' | %findings %s
// RUN: %exits 1 mpilint check %s -- %mpi_flags '-DLEAVE=return 0' | %findings %s
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  // CHECK: endless.c:[[@LINE+1]]:3: warning: 'MPI_Init' is called, but 'MPI_Finalize' is called nowhere
  MPI_Init(&argc, &argv);
  for (;;)
    if (rand() == 7)
      LEAVE;
  return MPI_Finalize();
}
