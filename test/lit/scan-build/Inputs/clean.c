#include <mpi.h>

int size(MPI_Comm comm) {
  int result, error;
  error = MPI_Comm_size(comm, &result); /* Clang's own checkers object to this. */
  return result;
}
