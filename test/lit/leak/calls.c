// Summaries: factories, borrowers, adopters and recursion, in another file.
// RUN: %exits 1 mpilint check %s %S/Inputs/helpers.c -- %mpi_flags | %findings %s
#include <mpi.h>

MPI_Datatype make_row(int n);
int make_if(int wanted, MPI_Comm *made);
int make_or_fail(int n, MPI_Datatype *made);
int bytes_of(MPI_Datatype type);
MPI_Datatype same(MPI_Datatype type);
void drop(MPI_Datatype type);
void sync_times(MPI_Comm comm, int times);
void drop_after(MPI_Comm comm, int times);

void result(void) {
  // CHECK: :[[@LINE+1]]:23: warning: datatype 'lost' is never freed
  MPI_Datatype lost = make_row(2), freed = make_row(3);
  bytes_of(same(lost));
  drop(same(freed));
}

void straight_to_a_callee(void) {
  // CHECK: :[[@LINE+1]]:12: warning: new datatype is never freed
  bytes_of(make_row(2));
  drop(make_row(2));
}

void only_when_asked(void) {
  MPI_Comm lost, never_made;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'lost' is never freed
  make_if(1, &lost);
  make_if(0, &never_made);
}

void factory_that_cleans_up_on_errors(int n) {
  MPI_Datatype lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'lost' is never freed
  make_or_fail(n, &lost);
  if (make_or_fail(n, &freed) == 0)
    MPI_Type_free(&freed);
}

void recursion(void) {
  MPI_Comm lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'lost' is never freed
  MPI_Comm_dup(MPI_COMM_WORLD, &lost);
  MPI_Comm_dup(MPI_COMM_WORLD, &freed);
  sync_times(lost, 3);
  drop_after(freed, 3);
}

void widen(MPI_Datatype *type);

void replaced_by_a_callee(void) {
  MPI_Datatype type = make_row(2);
  widen(&type);
  MPI_Type_free(&type);
}

void through_a_pointer(int *cells, int standard, int (*given)()) {
  MPI_Datatype row, column;
  int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm) = MPI_Ssend;
  if (standard)
    send = MPI_Send;
  // CHECK: calls.c:[[@LINE+1]]:3: warning: datatype 'row' is never freed
  MPI_Type_dup(MPI_INT, &row);
  send(cells, 1, row, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Type_dup(MPI_INT, &column);
  given(cells, 1, column, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}
