// A start-up loop that gives each handle an element of its own leaks only once.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

static MPI_Datatype rows[16], columns[16], latest[2];

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (int grid = 0; grid < argc; grid++) {
    // CHECK: :[[@LINE+1]]:5: warning: datatype '{{.*}}' is never freed [mpilint
    MPI_Type_contiguous(grid + 1, MPI_DOUBLE, &rows[2 * grid]);
    // CHECK: :[[@LINE+1]]:5: warning: datatype '{{.*}}' is never freed [mpilint
    MPI_Type_contiguous(grid + 2, MPI_DOUBLE, &columns[grid * 2 + 1]);
    // CHECK: :[[@LINE+1]]:5: warning: datatype '{{.*}}' is never freed; the leak repeats
    MPI_Type_contiguous(grid + 3, MPI_DOUBLE, &latest[grid % 2]);
  }
  return MPI_Finalize();
}
