// A sum of counts is zero only if no request was started.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void exchange(int *in, int *out, int sources, int targets, MPI_Comm comm) {
  MPI_Request requests[64];
  for (int i = 0; i < sources; i++)
    MPI_Irecv(in + i, 1, MPI_INT, i, 0, comm, &requests[i]);
  for (int i = 0; i < targets; i++)
    MPI_Isend(out + i, 1, MPI_INT, i, 0, comm, &requests[sources + i]);
  if (sources + targets == 0)
    return;
  MPI_Waitall(sources + targets, requests, MPI_STATUSES_IGNORE);
}

void hasty(int *out, int targets, int rows, int columns, MPI_Comm comm) {
  MPI_Request requests[64];
  for (int i = 0; i < targets; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'requests[i]' is not completed on every path
    MPI_Isend(out + i, 1, MPI_INT, i, 0, comm, &requests[i]);
  if (rows + columns == 0)
    return;
  MPI_Waitall(targets, requests, MPI_STATUSES_IGNORE);
}

void from_children(double *values, int rank, int size, MPI_Comm comm) {
  MPI_Request requests[2];
  int count = 0;
  if (2 * rank + 1 < size) {
    MPI_Irecv(values, 1, MPI_DOUBLE, 2 * rank + 1, 2, comm, &requests[0]);
    count++;
  }
  if (2 * rank + 2 < size) {
    MPI_Irecv(values + 1, 1, MPI_DOUBLE, 2 * rank + 2, 2, comm, &requests[1]);
    count++;
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

// Both sides of the test move on, so it holds in many passes.
void deal(const long *offsets, const int *first, int rows, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  int owner = 1;
  for (int row = 0; row < rows; row++)
    if (row == first[owner]) {
      // CHECK: :[[@LINE+1]]:7: warning: request 'request' is overwritten
      MPI_Isend(offsets + row, 1, MPI_LONG, owner, 1, comm, &request);
      owner++;
    }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void deal_once(const long *offsets, const int *first, int owner, int rows, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  for (int row = 0; row < rows; row++)
    if (row == first[owner])
      MPI_Isend(offsets + row, 1, MPI_LONG, owner, 1, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
