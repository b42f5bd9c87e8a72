// Locals that nothing frees, each beside its twin that does.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

void plain(void) {
  MPI_Datatype lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'lost' is never freed [mpilint-handle-leak]
  MPI_Type_contiguous(2, MPI_INT, &lost);
  MPI_Type_contiguous(2, lost, &freed);
  MPI_Type_free(&freed);
  // CHECK: :[[@LINE+1]]:1: note: 'lost' goes out of scope here
}

void through_a_copy(MPI_Comm comm) {
  MPI_Group lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: group 'lost' is never freed
  MPI_Comm_group(comm, &lost);
  MPI_Comm_group(comm, &freed);
  MPI_Group first = lost, second = freed, *pointer = &second;
  MPI_Group_free(pointer);
}

void on_the_heap(int n) {
  MPI_Request *lost = malloc(n * sizeof *lost), *done = malloc(n * sizeof *done);
  for (int i = 0; i < n; i++) {
    // CHECK: :[[@LINE+1]]:5: warning: request 'lost[i]' is never completed [
    MPI_Ibarrier(MPI_COMM_WORLD, &lost[i]);
    MPI_Ibarrier(MPI_COMM_WORLD, done + i);
  }
  MPI_Waitall(n, done, MPI_STATUSES_IGNORE);
  free(lost);
  free(done);
}

void persistent(int *data, int peer) {
  MPI_Request lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: request 'lost' is never freed
  MPI_Send_init(data, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &lost);
  MPI_Start(&lost);
  MPI_Wait(&lost, MPI_STATUS_IGNORE);
  MPI_Send_init(data, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &freed);
  MPI_Request_free(&freed);
}

void memory(void) {
  double *lost, *freed;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'lost' is never freed
  MPI_Alloc_mem(64, MPI_INFO_NULL, &lost);
  MPI_Alloc_mem(64, MPI_INFO_NULL, &freed);
  MPI_Free_mem(freed);
}

void on_the_way_to_abort(int broken) {
  if (broken) {
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Abort(copy, 1);
  }
}
