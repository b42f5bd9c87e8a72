// A library's exchange is judged by itself, whatever else its caller sends.
// RUN: mpilint check %s -- %mpi_flags -DTAG=1 | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DTAG=2 | %findings %s
#include <mpi.h>

static void exchange(MPI_Comm comm, const int *peers, int count, int *out, int *in) {
  for (int i = 0; i < count; i++) {
    MPI_Request both[2];
    // CHECK: :[[@LINE+1]]:5: warning: receive with tag 2 is never matched
    MPI_Irecv(&in[i], 1, MPI_INT, peers[i], TAG, comm, &both[0]);
    // CHECK: :[[@LINE+1]]:5: warning: message with tag 1 is never received
    MPI_Isend(&out[i], 1, MPI_INT, peers[i], 1, comm, &both[1]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
  }
}

void solve(MPI_Comm comm, const int *peers, int count, int *out, int *in, const int *tags) {
  exchange(comm, peers, count, out, in);
  for (int i = 0; i < count; i++)
    MPI_Sendrecv_replace(out, 1, MPI_INT, peers[i], tags[i], peers[i], tags[i], comm, MPI_STATUS_IGNORE);
}
