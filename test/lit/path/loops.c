// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

int after_long_loops(int *cells, int n) {
  MPI_Datatype row;
  int sum = 0;
  // CHECK: loops.c:[[@LINE+1]]:3: warning: datatype 'row' is not freed on every path{{( \[|; the leak happens once)}}
  MPI_Type_contiguous(4, MPI_INT, &row);
  MPI_Type_commit(&row);
  for (int i = 0; i < 100000; i++)
    for (int j = 0; j < 500; j++)
      sum += cells[j];
  for (int i = 0; i < 1000; i++)
    MPI_Bcast(cells, 1, row, 0, MPI_COMM_WORLD);
  int k = 0;
again:
  if (++k < 77)
    goto again;
  do
    MPI_Barrier(MPI_COMM_WORLD);
  while (++k < 900);
  if (sum < n)
    return 1;
  return MPI_Type_free(&row);
}

void late_return(void) {
  MPI_Comm copy;
  // CHECK: loops.c:[[@LINE+1]]:3: warning: communicator 'copy'
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  for (int step = 0; step < 1000; step++)
    if (step == 700)
      return;
  MPI_Comm_free(&copy);
}

void every_pass(void) {
  MPI_Datatype block;
  for (int step = 1; step <= 50; step++)
    // CHECK: loops.c:[[@LINE+1]]:5: warning: datatype 'block' is overwritten before it is freed; the leak repeats
    MPI_Type_contiguous(step, MPI_INT, &block);
  MPI_Type_free(&block);
}

void every_tenth_pass(void) {
  MPI_Comm comm;
  for (int step = 0; step < 1000; step++) {
    if (step % 10 == 0)
      // CHECK: loops.c:[[@LINE+1]]:7: warning: communicator 'comm' is overwritten
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Barrier(comm);
  }
  MPI_Comm_free(&comm);
}

void skipped_by_continue(const int *sizes, int n) {
  for (int i = 0; i < n; i++) {
    MPI_Datatype block;
    // CHECK: loops.c:[[@LINE+1]]:5: warning: datatype 'block' is not freed on every path; the leak repeats
    MPI_Type_contiguous(sizes[i], MPI_INT, &block);
    if (sizes[i] == 0)
      continue;
    MPI_Type_free(&block);
    // CHECK: loops.c:[[@LINE+1]]:3: note: 'block' goes out of scope here
  }
}

void one_short(void) {
  MPI_Datatype face[6];
  for (int i = 0; i < 6; i++)
    // CHECK: loops.c:[[@LINE+1]]:5: warning: datatype 'face[i]'
    MPI_Type_contiguous(i, MPI_INT, &face[i]);
  for (int i = 0; i < 5; i++)
    MPI_Type_free(&face[i]);
}

int array_and_early_return(int n, int stop) {
  MPI_Datatype *types = malloc(n * sizeof *types);
  for (int i = 0; i < n; i++)
    // CHECK: loops.c:[[@LINE+1]]:5: warning: datatype 'types[i]'
    MPI_Type_contiguous(i, MPI_INT, &types[i]);
  if (stop)
    return 1;
  for (int i = 0; i < n; i++)
    MPI_Type_free(&types[i]);
  free(types);
  return 0;
}

void last_of_many(void) {
  MPI_Comm comm = MPI_COMM_NULL;
  for (int i = 0; i < 100; i++) {
    if (comm != MPI_COMM_NULL)
      MPI_Comm_free(&comm);
    // CHECK: loops.c:[[@LINE+1]]:5: warning: communicator 'comm' is not freed on every path [
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }
}

void quiet_freed_in_the_last_pass(void) {
  MPI_Comm comm;
  for (int i = 0; i < 100; i++) {
    if (i > 0)
      MPI_Comm_free(&comm);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (i == 99)
      MPI_Comm_free(&comm);
  }
}

void quiet_arrays(int n, const int *wanted) {
  MPI_Datatype many[100], some[100];
  int count = 0;
  for (int i = 0; i < 100; i++) {
    MPI_Type_contiguous(i, MPI_INT, &many[i]);
    if (wanted[i])
      MPI_Type_dup(many[i], &some[count++]);
  }
  for (int i = 99; i >= 0; i--)
    MPI_Type_free(many + i);
  if (count > 0)
    for (MPI_Datatype *p = some; p != some + count; p++)
      MPI_Type_free(p);
}

