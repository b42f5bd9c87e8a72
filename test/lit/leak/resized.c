// The free of a copy ends the handle that the copy has read, and no later one.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

static MPI_Datatype particle, cell, face;

void set_up(int padded) {
  MPI_Type_contiguous(3, MPI_DOUBLE, &particle);
  if (padded) {
    MPI_Datatype tight = particle;
    // CHECK: :[[@LINE+1]]:5: warning: datatype 'particle' is never freed
    MPI_Type_create_resized(tight, 0, 32, &particle);
    MPI_Type_free(&tight);
  }

  MPI_Type_contiguous(3, MPI_DOUBLE, &cell);
  MPI_Datatype old = cell;
  MPI_Type_create_resized(old, 0, 32, &cell);
  MPI_Type_free(&old);

  MPI_Type_contiguous(3, MPI_DOUBLE, &face);
  MPI_Datatype last = face;
  MPI_Type_create_resized(last, 0, 32, &face);
  MPI_Type_free(&last);
  last = face;
  MPI_Type_free(&last);
}

void tear_down(void) {
  MPI_Datatype copy = cell;
  MPI_Type_free(&copy);
}
