/* Shorthand that keeps each test program to the lines that matter. */
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define SEND_ON(comm, to, tag) MPI_Send(&value, 1, MPI_INT, to, tag, comm)
#define RECV_ON(comm, from, tag) MPI_Recv(&value, 1, MPI_INT, from, tag, comm, &status)
#define SEND(to, tag) SEND_ON(WORLD, to, tag)
#define RECV(from, tag) RECV_ON(WORLD, from, tag)
#define WAIT(request) MPI_Wait(&request, &status)

static int rank, size, value;
static MPI_Status status;

#ifndef LIBRARY
static void program(int argc, char **argv);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  program(argc, argv);
  MPI_Finalize();
  return 0;
}

#define PROGRAM static void program(int argc, char **argv)
#endif
