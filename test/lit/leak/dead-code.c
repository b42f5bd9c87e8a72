// A creation behind tests that contradict each other is not reported.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

struct options { int fast, ready; };
static int is_fast(const struct options *given) { return given->fast; }

void nested(const struct options *given) {
  MPI_Info info;
  if (!is_fast(given))
    if (is_fast(given))
      MPI_Info_create(&info);
}

void after_a_return(const struct options *given) {
  MPI_Info info;
  if (given->fast)
    return;
  if (given->fast)
    MPI_Info_create(&info);
}

void the_same_way(const struct options *given) {
  MPI_Info info;
  if (!given->fast)
    return;
  if (given->fast)
    // CHECK: dead-code.c:[[@LINE+1]]:5: warning: info 'info' is never freed
    MPI_Info_create(&info);
}

void changed_between(struct options *given) {
  MPI_Info info;
  if (given->ready)
    return;
  given->ready = given->fast;
  if (given->ready)
    // CHECK: dead-code.c:[[@LINE+1]]:5: warning: info 'info' is never freed
    MPI_Info_create(&info);
}

void after_a_loop_that_returns(void) {
  MPI_Info info;
  for (int pass = 0; pass < 3; pass++)
    if (pass == 1)
      return;
  MPI_Info_create(&info);
}

void in_a_pass_that_never_comes(void) {
  MPI_Info info;
  for (int pass = 0; pass < 3; pass++)
    if (pass == 9)
      MPI_Info_create(&info);
}

void after_a_loop_that_ends(void) {
  MPI_Info info;
  for (int pass = 0; pass < 3; pass++)
    if (pass == 9)
      return;
  // CHECK: dead-code.c:[[@LINE+1]]:3: warning: info 'info' is never freed
  MPI_Info_create(&info);
}

void in_a_late_pass(void) {
  MPI_Info info;
  for (int pass = 0; pass < 1000; pass++)
    if (pass == 900)
      // CHECK: dead-code.c:[[@LINE+1]]:7: warning: info 'info' is never freed
      MPI_Info_create(&info);
}

void after_a_lent_counter(void) {
  MPI_Info info;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1)
    // CHECK: dead-code.c:[[@LINE+1]]:5: warning: info 'info' is never freed
    MPI_Info_create(&info);
}

void on_a_path_after_long_loops(int n, int *size) {
  MPI_Info info;
  for (int pass = 0; pass < 15; pass++) {
    for (int k = 0; k < n; k++)
      size[k] = 0;
    for (int k = 0; k < 40; k++)
      size[k] = 0;
    if (pass == 9)
      return;
  }
  MPI_Info_create(&info);
  if (n > 3)
    MPI_Info_free(&info);
}
