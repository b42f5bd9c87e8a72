// Inlined calls, a library without debug information, and callers that share a
// wrapper and a stack depth.
// RUN: %mpicxx -DLIBRARY -shared -fPIC -DOMPI_SKIP_MPICXX %s -o %t.so
// RUN: %mpicxx -g -O2 -DOMPI_SKIP_MPICXX %s %t.so -o %t
// RUN: %mpiexec -n 1 mpilint run %t 2>&1 | %findings %s
//
// Clang writes its debug information differently.
// RUN: env OMPI_CXX=clang++ MPICH_CXX=clang++ %mpicxx -g -O2 -DOMPI_SKIP_MPICXX %s %t.so -o %t
// RUN: %mpiexec -n 1 mpilint run %t 2>&1 | %findings %s
//
// RUN: strip --strip-debug %t
// RUN: %mpiexec -n 1 mpilint run %t 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: stacks.cpp.tmp: warning: request from MPI_Isend is never completed
// BARE-NEXT: stacks.cpp.tmp: note: #0 in 'post' at offset 0x
// BARE: mpilint: note: compile with -g to see source lines
#include <mpi.h>

void solverSetUp();

#ifdef LIBRARY
void solverSetUp() {
  MPI_Comm inner;
  MPI_Comm_dup(MPI_COMM_WORLD, &inner);
}
#else
static int Value, Posted;

namespace grid {
struct Halo {
  MPI_Datatype Type;
  [[gnu::always_inline]] void build() {
    MPI_Type_contiguous(3, MPI_FLOAT, &Type);
    // CHECK: stacks.cpp:[[@LINE-1]]:{{[0-9]+}}: warning: datatype (contiguous of 3 MPI_FLOAT)
    // CHECK-NEXT: note: #0 in 'grid::Halo::build'
    // CHECK-NEXT: stacks.cpp:[[@LINE+27]]:{{[0-9]+}}: note: #1 in 'main'
  }
};
} // namespace grid

[[gnu::noinline]] void post(MPI_Request *Request) {
  MPI_Isend(&Value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, Request);
  // CHECK-NEXT: stacks.cpp:[[@LINE-1]]:{{[0-9]+}}: warning: request from MPI_Isend is never completed (5 times, rank 0)
  // CHECK-NEXT: note: #0 in 'post'
  MPI_Recv(&Posted, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  ++Posted;
}

int main(int Count, char **Words) {
  MPI_Init(&Count, &Words);
  MPI_Request Waited[5], Lost[5];
  for (int Round = 0; Round < 4 + Count; ++Round) {
    for (int Index = 0; Index < 4 + Count; ++Index)
      post(&Waited[Index]);
    post(&Lost[Round]);
    // CHECK-NEXT: stacks.cpp:[[@LINE-1]]:{{[0-9]+}}: note: #1 in 'main'
    MPI_Waitall(5, Waited, MPI_STATUSES_IGNORE);
  }
  solverSetUp();
  // CHECK-NEXT: stacks.cpp:[[@LINE-1]]:{{[0-9]+}}: warning: communicator from MPI_Comm_dup
  // CHECK-NEXT: stacks.cpp.tmp.so: note: #0 in 'solverSetUp' at offset 0x
  // CHECK-NEXT: stacks.cpp:[[@LINE-3]]:{{[0-9]+}}: note: #1 in 'main'
  grid::Halo().build();
  MPI_Finalize();
}
#endif
