// Paths are merged where they meet. Each defect here lies on a path that comes
// second to such a place, and differs from the first in just one way.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DCAREFUL | count 0
#include <mpi.h>
#include <stdlib.h>

#ifdef CAREFUL
#define IF_CAREFUL(code) code
#else
#define IF_CAREFUL(code)
#endif

int value_of_a_choice(int rows) {
  MPI_Comm comm;
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int empty = rows == 0 ? 1 : 0;
  if (empty) {
    IF_CAREFUL(MPI_Comm_free(&comm);)
    return 1;
  }
  return MPI_Comm_free(&comm);
}

static int commit_with_status(MPI_Datatype *type, int n) {
  int status = 0;
  MPI_Type_commit(type);
  if (n > 100)
    status = 1;
  return status;
}

int number_returned(int n) {
  MPI_Datatype row;
  // CHECK: joins.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(n, MPI_INT, &row);
  if (commit_with_status(&row, n)) {
    IF_CAREFUL(MPI_Type_free(&row);)
    return 1;
  }
  return MPI_Type_free(&row);
}

static int commit_and_count(MPI_Datatype *type, int error, int n) {
  MPI_Type_commit(type);
  if (error < 0)
    return error;
  return n;
}

int return_taken(int error, int n) {
  MPI_Datatype row;
  if (n < 1)
    return 0;
  // CHECK: joins.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(n, MPI_INT, &row);
  if (commit_and_count(&row, error, n) < 0) {
    IF_CAREFUL(MPI_Type_free(&row);)
    return 1;
  }
  return MPI_Type_free(&row);
}

static MPI_Comm *either(MPI_Comm *a, MPI_Comm *b, int first) { return first ? a : b; }

void address_returned(int first) {
  MPI_Comm rows, columns;
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'rows' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &rows);
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'columns' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &columns);
  MPI_Comm_free(either(&rows, &columns, first));
  IF_CAREFUL(MPI_Comm_free(either(&columns, &rows, first));)
}

void constant_in_a_variable(MPI_Comm *given, int size) {
  MPI_Comm comm = *given;
  if (size == 1)
    comm = MPI_COMM_SELF;
  MPI_Barrier(comm);
  IF_CAREFUL(if (comm != MPI_COMM_SELF))
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'comm' is freed while it is the predefined handle MPI_COMM_SELF
  MPI_Comm_free(&comm);
}

void finalized(int failed, int *cells, int n) {
  MPI_Comm comm;
  if (failed) {
    MPI_Finalize();
    IF_CAREFUL(return;)
  }
  for (int i = 0; i < n; i++)
    cells[i] = rand();
  // CHECK: joins.c:[[@LINE+1]]:3: warning: 'MPI_Comm_dup' is called after MPI is finalized
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_free(&comm);
}

struct solver { MPI_Comm comm; int owns; };

int no_handle_yet(int size, int fails) {
  struct solver first = {.owns = 0};
  MPI_Comm own, second;
  if (size > 1) {
    MPI_Barrier(MPI_COMM_WORLD);
  } else {
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    first.owns = 1;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (first.owns)
    return MPI_Comm_free(&own);
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'second' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  if (fails) {
    IF_CAREFUL(MPI_Comm_free(&second);)
    return 1;
  }
  return MPI_Comm_free(&second);
}

struct options { int quick, a, b, c; };

// The tests of other fields, even repeated ones, decide nothing.
int condition_tested_again(const struct options *given) {
  MPI_Comm comm;
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (given->quick) MPI_Barrier(comm);
  if (given->a) MPI_Barrier(comm);
  if (given->b) MPI_Barrier(comm);
  if (given->c) MPI_Barrier(comm);
  if (given->a) MPI_Barrier(comm);
  if (given->b) MPI_Barrier(comm);
  if (given->c) MPI_Barrier(comm);
  if (given->quick) {
    IF_CAREFUL(MPI_Comm_free(&comm);)
    return 1;
  }
  return MPI_Comm_free(&comm);
}

void destroy(struct solver *solver) {
  MPI_Comm_free(&solver->comm);
  free(solver);
}

// A path is followed past its last MPI call if it goes on to free memory.
int holder_freed(struct solver *solver, int fails) {
  // CHECK: joins.c:[[@LINE+1]]:3: warning: communicator 'solver->comm' is not freed before the memory that holds it is freed
  MPI_Comm_dup(MPI_COMM_WORLD, &solver->comm);
  if (fails) {
    IF_CAREFUL(MPI_Comm_free(&solver->comm);)
    free(solver);
    return 1;
  }
  return 0;
}
