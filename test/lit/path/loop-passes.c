// Which passes of a loop are run, and what those that stand for the rest show.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DCAREFUL | count 0
#include <mpi.h>

#ifdef CAREFUL
#define IF_CAREFUL(code) code
#else
#define IF_CAREFUL(code)
#endif

void overwritten_in_late_passes(int n) {
  MPI_Comm comm = MPI_COMM_NULL;
  for (int i = 0; i < n; i++)
    if (i > 100) {
      IF_CAREFUL(if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);)
      // CHECK: loop-passes.c:[[@LINE+1]]:7: warning: communicator 'comm' is overwritten
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }
  if (comm != MPI_COMM_NULL)
    MPI_Comm_free(&comm);
}

void dies_in_a_late_pass(const int *skip, int n) {
  for (int i = 0; i < n; i++)
    if (i > 10) {
      MPI_Datatype block;
      // CHECK: loop-passes.c:[[@LINE+1]]:7: warning: datatype 'block' is not freed on every path
      MPI_Type_contiguous(2, MPI_INT, &block);
      if (skip[i]) {
        IF_CAREFUL(MPI_Type_free(&block);)
        continue;
      }
      MPI_Type_free(&block);
    }
}

void dies_in_one_pass(const int *owner, int n, int rank, int skip) {
  for (int i = 0; i < n; i++)
    if (owner[i] == rank) {
      MPI_Datatype block;
      // CHECK: loop-passes.c:[[@LINE+1]]:7: warning: datatype 'block' is not freed on every path
      MPI_Type_contiguous(i, MPI_INT, &block);
      if (skip) {
        IF_CAREFUL(MPI_Type_free(&block);)
        continue;
      }
      MPI_Type_free(&block);
    }
}

void bound_is_a_pointer(void) {
  MPI_Datatype face[6], *end = face + 5 IF_CAREFUL(+ 1);
  for (int i = 0; i < 6; i++)
    // CHECK: loop-passes.c:[[@LINE+1]]:5: warning: datatype 'face[i]'
    MPI_Type_contiguous(i, MPI_INT, &face[i]);
  for (MPI_Datatype *each = face; each < end; each++)
    MPI_Type_free(each);
}

void bound_is_computed(void) {
  MPI_Datatype face[6];
  int dimensions = 3;
  for (int i = 0; i < 2 * dimensions; i++)
    // CHECK: loop-passes.c:[[@LINE+1]]:5: warning: datatype 'face[i]'
    MPI_Type_contiguous(i, MPI_INT, &face[i]);
  for (int i = 0; i < 2 * dimensions - 1 IF_CAREFUL(+ 1); i++)
    MPI_Type_free(&face[i]);
}

int after_short_nested_loops(int fails) {
  MPI_Comm comm;
  // CHECK: loop-passes.c:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int x = 0; x < 8; x++)
    for (int y = 0; y < 8; y++)
      for (int z = 0; z < 8; z++) {
        MPI_Datatype block;
        MPI_Type_contiguous(x + y + z, MPI_INT, &block);
        MPI_Type_free(&block);
      }
  if (fails) {
    IF_CAREFUL(MPI_Comm_free(&comm);)
    return 1;
  }
  return MPI_Comm_free(&comm);
}

int quiet_short_product(void) {
  int sizes[3] = {2, 2, 2}, ranks = 1;
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int d = 0; d < 3; d++)
    ranks *= sizes[d];
  if (ranks != 8)
    return 1;
  return MPI_Comm_free(&comm);
}

int quiet_search_of_a_table(void) {
  int sizes[8] = {1, 2, 4, 8, 16, 32, 64, 128};
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < 8; i++)
    if (sizes[i] == 0)
      return 1;
  return MPI_Comm_free(&comm);
}

void quiet_count_is_not_negative(int *in, int children) {
  MPI_Request requests[64];
  MPI_Irecv(in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
  for (int i = 0; i < children; i++)
    MPI_Irecv(in + 1 + i, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &requests[1 + i]);
  if (children + 1 > 0)
    MPI_Waitall(children + 1, requests, MPI_STATUSES_IGNORE);
}

struct context { MPI_Comm *comm; };
static void stop_at_last(struct context *context, int step) {
  if (step == 99)
    MPI_Comm_free(context->comm);
}
static void (*hook)(struct context *, int) = stop_at_last;

void quiet_call_through_a_pointer(int dry) {
  MPI_Comm comm;
  struct context context = {&comm};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (dry) {
    MPI_Comm_free(&comm);
    return;
  }
  for (int step = 0; step < 100; step++)
    hook(&context, step);
}
