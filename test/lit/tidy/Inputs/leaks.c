#include <mpi.h>
#include <stddef.h>

void leaks(void) {
  MPI_Group all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
}
