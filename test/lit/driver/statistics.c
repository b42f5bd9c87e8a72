// RUN: %exits 1 mpilint check --statistics %s -- %mpi_flags 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: %exits 1 mpilint check --statistics=list %s -- %mpi_flags 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LIST

#include <mpi.h>

void elsewhere(MPI_Info *);

void three(void) {
  MPI_Info freed, leaked, lost;
  MPI_Info_create(&freed);
  MPI_Info_create(&leaked);
  // LIST: statistics.c:[[@LINE+1]]:3: remark: lost to unknown code
  MPI_Info_create(&lost);
  elsewhere(&lost);
  MPI_Info_free(&freed);
}

// CHECK: creation sites: 3 (1 proved freed, 1 reported, 1 lost to unknown code, 0 cut
