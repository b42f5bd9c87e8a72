// A creation that needs one test to go both ways is not reported.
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
