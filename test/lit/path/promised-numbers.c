// What MPI and the program's types promise about numbers rules paths out.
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

void root_tells_the_others(const char *path) {
  int rank, opened = 1;
  MPI_File file;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    // CHECK: :[[@LINE+1]]:15: warning: file 'file' is not closed on every path
    opened = !MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_Bcast(&opened, 1, MPI_INT, EITHER(0, 1), MPI_COMM_WORLD);
  if (!opened)
    return;
  if (rank == 0)
    MPI_File_close(&file);
}

void opens_on_all_or_none(const char *path) {
  MPI_File file;
  MPI_Comm openers = MPI_COMM_WORLD;
  // CHECK: :[[@LINE+1]]:21: warning: file 'file' is not closed on every path
  int any, failed = MPI_File_open(EITHER(openers, MPI_COMM_SELF), path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != 0;
  MPI_Allreduce(&failed, &any, 1, MPI_INT, MPI_MAX, openers);
  if (any)
    return;
  MPI_File_close(&file);
}

void class_of_the_error(const char *path, int other) {
  MPI_File file;
  // CHECK: :[[@LINE+1]]:21: warning: file 'file' is not closed on every path
  int kind, error = MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_Error_class(EITHER(error, other), &kind);
  if (kind != MPI_SUCCESS)
    return;
  MPI_File_close(&file);
}

void asks_twice_who_is_a_member(MPI_Group group, int *errors) {
  int member;
  MPI_Comm comm;
  MPI_Group_rank(group, &member);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_create(MPI_COMM_WORLD, group, &comm);
  if (comm != MPI_COMM_NULL && member == EITHER(MPI_UNDEFINED, 1))
    ++*errors;
  if (comm != MPI_COMM_NULL && member != EITHER(MPI_UNDEFINED, 1))
    MPI_Comm_free(&comm);
}

void same_group_again(MPI_Group group, int *errors) {
  asks_twice_who_is_a_member(group, errors);
  asks_twice_who_is_a_member(group, errors);
}

#ifdef WRONG
enum mode { FAST, SAFE, CHECKED };
#else
enum mode { FAST, SAFE };
#endif

void every_enumerator(enum mode mode) {
  MPI_Info hints;
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  if (mode == FAST)
    MPI_Info_free(&hints);
  else if (mode == SAFE)
    MPI_Info_free(&hints);
}
