// Another PMPI tool, which passes its calls on.
#include <mpi.h>
#include <stdio.h>

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *made) {
  fputs("the tool ran\n", stderr);
  return PMPI_Type_contiguous(count, old, made);
}
