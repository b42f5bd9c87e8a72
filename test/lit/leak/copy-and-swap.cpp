// The caller destroys the very object that a by-value parameter names.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DSTEAL | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <utility>

struct Comm {
  MPI_Comm raw = MPI_COMM_NULL;
  Comm() { MPI_Comm_dup(MPI_COMM_WORLD, &raw); }
  Comm(Comm &&other) { std::swap(raw, other.raw); }
  Comm &operator=(Comm other) {
#ifdef STEAL
    raw = other.raw;
    other.raw = MPI_COMM_NULL;
#else
    std::swap(raw, other.raw);
#endif
    return *this;
  }
  ~Comm() {
    if (raw != MPI_COMM_NULL)
      MPI_Comm_free(&raw);
  }
};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  {
    // CHECK: warning: communicator {{.*}} [mpilint-handle-leak]
    Comm first;
    first = Comm();
    MPI_Barrier(first.raw);
  }
  return MPI_Finalize();
}
