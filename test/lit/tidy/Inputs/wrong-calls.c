#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

void wrong_type(long *ids) {
  MPI_Bcast(ids, 1, MPI_INT, 0, WORLD); // buffer-type-mismatch
}

void wrong_count(int *data) {
  MPI_Bcast(data, -1, MPI_INT, 0, WORLD); // invalid-argument
}

void short_lived(int mine, MPI_Request *request) {
  MPI_Ibcast(&mine, 1, MPI_INT, 0, WORLD, request); // pending-buffer
}

void unlocked_twice(MPI_Win win) {
  MPI_Win_unlock_all(win);
  MPI_Win_unlock_all(win); // rma-epoch
}

void root_only(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  if (rank == 0)
    MPI_Barrier(comm); // collective-mismatch
}

void shift(MPI_Comm comm, int *out, int *in, int n) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  MPI_Send(out, n, MPI_INT, rank ^ 1, 1, comm); // buffering-hazard
  MPI_Recv(in, n, MPI_INT, rank ^ 1, 1, comm, IGNORE);
}

void uneven(int *out, int *in) {
  MPI_Allgather(out, 1, MPI_INT, in, 2, MPI_INT, WORLD); // message-mismatch
}

int main(int argc, char **argv) {
  int rank, in;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  if (rank < 2) {
    MPI_Recv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE); // deadlock
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, WORLD);
  }
  return MPI_Finalize();
}
