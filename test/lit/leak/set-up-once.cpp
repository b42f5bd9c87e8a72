// What a flag or a static object sets up once does not repeat.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

struct Pair {
  MPI_Datatype type;
  // CHECK: :[[@LINE+1]]:12: warning: datatype 'type' is never freed [mpilint-handle-leak]
  Pair() { MPI_Type_contiguous(2, MPI_INT, &type); }
};

struct Triple {
  MPI_Datatype type;
  // CHECK: :[[@LINE+1]]:14: warning: datatype 'type' is never freed; the leak repeats
  Triple() { MPI_Type_contiguous(3, MPI_INT, &type); }
};

static int bytes() {
  static Pair shared;
  Triple own;
  int first, second;
  MPI_Type_size(shared.type, &first);
  MPI_Type_size(own.type, &second);
  return first + second;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (int step = 0; step < 100; step++)
    bytes();
  return MPI_Finalize();
}
