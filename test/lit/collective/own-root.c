// The rank is the root only where one rank alone gets.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

struct bid { double value; int rank; };
#define FIND_THE_BEST                   \
  int rank;                             \
  MPI_Comm_rank(comm, &rank);           \
  struct bid own = {*row, rank}, best;  \
  MPI_Allreduce(&own, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, comm)

void all_name_the_winner(MPI_Comm comm, double *row) {
  FIND_THE_BEST;
  if (rank == best.rank)
    MPI_Bcast(row, 8, MPI_DOUBLE, rank, comm);
  else
    MPI_Bcast(row, 8, MPI_DOUBLE, best.rank, comm);
}

void each_names_itself(MPI_Comm comm, double *row) {
  FIND_THE_BEST;
  if (rank == best.rank)
    MPI_Bcast(row, 8, MPI_DOUBLE, rank, comm);
  else
    // CHECK: :[[@LINE+1]]:5: warning: the root 'own.rank' of MPI_Bcast differs between ranks
    MPI_Bcast(row, 8, MPI_DOUBLE, own.rank, comm);
}

void two_ranks(MPI_Comm comm, double *row) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  if (rank == 0)
    MPI_Bcast(row, 8, MPI_DOUBLE, 1, comm);
  else
    MPI_Bcast(row, 8, MPI_DOUBLE, rank, comm);
}
