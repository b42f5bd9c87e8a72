#include <mpi.h>

void frees(void) {
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_free(&pair);
}
