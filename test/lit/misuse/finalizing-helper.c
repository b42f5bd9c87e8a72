// A helper finalizes on an error, and its result says so.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: %exits 1 mpilint check --format=json %s -- %mpi_flags | grep '"severity": "high"' | count 2
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
  // CHECK: :11:5: note: MPI is finalized here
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

struct settings { char mode[8]; double tolerance; };

static int command(const char *what) {
  if (strcmp(what, "quit"))
    return 1;
  MPI_Finalize();
  return 0;
}

static int validate(const struct settings *given) {
  if (given->tolerance <= 0 || !strcmp(given->mode, "help")) {
    MPI_Finalize();
    return 1;
  }
  return 0;
}

void knows_the_text_and_the_real_number(void) {
  struct settings fixed = {"solve", 1e-8};
  command("sync");
  validate(&fixed);
  MPI_Barrier(MPI_COMM_WORLD);
}

static int read_options(char **argv) {
  if (!strcmp(argv[1], "-h")) {
    MPI_Finalize();
    return 1;
  }
  return 0;
}

void cannot_know_the_command_line(char **argv) {
  read_options(argv);
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called after MPI is finalized
  MPI_Barrier(MPI_COMM_WORLD);
}

static void sign_off(double seconds) {
  if (seconds > 1)
    puts("slow");
  MPI_Finalize();
}

void ends_either_way(double seconds) {
  sign_off(seconds);
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called after MPI is finalized
  MPI_Barrier(MPI_COMM_WORLD);
}

void asks_for_the_failure(void) {
  set_up(0);
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called after MPI is finalized
  MPI_Barrier(MPI_COMM_WORLD);
}
