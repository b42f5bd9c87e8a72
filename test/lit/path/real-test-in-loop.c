// A test of a real number keeps its outcome over the passes of a loop.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

struct input { double level, other; };
int total;

#define STEP(name, last)                   \
  void name(const struct input *in) {      \
    MPI_Info info;                         \
    if (in->level > 0.5)                   \
      MPI_Info_create(&info);              \
    for (int pass = 0; pass < 3; pass++)   \
      if (in->level > 0.5)                 \
        for (int k = 0; k < total; k++)    \
          MPI_Barrier(MPI_COMM_SELF);      \
    if (last)                              \
      MPI_Info_free(&info);                \
  }

STEP(same, in->level > 0.5)
// CHECK: :[[@LINE+1]]:{{.*}} warning: info 'info' is not freed on every path
STEP(opposite, !(in->level > 0.5))
