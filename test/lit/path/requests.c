// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

#define POST(request) MPI_Irecv(data, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, request)

void overwritten(int *data) {
  MPI_Request request;
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'request' is overwritten before it is completed
  POST(&request);
  POST(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void count_too_small(int *data) {
  MPI_Request requests[2];
  POST(&requests[0]);
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'requests[1]' is not completed
  POST(&requests[1]);
  MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
}

void tested_once(int *data) {
  MPI_Request request;
  int done;
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'request' is not completed
  POST(&request);
  // CHECK: requests.c:[[@LINE+1]]:3: note: assuming that this call completes nothing
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

void waits_for_one_of_two(int *data) {
  MPI_Request requests[2];
  int index;
  POST(&requests[0]);
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'requests[1]'
  POST(&requests[1]);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
}

void returns_before_waiting(int *data, int n, int stop) {
  MPI_Request *requests = malloc(n * sizeof *requests);
  for (int i = 0; i < n; i++)
    // CHECK: requests.c:[[@LINE+1]]:5: warning: request 'requests[i]'
    POST(&requests[i]);
  if (!stop)
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
  free(requests);
}

__attribute__((malloc)) void *project_alloc(size_t bytes);

void in_the_projects_memory(int *data, int stop) {
  MPI_Request *requests = project_alloc(sizeof *requests);
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'requests[0]'
  POST(&requests[0]);
  if (!stop)
    MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
}

void persistent(int *data, int keep) {
  MPI_Request request;
  // CHECK: requests.c:[[@LINE+1]]:3: warning: request 'request' is not freed on every path
  MPI_Recv_init(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  for (int i = 0; i < 100; i++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  if (!keep)
    MPI_Request_free(&request);
}

void quiet_polling(int *data) {
  MPI_Request request, pair[2];
  int done = 0, index, count, indices[2];
  POST(&request);
  while (!done)
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  POST(&request);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  if (!done) {
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  POST(&pair[0]), POST(&pair[1]);
  do
    MPI_Testall(2, pair, &done, MPI_STATUSES_IGNORE);
  while (!done);
  POST(&pair[0]), POST(&pair[1]);
  for (int i = 0; i < 2; i++)
    MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
  POST(&pair[0]), POST(&pair[1]);
  MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
  MPI_Wait(&pair[1 - index], MPI_STATUS_IGNORE);
  POST(&pair[0]), POST(&pair[1]);
  for (int left = 2; left > 0; left -= count)
    MPI_Testsome(2, pair, &count, indices, MPI_STATUSES_IGNORE);
  POST(&pair[0]), POST(&pair[1]);
  for (int left = 2; left > 0; left -= done)
    MPI_Testany(2, pair, &index, &done, MPI_STATUS_IGNORE);
  POST(&request);
  MPI_Request_free(&request);
}

void quiet_halo(int *data, const int *neighbours, int steps) {
  MPI_Request requests[52], last = MPI_REQUEST_NULL;
  for (int step = 0; step < steps; step++) {
    int count = 0;
    for (int side = 0; side < 26; side++)
      if (neighbours[side] >= 0) {
        POST(&requests[count++]);
        POST(&requests[count++]);
      }
    if (count)
      MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    MPI_Wait(&last, MPI_STATUS_IGNORE);
    POST(&last);
  }
  MPI_Wait(&last, MPI_STATUS_IGNORE);
}

void quiet_counted_twice(int *data, const int *sizes, int n) {
  MPI_Request requests[64];
  int expected = 0, count = 0;
  for (int i = 0; i < n; i++)
    expected += sizes[i] > 8;
  if (expected)
    data[0] = 0;
  for (int i = 0; i < n; i++)
    if (8 < sizes[i])
      POST(&requests[count++]);
  if (expected)
    MPI_Waitall(expected, requests, MPI_STATUSES_IGNORE);
}

void quiet_matched_probe(int *data) {
  MPI_Message message;
  int found;
  MPI_Improbe(0, 0, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
  if (found)
    MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}
