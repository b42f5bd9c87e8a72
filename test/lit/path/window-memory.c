// The pointer to a window's own memory says whether there is a window.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void by_its_own_pointer(MPI_Comm comm) {
  double *cells = 0;
  MPI_Win window;
  MPI_Win_allocate_shared(64, 8, MPI_INFO_NULL, comm, &cells, &window);
  if (cells)
    MPI_Win_free(&window);
}

void by_another_pointer(MPI_Comm comm, const double *other) {
  double *cells = 0;
  MPI_Win window;
  // CHECK: :[[@LINE+1]]:3: warning: window 'window' is not freed on every path
  MPI_Win_allocate(64, 8, MPI_INFO_NULL, comm, (void *)&cells, &window);
  if (other)
    MPI_Win_free(&window);
}
