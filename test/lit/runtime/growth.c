// The warning comes while the program runs, and once.
// RUN: %mpicc -g %s -o %t
// RUN: %mpiexec -n 2 mpilint run --growth=20 --dump-signal=USR1 %t 30 2>&1 | %findings %s
// RUN: %mpiexec -n 2 mpilint run --growth=20 --dump-signal=USR1 %t 3 2>&1 | %findings %s --check-prefix=QUIET
// QUIET: mpilint: no findings
//
// By default it comes before MPICH runs out of communicators.
// RUN: (%mpiexec -n 1 mpilint run %t || true) 2>&1 | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: warning: 1000 communicators from here are live at once
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, count = argc > 1 ? atoi(argv[1]) : 2100;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static MPI_Comm comms[2100];
  static MPI_Datatype types[30];
  static void *blocks[30];
  MPI_Win window;

  for (int i = 0; i < count; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  // CHECK: growth.c:[[@LINE-1]]:5: warning: 20 communicators from here are live at once, and piling up (rank 0) [mpilint-handle-growth]
  if (argc == 1)
    MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 0; i < count; i++)
    MPI_Comm_free(&comms[i]);

  // Many in all, but never many at once.
  for (int i = 0; i < 100; i++) {
    MPI_Type_contiguous(2, MPI_INT, &types[0]);
    MPI_Type_free(&types[0]);
  }

  for (int i = 0; i < count; i++)
    MPI_Alloc_mem(4096, MPI_INFO_NULL, &blocks[i]);
  // CHECK: growth.c:[[@LINE-1]]:5: warning: 20 allocations (81920 bytes) from here
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  for (int i = 0; i < count; i++)
    MPI_Win_attach(window, blocks[i], 1024);
  // CHECK: growth.c:[[@LINE-1]]:5: warning: 20 attached regions (20480 bytes) from here
  for (int i = 0; i < count; i++)
    MPI_Win_detach(window, blocks[i]);
  MPI_Win_free(&window);

  if (rank == 0) {
    MPI_Pcontrol(1);
    MPI_Pcontrol(2);
    // CHECK: mpilint: 30 live on rank 0
    // CHECK-NEXT: growth.c:[[@LINE-14]]:5: remark: memory (4096 bytes) from MPI_Alloc_mem is live (30 times, rank 0)
  }
  for (int i = 0; i < count; i++)
    MPI_Free_mem(blocks[i]);
  if (rank == 0) {
    raise(SIGUSR1);
    sleep(1);
    // CHECK: mpilint: 0 live on rank 0
  }
  MPI_Finalize();
  // CHECK: mpilint: 3 findings on ranks 0-1; most live on one rank: attached-bytes 30720, attached-region 30, communicator 30, datatype 1, memory 30, memory-bytes 122880, window 1
}
