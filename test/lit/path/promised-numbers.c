// What MPI promises about ranks and the results of reductions rules paths out.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DWRONG | %findings %s
#include <mpi.h>

#ifdef WRONG
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

void neighbour_or_none(MPI_Comm grid) {
  int left, right;
  MPI_Cart_shift(grid, 0, 1, &left, &right);
  MPI_Info hints;
  if (left != MPI_PROC_NULL)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  if (left >= EITHER(0, 2))
    MPI_Info_free(&hints);
}

void nothing_to_do_anywhere(int mine) {
  int most;
  MPI_Info hints;
  if (mine > 0)
    // CHECK: :[[@LINE+1]]:5: warning: info 'hints' is not freed on every path
    MPI_Info_create(&hints);
  MPI_Allreduce(&mine, &most, 1, MPI_INT, EITHER(MPI_MAX, MPI_MIN), MPI_COMM_WORLD);
  if (most <= 0)
    return;
  if (mine > 0)
    MPI_Info_free(&hints);
}

void agreed_failure(int failed) {
  MPI_Info hints = MPI_INFO_NULL;
  int any = failed;
  if (!failed)
    MPI_Info_create(&hints);
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, EITHER(MPI_LOR, MPI_LAND), MPI_COMM_WORLD);
  if (any) {
    if (!failed)
      MPI_Info_free(&hints);
    return;
  }
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is freed while it is the null handle
  MPI_Info_free(&hints);
}
