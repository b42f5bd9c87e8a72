// A counter stays within its loop's bound, and a count is not taken to be zero
// unless the program asks.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOFF=1 | %findings %s
#include <mpi.h>

#ifndef OFF
#define OFF 0
#endif

void falling_search(const int *taken) {
  int k = 15;
  while (k >= 0 && taken[k])
    k--;
  if (k == -1)
    return;
  MPI_Info hints;
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  if (k < OFF)
    return;
  MPI_Info_free(&hints);
}

void search_up_to_an_unknown(const int *taken, int n) {
  int k = 0;
  while (k < n && taken[k])
    k++;
  if (k == n || n < 0)
    return;
  MPI_Info hints;
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  if (k + OFF >= n)
    return;
  MPI_Info_free(&hints);
}

MPI_File first_that_opens(const char **paths, int n) {
  MPI_File file = MPI_FILE_NULL;
  int i = 0, error;
  do
    // CHECK: :[[@LINE+1]]:13: warning: file 'file' is not closed on every path
    error = MPI_File_open(MPI_COMM_WORLD, paths[i], MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  while (error != MPI_SUCCESS && ++i < n);
  return i < n && !(OFF && n == 1) ? file : MPI_FILE_NULL;
}

void one_of_two_files(const char **paths) {
  MPI_File file = first_that_opens(paths, 2);
  if (file != MPI_FILE_NULL)
    MPI_File_close(&file);
}

void pipeline(int blocks) {
  MPI_Request request;
  // CHECK: :[[@LINE+1]]:3: warning: request 'request' is not completed on every path
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  if (OFF && blocks == 0)
    return;
  for (int i = 0; i < blocks; i++) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (i == blocks - 1)
      break;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
  }
}

void ring_on_a_single_rank(void) {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Request request;
  // CHECK: :[[@LINE+1]]:3: warning: request 'request' is not completed on every path
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int i = OFF; i < size; i++) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (i + 1 < size)
      MPI_Ibarrier(MPI_COMM_WORLD, &request);
  }
}
