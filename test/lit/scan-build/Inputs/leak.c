#include <mpi.h>

int lost(int count) {
  MPI_Datatype row;
  MPI_Type_contiguous(count, MPI_INT, &row);
  if (count > 100)
    return 1;
  MPI_Type_free(&row);
  return 0;
}
