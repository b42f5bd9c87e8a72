// A function with more paths than its budget allows is counted as undecided.
// RUN: mpilint check --statistics=list %s -- %mpi_flags 2>&1 | %findings %s
#include <mpi.h>

static void pass(MPI_Comm *comm) {
  MPI_Comm_free(comm);
  MPI_Comm_dup(MPI_COMM_WORLD, comm);
}
#define TEN(call) call; call; call; call; call; call; call; call; call; call;
static void ten(MPI_Comm *comm) { TEN(pass(comm)) }
static void hundred(MPI_Comm *comm) { TEN(ten(comm)) }
static void thousand(MPI_Comm *comm) { TEN(hundred(comm)) }

void large(void) {
  MPI_Comm comm;
  // CHECK: budget.c:[[@LINE+1]]:3: remark: cut off by a budget: not all paths of 'large' were followed
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  TEN(thousand(&comm))
  MPI_Comm_free(&comm);
}
