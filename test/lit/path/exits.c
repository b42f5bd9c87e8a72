// A handle that some way out of its function leaves behind.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(ok) do { if (!(ok)) return -1; } while (0)
#define CHECK(call) do { int e = (call); if (e != MPI_SUCCESS) return e; } while (0)

int early_return(int n) {
  MPI_Datatype row;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(n, MPI_INT, &row);
  // CHECK: exits.c:[[@LINE+2]]:7: note: assuming that 'n > 8' is true
  // CHECK: exits.c:[[@LINE+2]]:5: note: the function returns here, and 'row' is not freed
  if (n > 8)
    return 1;
  MPI_Type_free(&row);
  return 0;
}

int return_in_macro(const char *path) {
  MPI_Info hints;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  // CHECK: exits.c:[[@LINE+1]]:3: note: the function returns here
  REQUIRE(fopen(path, "r") != NULL);
  MPI_Info_free(&hints);
  return 0;
}

void one_branch(int a, int b) {
  if (a) {
    MPI_Group all;
    // CHECK: exits.c:[[@LINE+1]]:5: warning: group 'all' is not freed on every path
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    if (b)
      MPI_Group_free(&all);
    // CHECK: exits.c:[[@LINE+1]]:3: note: 'all' goes out of scope here
  }
}

int wrong_label(int n) {
  MPI_Comm copy;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: communicator 'copy'
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  switch (n) {
  case 1:
    goto release;
  case 2:
    goto out;
  }
release:
  MPI_Comm_free(&copy);
out:
  return n;
}

// Opening a file fails in ordinary use, and does not abort.
int file_is_missing(const char *path) {
  MPI_Info hints;
  MPI_File file;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: info 'hints'
  MPI_Info_create(&hints);
  // CHECK: note: assuming that this call fails
  CHECK(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDONLY, hints, &file));
  MPI_Info_free(&hints);
  return MPI_File_close(&file);
}

void add(void *, void *, int *, MPI_Datatype *);
void on_error(MPI_Comm *, int *, ...);

int other_kinds(int stop) {
  MPI_Op op;
  MPI_Errhandler handler;
  MPI_Win window;
  MPI_File file;
  MPI_Message message;
  int key;
  double *memory;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: operation 'op' is not freed
  MPI_Op_create(add, 1, &op);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: error handler 'handler' is not freed
  MPI_Comm_create_errhandler(on_error, &handler);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: keyval 'key' is not freed
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, 0);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: memory 'memory' is not freed
  MPI_Alloc_mem(64, MPI_INFO_NULL, &memory);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: window 'window' is not freed
  MPI_Win_create(memory, 64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: file 'file' is not closed
  MPI_File_open(MPI_COMM_SELF, "f", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  // CHECK: exits.c:[[@LINE+1]]:3: warning: message 'message' is not received
  MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  if (stop)
    return 1;
  MPI_Mrecv(memory + 1, 1, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Win_free(&window);
  MPI_Free_mem(memory);
  MPI_Comm_free_keyval(&key);
  MPI_Errhandler_free(&handler);
  MPI_Op_free(&op);
  return 0;
}

int split_gives_everyone_one(int rank, int n) {
  MPI_Comm half;
  // CHECK: exits.c:[[@LINE+1]]:3: warning: communicator 'half'
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  if (n < 0)
    return 1;
  return MPI_Comm_free(&half);
}

// Thirty independent branches are a billion paths.
#define NOISE(k) if (flags[k]) puts("on"); if (flags[k + 1] > 2) puts("high");
int behind_many_branches(const int *flags, int mode) {
  int failed = 0;
  MPI_Datatype row;
  if (mode == 3)
    failed = 1;
  NOISE(0) NOISE(2) NOISE(4) NOISE(6) NOISE(8) NOISE(10) NOISE(12) NOISE(14)
  // CHECK: exits.c:[[@LINE+1]]:3: warning: datatype 'row'
  MPI_Type_contiguous(2, MPI_INT, &row);
  NOISE(16) NOISE(18) NOISE(20) NOISE(22) NOISE(24) NOISE(26) NOISE(28)
  if (failed)
    return 1;
  return MPI_Type_free(&row);
}

int quiet_when_mpi_fails(void) {
  MPI_Datatype pair, quad;
  CHECK(MPI_Type_contiguous(2, MPI_INT, &pair));
  CHECK(MPI_Type_contiguous(2, pair, &quad));
  CHECK(MPI_Type_commit(&quad));
  CHECK(MPI_Type_free(&pair));
  return MPI_Type_free(&quad);
}

_Noreturn void die(void);
static void fail(const char *why) {
  fputs(why, stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int quiet_when_aborting(int n) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  if (n == 1) {
    MPI_Abort(copy, 1);
    return 1;
  }
  if (n == 2)
    exit(1);
  if (n == 3)
    die();
  if (n == 4) {
    fail("four");
    return 1;
  }
  return MPI_Comm_free(&copy);
}

int quiet_with_cleanup_label(int n) {
  int status = 1;
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Info hints = MPI_INFO_NULL;
  if (n < 0)
    goto out;
  MPI_Type_contiguous(n, MPI_INT, &row);
  if (__builtin_expect(n > 9, 0))
    goto out;
  MPI_Info_create(&hints);
  status = 0;
out:
  if (MPI_INFO_NULL != hints)
    MPI_Info_free(&hints);
  if (!(row == MPI_DATATYPE_NULL))
    MPI_Type_free(&row);
  return status;
}
