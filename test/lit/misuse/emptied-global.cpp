// A global that is swapped with an empty object frees nothing at exit.
// RUN: mpilint check %s -- %mpi_flags -DEMPTY=MPI_COMM_NULL | count 0
// RUN: mpilint check %s -- %mpi_flags '-DEMPTY=none()' | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DEMPTY=MPI_COMM_NULL -DKEEP | %findings %s
#include <mpi.h>
#include <utility>

MPI_Comm none();

class Plan {
  MPI_Comm comm = EMPTY;

public:
  Plan() = default;
  explicit Plan(MPI_Comm from) { MPI_Comm_dup(from, &comm); }
  Plan &operator=(Plan other) {
    std::swap(comm, other.comm);
    return *this;
  }
  ~Plan() {
    if (comm != MPI_COMM_NULL)
      // CHECK: :[[@LINE+1]]:7: warning: 'MPI_Comm_free' is called after MPI is finalized
      MPI_Comm_free(&comm);
  }
};

static Plan plan;

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  plan = Plan(MPI_COMM_WORLD);
#ifndef KEEP
  plan = Plan();
#endif
  MPI_Finalize();
}
