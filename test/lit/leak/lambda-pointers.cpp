// A lambda that is converted to a function pointer still does what it says.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DFORGETFUL | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

static MPI_Datatype shared;
static void (*hook)();

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'shared'
  MPI_Type_contiguous(3, MPI_DOUBLE, &shared);
  hook = [] { MPI_Type_free(&shared); };

  MPI_Comm first, second;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  int (*plain)(MPI_Comm *) = [](MPI_Comm *comm) { return MPI_Comm_free(comm); };
  int (*generic)(MPI_Comm *) = [](auto *comm) { return MPI_Comm_free(comm); };
  plain(&first);
  generic(&second);
#ifndef FORGETFUL
  hook();
#endif
  return MPI_Finalize();
}
