// The teardown only ever gets the handle that has replaced the first.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DFORGETS | %findings %s
#include <mpi.h>

static struct {
  MPI_Comm comm;
  MPI_Datatype face;
} grid;

static void set_up(void) {
  MPI_Comm_dup(MPI_COMM_WORLD, &grid.comm);
  MPI_Type_contiguous(1, MPI_DOUBLE, &grid.face);
}

static void refine(void) {
#ifndef FORGETS
  MPI_Type_free(&grid.face);
#endif
  MPI_Type_contiguous(2, MPI_DOUBLE, &grid.face);
}

static void tear_down(void) {
  MPI_Type_free(&grid.face);
  MPI_Comm_free(&grid.comm);
}

int main(void) {
  MPI_Init(0, 0);
  set_up();
  refine();
  tear_down();
  return MPI_Finalize();
}
// CHECK: :13:3: warning: datatype 'grid.face'
