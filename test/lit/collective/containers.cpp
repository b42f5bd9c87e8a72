// One container's size says nothing of another's.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

template <class T> struct List { int length; T *items; };
struct Mesh { int cells; };

int totals(List<int> &own, Mesh &mesh) {
  int items, cells;
  MPI_Allreduce(&own.length, &items, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&mesh.cells, &cells, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return items + cells;
}

void for_shared_names(List<int> &names) {
  if (names.length)
    MPI_Barrier(MPI_COMM_WORLD);
}

void for_own_cells(Mesh &mesh) {
  if (mesh.cells)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(MPI_COMM_WORLD);
}
