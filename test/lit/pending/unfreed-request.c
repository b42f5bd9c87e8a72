// A persistent request that is never freed does not hide a race on its buffer.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

int main(void) {
  int in = 0, out = 0;
  MPI_Request request;
  MPI_Init(0, 0);
  // CHECK-DAG: :[[@LINE+2]]:3: warning: request 'request' is never freed
  // CHECK-DAG: :[[@LINE+1]]:3: warning: buffer 'in' is written before its operation completes
  MPI_Recv_init(&in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Start(&request);
  in = 1;
  MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
