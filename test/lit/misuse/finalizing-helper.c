// A helper finalizes on an error, and its result says so.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int set_up(int n) {
  if (n < 2) {
    MPI_Finalize();
    return 1;
  }
  return 0;
}

void drops_the_result(int n) {
  set_up(n);
  // CHECK: :[[@LINE+2]]:3: warning: 'MPI_Barrier' is called after MPI is finalized [mpilint-call-after-finalize]
  // CHECK: :9:5: note: MPI is finalized here
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void tests_the_result(int n) {
  if (set_up(n))
    return;
  MPI_Barrier(MPI_COMM_WORLD);
}

void tests_the_cause(int n) {
  set_up(n);
  if (n < 2)
    exit(1);
  MPI_Barrier(MPI_COMM_WORLD);
}

static int require(int n) {
  if (n < 2) {
    MPI_Finalize();
    exit(1);
  }
  return 0;
}

void leaves_it_to_exit(int n) {
  require(n);
  MPI_Barrier(MPI_COMM_WORLD);
}

static int advance(int last) {
  if (last)
    MPI_Finalize();
  return 0;
}

void knows_the_last_step(const int *last, int n) {
  for (int i = 0; i < n; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    advance(last[i]);
  }
}

static int complain(const char *format, ...) {
  puts(format);
  return 1;
}

static int parse(int n) {
  if (n < 2) {
    MPI_Finalize();
    return complain("too few");
  }
  return 0;
}

void tests_an_unknown_result(int n) {
  MPI_Comm own;
  int failed = parse(n);
  if (failed)
    return;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  MPI_Comm_free(&own);
}
