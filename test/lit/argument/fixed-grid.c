// A grid of a fixed size says how many ranks the program is for.
// RUN: mpilint check %s -- %mpi_flags -DROWS=2 | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags '-DROWS=size-1' | %findings %s
#include <mpi.h>

int main(void) {
  int size, periods[2] = {1, 1}, place[2];
  MPI_Comm grid;
  MPI_Init(0, 0);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int dims[2] = {ROWS, 1};
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &grid);
  // CHECK: :[[@LINE+1]]:3: warning: the communicator 'grid' is MPI_COMM_NULL
  MPI_Cart_get(grid, 2, dims, periods, place);
  if (grid != MPI_COMM_NULL)
    MPI_Comm_free(&grid);
  return MPI_Finalize();
}
