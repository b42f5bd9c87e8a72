// A long loop also forgets what it writes through members, references,
// constructors and vectors.
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX | %findings %s
#include <mpi.h>
#include <vector>

struct Stepper {
  int step;
  void returnsLate();
  void quietLeavesLate();
};

void Stepper::returnsLate() {
  MPI_Comm comm;
  // CHECK: loop-writes.cpp:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (step = 0; step < 100; step++)
    if (step == 70)
      return;
  MPI_Comm_free(&comm);
}

void Stepper::quietLeavesLate() {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (step = 0; step < 100; step++)
    if (step == 70)
      break;
  MPI_Comm_free(&comm);
}

struct Closer {
  explicit Closer(MPI_Comm &comm) { MPI_Comm_free(&comm); }
};

void quietFreedByConstructor() {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int step = 0; step < 100; step++)
    if (step == 50)
      Closer closer(comm);
}

void quietVector(int *in, int n) {
  std::vector<MPI_Request> all(n);
  for (int i = 0; i < n; i++)
    MPI_Irecv(in + i, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &all[i]);
  for (unsigned i = 0; i < all.size(); i++)
    MPI_Wait(&all[i], MPI_STATUS_IGNORE);
}

struct Level {
  MPI_Comm comm;
};

void quietReferenceToElement() {
  Level all[40];
  MPI_Comm_dup(MPI_COMM_WORLD, &all[0].comm);
  MPI_Comm_dup(MPI_COMM_WORLD, &all[20].comm);
  for (int i = 0; i < 40; i++) {
    Level &each = all[i];
    if (i % 20 == 0)
      MPI_Comm_free(&each.comm);
  }
}
