// Loops that look for the block of ranks which holds this one.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void split_in_loop(MPI_Comm parent, int blocks, int stride) {
  int rank, first = 0;
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_rank(parent, &rank);
  for (int block = 0; block < blocks; block++) {
    if (rank >= first && rank < first + stride)
      MPI_Comm_split(parent, first, rank, &own);
    first += stride;
  }
  if (own != MPI_COMM_NULL)
    MPI_Comm_free(&own);
}

void create_for_each_block(MPI_Comm parent, const MPI_Group *blocks, int count) {
  MPI_Comm own = MPI_COMM_NULL;
  for (int block = 0; block < count; block++) {
    MPI_Comm made;
    MPI_Comm_create(parent, blocks[block], &made);
    if (made != MPI_COMM_NULL)
      own = made;
  }
  if (own != MPI_COMM_NULL)
    MPI_Comm_free(&own);
}

void split_in_window(MPI_Comm parent, int steps, int from, int to) {
  MPI_Comm own = MPI_COMM_NULL;
  for (int step = 0; step < steps; step++)
    if (step >= from && step < to)
      // CHECK: :[[@LINE+1]]:7: warning: communicator 'own' is overwritten
      MPI_Comm_split(parent, 0, 0, &own);
  if (own != MPI_COMM_NULL)
    MPI_Comm_free(&own);
}

void split_after_search(MPI_Comm parent, int blocks, const int *ends) {
  int rank, color = -1;
  MPI_Comm own;
  MPI_Comm_rank(parent, &rank);
  for (int block = 0; block < blocks; block++)
    if (rank < ends[block]) {
      color = block;
      break;
    }
  MPI_Comm_split(parent, color, rank, &own);
  MPI_Comm_free(&own);
}

void split_with_outsiders(MPI_Comm parent, int members) {
  int rank;
  MPI_Comm own;
  MPI_Comm_rank(parent, &rank);
  MPI_Comm_split(parent, rank < members ? 0 : MPI_UNDEFINED, rank, &own);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'own' is freed while it is the null handle
  MPI_Comm_free(&own);
}
