// A message leaves out the padding of a pair type. Here its length is the tag of
// the answer, and a real run shows that the expected lengths are the library's.

// RUN: mpilint check %s -- %mpi_flags -DLENGTH=size
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DLENGTH=extent | FileCheck %s
// RUN: %mpicc -DLENGTH=size %s -o %t && %mpiexec -n 2 %t
// CHECK-DAG: warning: message with tag 24 is never received
// CHECK-DAG: warning: message with tag 12 is never received
// CHECK-DAG: warning: message with tag 40 is never received
#include <mpi.h>

#define EXCHANGE(type, size_, extent_)                                         \
  do {                                                                         \
    enum { size = size_, extent = extent_ };                                   \
    if (rank == 0) {                                                           \
      MPI_Send(pairs, 2, type, 1, 0, MPI_COMM_WORLD);                          \
      MPI_Recv(0, 0, MPI_INT, 1, 2 * LENGTH, MPI_COMM_WORLD, &status);         \
      MPI_Recv(0, 0, MPI_INT, 1, 2, MPI_COMM_WORLD, &status);                  \
    } else if (rank == 1) {                                                    \
      MPI_Recv(pairs, sizeof pairs, MPI_PACKED, 0, 0, MPI_COMM_WORLD, &status);\
      MPI_Get_count(&status, MPI_PACKED, &count);                              \
      MPI_Send(0, 0, MPI_INT, 0, count, MPI_COMM_WORLD);                       \
      MPI_Get_count(&status, type, &count);                                    \
      MPI_Send(0, 0, MPI_INT, 0, count, MPI_COMM_WORLD);                       \
    }                                                                          \
  } while (0)

int main(void) {
  _Alignas(long double) char pairs[64] = {0};
  int rank, count;
  MPI_Status status;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  EXCHANGE(MPI_DOUBLE_INT, 12, 16);
  EXCHANGE(MPI_SHORT_INT, 6, 8);
  EXCHANGE(MPI_LONG_DOUBLE_INT, 20, 32);
  return MPI_Finalize();
}
