// A test that may only restate the creation's guard leaves the leak undecided.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DLEAK | %findings %s
#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <vector>

int step();

#ifdef LEAK
#define RESTATED(condition) (step() != 0)
#else
#define RESTATED(condition) (condition)
#endif

void asked_in_two_ways(const std::vector<int> &peers) {
  MPI_Info hints;
  if (!peers.empty())
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (RESTATED(peers.size() == 0))
    return;
  MPI_Info_free(&hints);
}

void kept_in_a_flag(const char *mode) {
  MPI_Info hints;
  bool tuned = std::strcmp(mode, "tuned") == 0;
  if (tuned)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (!RESTATED(std::strcmp(mode, "tuned") != 0))
    MPI_Info_free(&hints);
}

void real_numbers(double load) {
  MPI_Info hints;
  bool heavy = load > 1;
  if (heavy)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (RESTATED(load <= 1))
    return;
  MPI_Info_free(&hints);
}

void through_a_library(int rows, int rank, int size) {
  MPI_Info hints;
  if (rank < std::min(rows, size))
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (RESTATED(rank >= rows))
    return;
  MPI_Info_free(&hints);
}

void place_in_a_grid(MPI_Comm grid, int rank) {
  int left, right, place[1];
  MPI_Cart_shift(grid, 0, 1, &left, &right);
  MPI_Cart_coords(grid, rank, 1, place);
  MPI_Info hints;
  if (left != MPI_PROC_NULL)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (!RESTATED(place[0] == 0))
    MPI_Info_free(&hints);
}

void looks_ahead(const std::vector<int> &rounds) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (size_t i = 0; i < rounds.size(); i++) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!RESTATED(i + 1 == rounds.size()))
      // CHECK: :[[@LINE+1]]:7: warning: request 'request' is not completed on every path
      MPI_Ibarrier(MPI_COMM_WORLD, &request);
  }
}

void error_that_comes_later() {
  MPI_Info hints = MPI_INFO_NULL;
  int error = step();
  if (!error)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
#ifdef LEAK
  if (!error)
    error = step();
#endif
  if (!error)
    MPI_Info_free(&hints);
}
