// Stock clang-tidy shows the findings of both engines, with their notes.
// RUN: clang-tidy --load $(mpilint plugin-path) -checks='-*,mpilint-*' %s -- %mpi_flags | %findings %s

// A warning that the project treats as an error does not end the analysis.
// RUN: %exits 1 clang-tidy --load %plugin -checks='-*,mpilint-*' %s -- %mpi_flags -Wall -Werror -DUNUSED | %findings %s

// With no flags for MPI, the mpicc on the PATH says where mpi.h is.
// RUN: clang-tidy --load %plugin %s -- | %findings %s

// Each rule is a check of its own.
// RUN: clang-tidy --load %plugin -checks='-*,mpilint-unmatched-send' %s -- %mpi_flags | count 0
// RUN: clang-tidy --load %plugin -checks='-*,mpilint-*' --list-checks | FileCheck %s --check-prefix=LIST --implicit-check-not=handle-growth
// LIST: mpilint-handle-leak
// LIST: mpilint-unread-info-key
// RUN: %exits 1 clang-tidy --load %plugin --warnings-as-errors='mpilint-*' %s -- %mpi_flags

#include <mpi.h>

int never_freed(void) {
#ifdef UNUSED
  int unused;
#endif
  int size;
  MPI_Group all;
  // CHECK: stock.c:[[@LINE+1]]:3: warning: {{.*}}'all'{{.*}} [mpilint-handle-leak]
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_size(all, &size);
  return size;
}

int lost_on_a_path(int count) {
  MPI_Datatype row;
  // CHECK: stock.c:[[@LINE+1]]:3: warning: {{.*}}'row'{{.*}} [mpilint-handle-leak]
  MPI_Type_contiguous(count, MPI_INT, &row);
  if (count > 100)
    // CHECK: stock.c:[[@LINE+1]]:{{[0-9]+}}: note:
    return 1;
  MPI_Type_free(&row);
  return 0;
}

void freed(int count) {
  MPI_Datatype row;
  MPI_Type_contiguous(count, MPI_INT, &row);
  MPI_Type_free(&row);
}
