// No warning rests on a pass of a loop that never runs.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

struct options { int on[4]; };
static int is_on(const struct options *in, int which) { return in->on[which]; }
static int cell;

int always_leaves(int n) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < 100; i++) {
    MPI_Barrier(comm);
    if (i == 0)
      continue;
    if (i == 40) {
      MPI_Comm_free(&comm);
      return 1;
    }
  }
  return 0;
}

int may_leave(int n) {
  MPI_Comm comm;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < 100; i++) {
    MPI_Barrier(comm);
    if (n && i == 40) {
      MPI_Comm_free(&comm);
      return 1;
    }
  }
  return 0;
}

int ruled_out_by_first_pass(const struct options *in) {
  for (int i = 0; i < 15; i++) {
    MPI_Request request;
    if (is_on(in, 3))
      MPI_Irecv(&cell, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    if (i == 1)
      return 1;
    if (is_on(in, 3))
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (is_on(in, 3))
      return 1;
  }
  return 0;
}
