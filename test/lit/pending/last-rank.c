// Several spellings of one test of the rank agree.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#define HALO(name, receives, fills)                              \
  void name(MPI_Comm comm, double *edge) {                       \
    int rank, size;                                              \
    MPI_Request request = MPI_REQUEST_NULL;                      \
    MPI_Comm_rank(comm, &rank);                                  \
    MPI_Comm_size(comm, &size);                                  \
    if (receives)                                                \
      MPI_Irecv(edge, 1, MPI_DOUBLE, rank + 1, 0, comm, &request); \
    if (fills)                                                   \
      *edge = 0;                                                 \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                       \
  }

HALO(unequal, rank != size - 1, rank + 1 == size)
HALO(less, rank + 1 < size, rank == size - 1)
HALO(mirrored, size - 1 > rank, rank + 1 >= size)
// CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} is written before its operation completes
HALO(off_by_one, rank + 1 < size, rank == size - 2)
