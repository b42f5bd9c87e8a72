// Workers serve commands until they exit, and the root gives them later.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

int work(int command);

void give(int command) {
  MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (!command)
    MPI_Barrier(MPI_COMM_WORLD);
}

int root_returns(void) {
  int rank, command, error;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    return 0;
  for (;;) {
    MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!command) {
      MPI_Barrier(MPI_COMM_WORLD);
      MPI_Finalize();
      exit(0);
    }
    if ((error = work(command)))
      return error;
  }
}

void root_falls_through(void) {
  int rank, command = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    while (command) {
      MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
      work(command);
    }
    MPI_Finalize();
    exit(EXIT_SUCCESS);
  }
}

void only_aborts(int steps) {
  int rank, command;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    return;
  for (int i = 0; i < steps; i++) {
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Bcast' is called by only some ranks
    MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (work(command))
      exit(1);
  }
}
