// RUN: %mpicc -g %s -o %t
// RUN: %mpiexec -n 3 mpilint run %t 2>&1 | %findings %s
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
static int data[4];

static void take(int source, int tag, MPI_Comm comm) {
  MPI_Recv(data, 4, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(WORLD, &rank);
  MPI_Request request;

  // Of equal envelopes, the last is the one left over.
  if (rank == 0) {
    MPI_Send(data, 1, MPI_INT, 1, 1, WORLD);
    for (int i = 0; i < 9; i++)
      MPI_Send(data, 2, MPI_INT, 1, 1, WORLD);
    // CHECK: lost.c:[[@LINE-1]]:7: warning: message of 8 bytes from rank 0 to rank 1 with tag 1 on MPI_COMM_WORLD is never received (3 times, rank 0) [mpilint-unmatched-send]
  }
  for (int i = 0; rank == 1 && i < 7; i++)
    take(MPI_ANY_SOURCE, 1, WORLD);

  // A cancelled receive takes nothing.
  if (rank == 2) {
    MPI_Irecv(data, 1, MPI_INT, 0, 2, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
  }
  MPI_Barrier(WORLD);
  if (rank < 2)
    MPI_Send(data, 1, MPI_INT, 2, 2, WORLD);
  // CHECK: lost.c:[[@LINE-1]]:5: warning: message of 4 bytes from rank 0 to rank 2 with tag 2 on MPI_COMM_WORLD is never received (one of 2 from here, ranks 0-1)
  // CHECK: note: also: message of 4 bytes from rank 1 to rank 2 with tag 2

  // A probe is no receive.
  if (rank == 0) {
    MPI_Send_init(data, 3, MPI_INT, 1, 3, WORLD, &request);
    MPI_Start(&request);
    // CHECK: lost.c:[[@LINE-1]]:5: warning: message of 12 bytes from rank 0 to rank 1 with tag 3
    // CHECK: lost.c:[[@LINE-3]]:5: note: the persistent request is created here
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }
  if (rank == 1)
    MPI_Probe(0, 3, WORLD, MPI_STATUS_IGNORE);

  // On communicators that are freed: ranks in another order, and one message
  // lost among more tags than are counted singly.
  MPI_Comm stream, reversed;
  MPI_Comm_dup(WORLD, &stream);
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  if (rank == 2) {
    MPI_Send(data, 1, MPI_INT, 2, 4, reversed);
    // CHECK: lost.c:[[@LINE-1]]:5: warning: message of 4 bytes from rank 2 to rank 0 with tag 4 on communicator 'reversed' is never received
    // CHECK: lost.c:[[@LINE-5]]:3: note: the communicator is created here
  }
  for (int tag = 0; rank == 1 && tag < 12000; tag++) {
    MPI_Send(data, 1, MPI_INT, 1, tag, stream);
    // CHECK: lost.c:[[@LINE-1]]:5: warning: message of 4 bytes from rank 1 to rank 1 with tag 10007 on an unnamed communicator is never received (rank 1)
    if (tag != 10007)
      take(1, tag, stream);
  }
  MPI_Barrier(WORLD);
  MPI_Comm_free(&stream);
  MPI_Comm_free(&reversed);
  MPI_Finalize();
  // CHECK: mpilint: 5 findings on ranks 0-2
}
