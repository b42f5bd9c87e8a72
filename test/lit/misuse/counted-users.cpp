// Nested guards count the users of one communicator.
// RUN: mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DUSED=1 | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DUSED=0 | %findings %s
#include <mpi.h>

struct Library {
  static int users;
  static MPI_Comm comm;
  Library() {
    if (users++ == 0)
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }
  ~Library() {
    if (--users == 0)
      MPI_Comm_free(&comm);
  }
};
int Library::users;
MPI_Comm Library::comm;

static void step() {
  Library inner;
  MPI_Barrier(Library::comm);
}

int main() {
  MPI_Init(nullptr, nullptr);
  step();
  {
#if USED
    Library outer;
#endif
    step();
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'Library::comm' is used after it was freed
    MPI_Barrier(Library::comm);
  }
  return MPI_Finalize();
}
