// Calls that fan out without end are cut off, and that is no finding.
// RUN: mpilint check %s --statistics=list -- %mpi_flags 2>&1 | %findings %s

#include <mpi.h>

#define LEVEL(name, next)                                                      \
  static void name(MPI_Info info) {                                            \
    next(info), next(info), next(info), next(info), next(info), next(info);    \
  }

static void leaf(MPI_Info info) { (void)info; }
LEVEL(a, leaf) LEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d) LEVEL(f, e)
LEVEL(g, f) LEVEL(h, g) LEVEL(i, h) LEVEL(j, i) LEVEL(k, j) LEVEL(l, k)

void tune(void) {
  MPI_Info info;
  // CHECK: :[[@LINE+1]]:3: remark: cut off by a budget
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_nodes", "1");
  l(info);
  MPI_File_delete("f", info);
  MPI_Info_free(&info);
}
