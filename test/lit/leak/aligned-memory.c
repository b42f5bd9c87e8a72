// Aligned memory is as new as that from malloc.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, 64, bytes))
    abort();
  return memory;
}

void announce(const int *value, int peers, MPI_Comm comm) {
  MPI_Request *requests = allocate(peers * sizeof *requests);
  for (int peer = 0; peer < peers; peer++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'requests[peer]' is never completed
    MPI_Isend(value, 1, MPI_INT, peer, 0, comm, &requests[peer]);
  free(requests);
}

void listen(int *values, int peers, MPI_Comm comm) {
  MPI_Request *requests = allocate(peers * sizeof *requests);
  for (int peer = 0; peer < peers; peer++)
    MPI_Irecv(values + peer, 1, MPI_INT, peer, 0, comm, &requests[peer]);
  MPI_Waitall(peers, requests, MPI_STATUSES_IGNORE);
  free(requests);
}

// This allocator keeps malloc's own pointer just before the block.
static void *allocate_by_hand(size_t bytes) {
  char *raw = malloc(bytes + 80), *block = raw + 80 - (size_t)raw % 64;
  ((char **)block)[-1] = raw;
  ((size_t *)block)[-2] = bytes;
  return block;
}

static void free_by_hand(void *block) {
  char *raw = ((char **)block)[-1];
  free(raw);
}

void exchange(int *values, int peers, MPI_Comm comm) {
  MPI_Request *sends = allocate_by_hand(peers * sizeof *sends);
  MPI_Request *receives = allocate_by_hand(peers * sizeof *receives);
  for (int peer = 0; peer < peers; peer++) {
    MPI_Irecv(values + 1 + peer, 1, MPI_INT, peer, 1, comm, &receives[peer]);
    // CHECK: :[[@LINE+1]]:5: warning: request 'sends[peer]' is never completed
    MPI_Isend(values, 1, MPI_INT, peer, 1, comm, &sends[peer]);
  }
  MPI_Waitall(peers, receives, MPI_STATUSES_IGNORE);
  free_by_hand(receives);
  free_by_hand(sends);
}

void describe(int empty) {
  MPI_Datatype *types;
  if (posix_memalign((void **)&types, 64, 2 * sizeof *types))
    return;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'types[0]' is not freed
  MPI_Type_contiguous(2, MPI_INT, &types[0]);
  if (!empty)
    MPI_Type_free(&types[0]);
  free(types);
}
