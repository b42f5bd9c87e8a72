// A note quotes a condition as the file spells it, and not as it expands.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#define IS_FOLDER(mode) ((((mode)) & 0170000) == (0040000))
#define LEAVE_IF(test) if ((test)) return

void condition_is_a_macro(int mode) {
  MPI_Info hints;
  // CHECK: macro-conditions.c:[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  // CHECK: note: assuming that 'IS_FOLDER(mode)' is true
  if (IS_FOLDER(mode))
    return;
  MPI_Info_free(&hints);
}

void condition_is_an_argument(int mode) {
  MPI_Info hints;
  // CHECK: macro-conditions.c:[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  // CHECK: note: assuming that 'mode > 2' is true
  LEAVE_IF(mode > 2);
  MPI_Info_free(&hints);
}

void freed_on_both_paths(int mode) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  if (IS_FOLDER(mode)) {
    MPI_Info_free(&hints);
    return;
  }
  MPI_Info_free(&hints);
}
