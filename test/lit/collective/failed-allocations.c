// A rank that leaves for want of memory is taken to abort.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

static double *allocate(long bytes) {
  double *memory;
  if (bytes > 0)
    memory = malloc(bytes);
  else if (bytes == 0)
    memory = NULL;
  else
    return NULL;
  return memory;
}

int exchange(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  double *work = allocate(8 * (rank + 1));
  if (!work)
    return 1;
  MPI_Barrier(comm);
  free(work);
  return 0;
}

int grow(MPI_Comm comm, double **work) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  if (rank == 0) {
    if (!(*work = allocate(64)))
      return 1;
    if ((*work = realloc(*work, 128)) == NULL)
      return 1;
  }
  return MPI_Barrier(comm);
}

int collect(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  double *work = allocate(64);
  if (!work)
    return 1;
  if (rank == 0 && work[0] > 0)
    return 2;
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called by only some ranks
  MPI_Barrier(comm);
  free(work);
  return 0;
}
