// Ranks that differ at first and agree in the end, each beside ranks that do not.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define PLACE                  \
  int rank, size;              \
  MPI_Comm_rank(WORLD, &rank); \
  MPI_Comm_size(WORLD, &size)

void pads_its_passes(int n) {
  int most, i = 0;
  MPI_Allreduce(&n, &most, 1, MPI_INT, MPI_MAX, WORLD);
  for (; i < n; i++)
    MPI_Barrier(WORLD);
  for (; i < most; i++)
    MPI_Barrier(WORLD);
}
void pads_from_the_start(int n) {
  int most, i;
  MPI_Allreduce(&n, &most, 1, MPI_INT, MPI_MAX, WORLD);
  for (i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called more often by some ranks
    MPI_Barrier(WORLD);
  for (i = 0; i < most; i++)
    MPI_Barrier(WORLD);
}

void checks_agreement(int n) {
  int low, high;
  MPI_Allreduce(&n, &low, 1, MPI_INT, MPI_MIN, WORLD);
  MPI_Allreduce(&n, &high, 1, MPI_INT, MPI_MAX, WORLD);
  if (low != high)
    MPI_Abort(WORLD, 1);
  for (int i = 0; i < n; i++)
    MPI_Barrier(WORLD);
}
struct field { int parts; };
int agrees(const struct field *own) {
  int low = own->parts, high = own->parts, parts = own->parts;
  MPI_Allreduce(&parts, &low, 1, MPI_INT, MPI_MIN, WORLD);
  MPI_Allreduce(&parts, &high, 1, MPI_INT, MPI_MAX, WORLD);
  return low == high;
}
void relies_on_agreement(const struct field *own) {
  for (int i = 0; i < own->parts; i++)
    MPI_Barrier(WORLD);
}
void prints_the_spread(int n) {
  int low, high;
  MPI_Allreduce(&n, &low, 1, MPI_INT, MPI_MIN, WORLD);
  MPI_Allreduce(&n, &high, 1, MPI_INT, MPI_MAX, WORLD);
  if (high - low > 10)
    printf("from %d to %d\n", low, high);
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called more often by some ranks
    MPI_Barrier(WORLD);
}

void doubles_recursively(int n, int steps) {
  PLACE;
  int active = n > rank, other;
  for (int step = 0; step < steps; step++) {
    int peer = rank ^ (1 << step);
    MPI_Sendrecv(&active, 1, MPI_INT, peer, 1, &other, 1, MPI_INT, peer, 1, WORLD, IGNORE);
    if (other > active)
      active = other;
  }
  if (active)
    MPI_Barrier(WORLD);
}
void sums_over_all_ranks(int n) {
  PLACE;
  int own = n > rank, total = own, other;
  for (int k = 1; k < size; k++) {
    MPI_Sendrecv(&own, 1, MPI_INT, (rank + k) % size, 2, &other, 1, MPI_INT, (rank + size - k) % size, 2, WORLD, IGNORE);
    total += other;
  }
  if (total)
    MPI_Barrier(WORLD);
}
void sums_over_its_neighbours(int own, const int *peers, int count) {
  int total = own, other;
  for (int k = 0; k < count; k++) {
    MPI_Sendrecv(&own, 1, MPI_INT, peers[k], 3, &other, 1, MPI_INT, peers[k], 3, WORLD, IGNORE);
    total += other;
  }
  if (total)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(WORLD);
}
