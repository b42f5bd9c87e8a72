// Ranks that part on an error, and those that only seem to.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
_Noreturn void give_up(int code);
static int me;
static MPI_Comm library;

static int rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

void root_finalizes(const char *path, int *length) {
  if (rank_in(WORLD) == 0 && !fopen(path, "r")) {
    MPI_Finalize();
    exit(1);
  }
  // CHECK: :[[@LINE+2]]:3: warning: 'MPI_Bcast' is called by only some ranks
  // CHECK: :[[@LINE-4]]:5: note: the others finalize MPI here
  MPI_Bcast(length, 1, MPI_INT, 0, WORLD);
}

void all_finalize(int *length) {
  if (*length < 0) {
    if (rank_in(WORLD) == 0)
      puts("no length");
    MPI_Finalize();
    exit(1);
  }
  MPI_Bcast(length, 1, MPI_INT, 0, WORLD);
}

void root_never_returns(int *length) {
  if (rank_in(WORLD) == 0 && *length > 3)
    give_up(0);
  MPI_Bcast(length, 1, MPI_INT, 0, WORLD);
}

int root_keeps_its_error(MPI_Comm comm, const char *path) {
  int error = 0;
  if (rank_in(comm) == 0) {
    if (!fopen(path, "w"))
      error = 2;
  }
  if (!error)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(comm);
  return error;
}

int root_shares_its_error(MPI_Comm comm, const char *path) {
  int error = 0;
  if (rank_in(comm) == 0) {
    if (!fopen(path, "w"))
      error = 2;
  }
  MPI_Bcast(&error, 1, MPI_INT, 0, comm);
  if (!error)
    MPI_Barrier(comm);
  return error;
}

void library_open(void) {
  MPI_Comm_dup(WORLD, &library);
  MPI_Comm_rank(library, &me);
}
void library_close(void) { MPI_Comm_free(&library); }

void on_the_librarys_copy(void) {
  if (me == 0)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(library);
}

void writes(int *cells) {
  MPI_File shared, own;
  MPI_File_open(WORLD, "all", MPI_MODE_WRONLY, MPI_INFO_NULL, &shared);
  MPI_File_open(MPI_COMM_SELF, "one", MPI_MODE_WRONLY, MPI_INFO_NULL, &own);
  if (rank_in(WORLD) == 0) {
    MPI_File_write_all(own, cells, 1, MPI_INT, MPI_STATUS_IGNORE);
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_File_write_all' is called by only some ranks
    MPI_File_write_all(shared, cells, 1, MPI_INT, MPI_STATUS_IGNORE);
  }
  MPI_File_close(&own);
  MPI_File_close(&shared);
}

static void as_root(double *sum) { MPI_Reduce(MPI_IN_PLACE, sum, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
static void as_worker(double *sum) { MPI_Reduce(sum, NULL, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
void each_has_its_role(double *sum) { (rank_in(WORLD) ? as_worker : as_root)(sum); }

static void fail_together(void) {
  MPI_Barrier(WORLD);
  exit(1);
}
static void check(int cell) {
  if (cell < 0)
    fail_together();
}
void a_failing_callee_is_no_mismatch(const int *cells) {
  for (int i = 0; i < rank_in(WORLD); i++)
    check(cells[i]);
}
