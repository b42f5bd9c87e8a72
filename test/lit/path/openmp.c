// Paths go on past OpenMP directives, and forget what threads may have changed.
// RUN: %exits 1 mpilint check %s -- %mpi_flags -fopenmp | %findings %s
#include <mpi.h>

int thread_number(void);

int after_loop(int *cells) {
  MPI_Datatype row;
  // CHECK: openmp.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(2, MPI_INT, &row);
  int bad = 0;
#pragma omp parallel
  {
#pragma omp for reduction(+ : bad)
    for (int i = 0; i < 9; i++)
      bad += cells[i] < 0;
#pragma omp barrier
  }
  if (bad)
    return 1;
  return MPI_Type_free(&row);
}

int after_loop_freed(int *cells) {
  MPI_Datatype row;
  MPI_Type_contiguous(2, MPI_INT, &row);
#pragma omp parallel for
  for (int i = 0; i < 9; i++)
    cells[i] += i;
  return MPI_Type_free(&row);
}

void in_second_region(double *cells, int peer) {
#pragma omp simd
  for (int i = 0; i < 9; i++)
    cells[i] = 0;
  MPI_Datatype row;
  MPI_Type_contiguous(2, MPI_DOUBLE, &row);
#pragma omp parallel
#pragma omp master
  {
    // CHECK: openmp.c:[[@LINE+1]]:5: warning: {{.*}} [mpilint-uncommitted-type]
    MPI_Bcast(cells, 1, row, peer, MPI_COMM_WORLD);
  }
  MPI_Type_free(&row);
}

void one_thread_frees(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
#pragma omp parallel
  if (thread_number() == 0)
    MPI_Comm_free(&comm);
}

void one_thread_creates(void) {
  MPI_Comm comm;
  int made = 0;
#pragma omp parallel
#pragma omp single
  {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    made = 1;
  }
  if (made)
    MPI_Comm_free(&comm);
}

void own_copies(int *cells, int peer) {
  MPI_Request request;
  MPI_Irecv(cells, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
#pragma omp parallel private(request)
  {
    MPI_Isend(cells + 1, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void private_flag(void) {
  MPI_Comm comm;
  int owned = 1;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
#pragma omp parallel private(owned)
  owned = 0;
  if (owned)
    MPI_Comm_free(&comm);
}
