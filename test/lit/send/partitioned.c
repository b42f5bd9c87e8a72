// Partitioned calls match only each other. Open MPI 4 does not have them.
// REQUIRES: mpich
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DBOTH | count 0
#include "Inputs/short.h"

PROGRAM {
  MPI_Request request;
  if (rank == 0) {
    // CHECK: :[[@LINE+2]]:{{.*}} warning: message with tag 1 is never received
    // CHECK: note: the nearest receive is not partitioned
    MPI_Psend_init(&value, 1, 1, MPI_INT, 1, 1, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Pready(0, request);
  } else if (rank == 1) {
#ifdef BOTH
    MPI_Precv_init(&value, 1, 1, MPI_INT, 0, 1, WORLD, MPI_INFO_NULL, &request);
#else
    // CHECK: :[[@LINE+1]]:{{.*}} warning: receive with tag 1 is never matched
    MPI_Recv_init(&value, 1, MPI_INT, 0, 1, WORLD, &request);
#endif
    MPI_Start(&request);
  } else {
    return;
  }
  WAIT(request);
  MPI_Request_free(&request);
}
