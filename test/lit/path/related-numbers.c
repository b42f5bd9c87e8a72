// A path is dropped if no numbers make all its assumptions true.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOFF=1 | %findings %s
#include <mpi.h>

#ifndef OFF
#define OFF 0
#endif

#define ASK_WORLD()                                                            \
  int rank, size;                                                              \
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);                                        \
  MPI_Comm_size(MPI_COMM_WORLD, &size)

void flag_for_the_last_rank(int steps, double *in, const double *out) {
  ASK_WORLD();
  const int last = rank == size - 1;
  MPI_Request sent;
  for (int t = 0; t < steps; t++) {
    if (rank > 0)
      MPI_Recv(in, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (t > 0 && !last)
      MPI_Wait(&sent, MPI_STATUS_IGNORE);
    if (rank + 1 < size)
      // CHECK: :[[@LINE+1]]:7: warning: request 'sent'
      MPI_Isend(out, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, &sent);
  }
  if (steps <= 0 || rank == size - 1 - OFF)
    return;
  MPI_Wait(&sent, MPI_STATUS_IGNORE);
}

void parity_in_two_spellings(void) {
  ASK_WORLD();
  MPI_Info hints;
  if (rank % 2 == OFF)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (rank & 1)
    return;
  MPI_Info_free(&hints);
}

void share_of_the_rows(int rows) {
  ASK_WORLD();
  MPI_Info hints;
  if (rows / size + (rank < rows % size) > 0)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (rank + OFF >= rows)
    return;
  MPI_Info_free(&hints);
}

void only_large_numbers_leak(int bytes) {
  MPI_Info hints;
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  if (OFF && bytes / 4096 == 77)
    return;
  MPI_Info_free(&hints);
}

void counts_are_not_negative(int count) {
  MPI_Info hints;
  if (count)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (OFF && count < 0)
    return;
  if (count > 0)
    MPI_Info_free(&hints);
}

void one_level_of_a_tree(const double *sum) {
  ASK_WORLD();
  MPI_Request sent = MPI_REQUEST_NULL;
  for (int step = 1; step < size; step *= 2)
#if OFF
    if (rank % (2 * step) == 0)
#else
    if (rank % (2 * step) == step)
#endif
      // CHECK: :[[@LINE+1]]:7: warning: request 'sent' is overwritten
      MPI_Isend(sum, 1, MPI_DOUBLE, rank ^ step, 0, MPI_COMM_WORLD, &sent);
  MPI_Wait(&sent, MPI_STATUS_IGNORE);
}

void flag_for_the_last_pass(int steps) {
  MPI_Request done = MPI_REQUEST_NULL;
  for (int i = 0; i < steps; i++) {
#if OFF
    int last = i != steps - 1;
#else
    int last = i == steps - 1;
#endif
    if (last)
      // CHECK: :[[@LINE+1]]:7: warning: request 'done' is overwritten
      MPI_Ibarrier(MPI_COMM_WORLD, &done);
  }
  MPI_Wait(&done, MPI_STATUS_IGNORE);
}
