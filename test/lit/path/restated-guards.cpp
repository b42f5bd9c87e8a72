// A test that may only restate the creation's guard leaves the leak undecided.
// RUN: mpilint check %s -- -std=c++17 %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- -std=c++17 %mpi_flags -DLEAK | %findings %s
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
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

void buffer_as_a_mark(int rank) {
  MPI_Request request;
  char *buffer = nullptr;
  if (rank) {
    buffer = static_cast<char *>(std::malloc(8));
    // CHECK: :[[@LINE+1]]:5: warning: request 'request' is not completed on every path
    MPI_Ibarrier(MPI_COMM_SELF, &request);
  }
  if (RESTATED(!buffer))
    return;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  std::free(buffer);
}

void time_as_a_mark(int rank) {
  MPI_Request request;
  double began = -1;
  if (rank) {
    began = MPI_Wtime();
    // CHECK: :[[@LINE+1]]:5: warning: request 'request' is not completed on every path
    MPI_Ibarrier(MPI_COMM_SELF, &request);
  }
  if (!RESTATED(began < 0))
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void mark_of_the_last_pass(int steps) {
  MPI_Request request;
  std::optional<int> pending;
  for (int i = 0; i < steps; i++) {
    if (RESTATED(pending))
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    // CHECK: :[[@LINE+1]]:5: warning: request 'request' is
    MPI_Ibarrier(MPI_COMM_SELF, &request);
    pending = i;
  }
  if (pending)
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void error_is_no_mark(int rank) {
  MPI_Info hints;
  int error = 0;
  if (rank) {
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
    error = RESTATED(0);
  }
  if (error)
    return;
  if (rank)
    MPI_Info_free(&hints);
}

void frees_only_its_own(const char *mode) {
  MPI_Comm comm = MPI_COMM_WORLD;
  bool shared = std::strcmp(mode, "own") != 0;
  if (!shared)
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'comm' is not freed on every path
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (RESTATED(std::strcmp(mode, "own") == 0))
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'comm' is freed while it is the predefined
    MPI_Comm_free(&comm);
}

struct Strip {
  int left, column, verbose;
};

void place(Strip *strip, int rank, int columns, int verbose) {
  strip->column = rank % columns;
  strip->left = strip->column ? rank - 1 : -1;
  strip->verbose = verbose;
}

void fields_of_one_record(const Strip *strip) {
  MPI_Request request;
  if (strip->left >= 0)
    // CHECK: :[[@LINE+1]]:5: warning: request 'request' is not completed on every path
    MPI_Ibarrier(MPI_COMM_SELF, &request);
#ifdef LEAK
  if (strip->verbose)
#else
  if (strip->column > 0)
#endif
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void one_late_pass_skips(int steps, int tuned) {
  for (int i = 0; i < steps; i++) {
    MPI_Info hints;
    if (tuned)
      // CHECK: :[[@LINE+1]]:7: warning: info 'hints' is not freed on every path
      MPI_Info_create(&hints);
#ifdef LEAK
    if (i == 9)
      continue;
#endif
    if (tuned)
      MPI_Info_free(&hints);
  }
}
