// Nonblocking calls have an order only within one communicator.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define START                                                     \
  int rank;                                                       \
  MPI_Comm copy;                                                  \
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}; \
  MPI_Comm_rank(WORLD, &rank);                                    \
  MPI_Comm_dup(WORLD, &copy)
#define FINISH                                   \
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); \
  MPI_Comm_free(&copy)

void on_two_communicators(int *data) {
  START;
  if (rank == 0) {
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Ibarrier(copy, &requests[1]);
  } else {
    MPI_Ibarrier(copy, &requests[1]);
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
  }
  FINISH;
}

void with_two_roots(int *data) {
  START;
  if (rank == 0) {
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Ibcast(data + 1, 1, MPI_INT, 1, copy, &requests[1]);
  } else {
    MPI_Ibcast(data + 1, 1, MPI_INT, 1, copy, &requests[1]);
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
  }
  FINISH;
}

void around_a_blocking_call(int *data) {
  START;
  if (rank == 0) {
    MPI_Barrier(copy);
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
  } else {
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Barrier(copy);
  }
  FINISH;
}

void on_one_communicator(int *data) {
  START;
  if (rank == 0) {
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Ibcast' meets MPI_Ibarrier on other ranks
    MPI_Ibcast(data, 1, MPI_INT, 0, copy, &requests[0]);
    MPI_Ibarrier(copy, &requests[1]);
  } else {
    MPI_Ibarrier(copy, &requests[1]);
    MPI_Ibcast(data, 1, MPI_INT, 0, copy, &requests[0]);
  }
  FINISH;
}

void each_is_waited_for(int *data) {
  START;
  if (rank == 0) {
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Ibcast' meets MPI_Ibarrier on other ranks
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Ibarrier(copy, &requests[1]);
  } else {
    MPI_Ibarrier(copy, &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Ibcast(data, 1, MPI_INT, 0, WORLD, &requests[0]);
  }
  FINISH;
}
