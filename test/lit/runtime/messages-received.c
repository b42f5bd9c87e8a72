// Every way to receive a message, on every kind of communicator.
// RUN: %mpicc -g %s -o %t
// RUN: %mpiexec -n 2 mpilint run %t 2>&1 | %findings %s
// CHECK: statuses agree
// CHECK: mpilint: no findings on ranks 0-1
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

enum { MANY = 700 };
static int out, in[MANY];

static void completeEachWay(MPI_Comm comm, int peer, int source, int tag) {
  for (int way = 0; way < 8; way++) {
    MPI_Request r[3] = {MPI_REQUEST_NULL};
    MPI_Status statuses[3];
    int flag, index, count, indices[3];
    MPI_Irecv(in, 1, MPI_INT, source, tag, comm, &r[2]);
    MPI_Isend(&out, 1, MPI_INT, peer, 5, comm, &r[1]);
    while (r[1] != MPI_REQUEST_NULL || r[2] != MPI_REQUEST_NULL) {
      MPI_Request *next = r[1] != MPI_REQUEST_NULL ? &r[1] : &r[2];
      switch (way) {
      case 0: MPI_Wait(next, MPI_STATUS_IGNORE); break;
      case 1: MPI_Test(next, &flag, MPI_STATUS_IGNORE); break;
      case 2: MPI_Waitany(3, r, &index, MPI_STATUS_IGNORE); break;
      case 3: MPI_Testany(3, r, &index, &flag, MPI_STATUS_IGNORE); break;
      case 4: MPI_Waitsome(3, r, &count, indices, MPI_STATUSES_IGNORE); break;
      case 5: MPI_Testsome(3, r, &count, indices, statuses); break;
      case 6: MPI_Testall(3, r, &flag, MPI_STATUSES_IGNORE); break;
      case 7:
        MPI_Waitall(3, r, statuses);
        assert(statuses[2].MPI_SOURCE == peer && statuses[2].MPI_TAG == 5);
      }
    }
  }
}

static void exchange(MPI_Comm comm, int peer, int source, int tag) {
  completeEachWay(comm, peer, source, tag);
  MPI_Sendrecv(&out, 1, MPI_INT, peer, 5, in, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 1, MPI_INT, peer, 5, source, tag, comm, MPI_STATUS_IGNORE);

  MPI_Request r[2];
  MPI_Send_init(&out, 1, MPI_INT, peer, 5, comm, &r[0]);
  MPI_Recv_init(in, 1, MPI_INT, source, tag, comm, &r[1]);
  for (int i = 0; i < 2; i++) {
    MPI_Startall(2, r);
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&r[0]);
  MPI_Request_free(&r[1]);

  MPI_Message message;
  MPI_Send(&out, 1, MPI_INT, peer, 5, comm);
  MPI_Mprobe(source, tag, comm, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Isend(&out, 1, MPI_INT, peer, 5, comm, &r[0]);
  MPI_Request_free(&r[0]);
  for (int found = 0; !found;)
    MPI_Improbe(source, tag, comm, &found, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in, 1, MPI_INT, &message, &r[1]);
  MPI_Wait(&r[1], MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4 && defined(MPICH)
  MPI_Send_c(&out, 1, MPI_INT, peer, 5, comm);
  MPI_Recv_c(in, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
#endif
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm comms[6] = {MPI_COMM_WORLD};
  MPI_Request many[2 * MANY];
  MPI_Group group;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[1]);
  MPI_Comm_idup(comms[1], &comms[2], &many[0]);
  MPI_Wait(&many[0], MPI_STATUS_IGNORE);
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[3]);
  MPI_Group_free(&group);
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &comms[4]);
  MPI_Intercomm_merge(comms[4], rank, &comms[5]);
  int peers[] = {1 - rank, rank, rank, 1 - rank, 0, 1 - rank};
  for (int i = 0; i < 6; i++) {
    exchange(comms[i], peers[i], peers[i], 5);
    exchange(comms[i], peers[i], MPI_ANY_SOURCE, MPI_ANY_TAG);
  }

  // More requests than the shim has slots, completed after their communicator
  // is freed.
  for (int i = 0; i < MANY; i++) {
    MPI_Irecv(&in[i], 1, MPI_INT, MPI_ANY_SOURCE, i, comms[1], &many[i]);
    MPI_Isend(&out, 1, MPI_INT, rank, i, comms[1], &many[MANY + i]);
  }
  for (int i = 1; i < 6; i++)
    MPI_Comm_free(&comms[i]);
  MPI_Waitall(2 * MANY, many, MPI_STATUSES_IGNORE);

  MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);

  // A truncated message is received; a refused one is not sent.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  assert(MPI_Send(&out, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  MPI_Send(in, 2, MPI_INT, 1 - rank, 6, MPI_COMM_WORLD);
  MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  // Nobody sees the status of a freed receive. The one that stays open must not
  // take a message of the shim's.
  for (int i = 0; i < 2; i++) {
    MPI_Irecv(&in[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &many[0]);
    MPI_Request_free(&many[0]);
  }
  MPI_Ssend(&out, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD);
  if (rank == 0)
    fputs("statuses agree\n", stderr);
  MPI_Finalize();
}