struct link { struct link *next; MPI_Comm comm; };

void quiet_list(int n) {
  struct link *head = NULL;
  while (n--) {
    struct link *made = malloc(sizeof *made);
    MPI_Comm_dup(MPI_COMM_WORLD, &made->comm);
    made->next = head;
    head = made;
  }
  while (head) {
    struct link *next = head->next;
    MPI_Comm_free(&head->comm);
    free(head);
    head = next;
  }
}

void quiet_first_and_last(int n) {
  MPI_Comm comm;
  for (int i = 0; i < n; i++) {
    if (i == 0)
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Barrier(comm);
    if (i == n - 1)
      MPI_Comm_free(&comm);
  }
}

void quiet_flags(const int *wanted, int owns) {
  MPI_Comm lazy, outer;
  int made = 0;
  if (owns)
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
  for (int i = 0; i < 1000; i++)
    if (wanted[i] && !made) {
      MPI_Comm_dup(MPI_COMM_WORLD, &lazy);
      made = 1;
    }
  if (made)
    MPI_Comm_free(&lazy);
  if (owns)
    MPI_Comm_free(&outer);
}

void quiet_replaced(int n) {
  MPI_Datatype type = MPI_DATATYPE_NULL, wider;
  for (int i = 0; i < n; i++) {
    if (type != MPI_DATATYPE_NULL)
      MPI_Type_free(&type);
    MPI_Type_contiguous(i, MPI_INT, &type);
  }
  for (int i = 0; i < 30; i++) {
    MPI_Type_contiguous(2, type, &wider);
    MPI_Type_free(&type);
    type = wider;
  }
  MPI_Type_free(&type);
}

void one_pass_of_many(int *cell, const int *owner, int n, int rank) {
  MPI_Request last = MPI_REQUEST_NULL, own = MPI_REQUEST_NULL;
  for (int i = 0; i < n; i++)
    if (i == n - 1)
      MPI_Irecv(cell, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &last);
  for (int i = 0; i < n; i++) {
    if (owner[i] != rank)
      continue;
    MPI_Irecv(cell, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &own);
  }
  MPI_Wait(&last, MPI_STATUS_IGNORE);
  MPI_Wait(&own, MPI_STATUS_IGNORE);
}

void all_passes_but_one(int *cell, int n, int rank) {
  MPI_Request other = MPI_REQUEST_NULL, even = MPI_REQUEST_NULL;
  for (int i = 0; i < n; i++)
    if (i != rank)
      // CHECK: loops.c:[[@LINE+1]]:7: warning: request 'other' is overwritten
      MPI_Irecv(cell, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &other);
  for (int i = 0; i < n; i++)
    if (i % 2 == 0)
      // CHECK: loops.c:[[@LINE+1]]:7: warning: request 'even' is overwritten
      MPI_Irecv(cell, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &even);
  MPI_Wait(&other, MPI_STATUS_IGNORE);
  MPI_Wait(&even, MPI_STATUS_IGNORE);
}

void skips_an_element(void) {
  MPI_Group some[3], all[3];
  for (int round = 0; round < 100; round++)
    for (int i = 0; i < 3; i++) {
      // CHECK: loops.c:[[@LINE+1]]:7: warning: group 'some[i]'
      MPI_Comm_group(MPI_COMM_WORLD, &some[i]);
      if (i < 2)
        MPI_Group_free(&some[i]);
    }
  for (int round = 0; round < 100; round++)
    for (int i = 0; i < 3; i++) {
      MPI_Comm_group(MPI_COMM_WORLD, &all[i]);
      if (i < 3)
        MPI_Group_free(&all[i]);
    }
}

void all_are_members(MPI_Group some, int rank) {
  MPI_Group everyone;
  MPI_Comm whole, part;
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  // CHECK: loops.c:[[@LINE+1]]:3: warning: communicator 'whole' is not freed on every path
  MPI_Comm_create(MPI_COMM_WORLD, everyone, &whole);
  MPI_Comm_create(MPI_COMM_WORLD, some, &part);
  MPI_Group_free(&everyone);
  if (rank < 2) {
    MPI_Comm_free(&part);
    MPI_Comm_free(&whole);
  }
}
