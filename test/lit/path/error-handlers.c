// An error that goes to a handler out of sight may end the program.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>

int solve(int size);
int raise_error(int line, int code);

static int log_error(int line, int code) {
  fprintf(stderr, "line %d: error %d\n", line, code);
  return code;
}

#define TRY(handler, call)                                                     \
  do {                                                                         \
    int code = call;                                                           \
    if (code)                                                                  \
      return handler(__LINE__, code);                                          \
  } while (0)

int raised(int size) {
  MPI_Datatype row;
  MPI_Type_contiguous(size, MPI_INT, &row);
  TRY(raise_error, solve(size));
  return MPI_Type_free(&row);
}

int logged(int size) {
  MPI_Datatype row;
  // CHECK: error-handlers.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(size, MPI_INT, &row);
  TRY(log_error, solve(size));
  return MPI_Type_free(&row);
}

int passed_on(int size) {
  MPI_Datatype row;
  // CHECK: error-handlers.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(size, MPI_INT, &row);
  if (size > 100)
    return solve(size);
  return MPI_Type_free(&row);
}

#define RAISE(handler)                                                         \
  do {                                                                         \
    int raised = handler(__LINE__, 1);                                         \
    return raised ? raised : -1;                                               \
  } while (0)

#define PASS_ON(call)                                                          \
  do {                                                                         \
    int code = call;                                                           \
    if (code)                                                                  \
      return code;                                                             \
  } while (0)

int raised_by_way_of_a_variable(int size) {
  MPI_Datatype row;
  MPI_Type_contiguous(size, MPI_INT, &row);
  if (size > 100)
    RAISE(raise_error);
  return MPI_Type_free(&row);
}

int logged_by_way_of_a_variable(int size) {
  MPI_Datatype row;
  // CHECK: error-handlers.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(size, MPI_INT, &row);
  if (size > 100)
    RAISE(log_error);
  return MPI_Type_free(&row);
}

int passed_on_by_a_macro(int size) {
  MPI_Datatype row;
  // CHECK: error-handlers.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path
  MPI_Type_contiguous(size, MPI_INT, &row);
  PASS_ON(solve(size));
  return MPI_Type_free(&row);
}
