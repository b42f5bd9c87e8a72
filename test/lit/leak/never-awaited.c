// A persistent request that is started must be completed, as well as freed.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct halo { MPI_Request in, out; double cells[2]; };

struct halo *halo_new(int peer) {
  struct halo *own = malloc(sizeof *own);
  MPI_Recv_init(own->cells, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &own->in);
  // CHECK: :[[@LINE+1]]:3: warning: request 'own->out' is started, but never completed
  MPI_Send_init(own->cells + 1, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &own->out);
  return own;
}

void halo_exchange(struct halo *own) {
  MPI_Start(&own->in);
  MPI_Start(&own->out);
  MPI_Wait(&own->in, MPI_STATUS_IGNORE);
}

void halo_delete(struct halo *own) {
  MPI_Request_free(&own->in);
  MPI_Request_free(&own->out);
  free(own);
}
