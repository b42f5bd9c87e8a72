// A long loop forgets all that its passes may write, and nothing else.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct solver { MPI_Comm comm; int owns, steps; double weight; };

int constant_into_elements(int n) {
  int late[100] = {0};
  MPI_Comm comm;
  // CHECK: loop-writes.c:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < n; i++) {
    MPI_Barrier(comm);
    late[i] = 1;
  }
  if (late[50])
    return 1;
  return MPI_Comm_free(&comm);
}

int through_a_moving_pointer(int n) {
  int bad[100] = {0}, *each;
  MPI_Comm comm;
  // CHECK: loop-writes.c:[[@LINE+1]]:3: warning: communicator 'comm' is not freed on every path
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (each = bad; each < bad + n; each++)
    *each = rand();
  if (bad[50])
    return 1;
  return MPI_Comm_free(&comm);
}

void quiet_freed_by_address(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int step = 0; step < 100; step++)
    if (step == 50) {
      MPI_Comm *old = &comm;
      MPI_Comm_free(old);
    }
}

void quiet_freed_as_a_copy(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int step = 0; step < 100; step++)
    if (step == 50) {
      MPI_Comm old = comm;
      MPI_Comm_free(&old);
    }
}

static MPI_Comm warm_up;
static void end_warm_up(void) { MPI_Comm_free(&warm_up); }

void quiet_global_freed_by_a_callee(void) {
  MPI_Comm_dup(MPI_COMM_WORLD, &warm_up);
  for (int step = 0; step < 100; step++)
    if (step == 50)
      end_warm_up();
  MPI_Comm_dup(MPI_COMM_WORLD, &warm_up);
  end_warm_up();
}

struct run { struct solver *solver; };
static void stop(struct run *run) { MPI_Comm_free(&run->solver->comm); }

void quiet_field_freed_by_a_callee(void) {
  struct solver solver;
  struct run run = {&solver};
  MPI_Comm_dup(MPI_COMM_WORLD, &solver.comm);
  for (int step = 0; step < 100; step++)
    if (step == 50)
      stop(&run);
}

void quiet_freed_by_a_cursor(int count) {
  MPI_Datatype all[3], *next = all;
  for (int i = 0; i < 3; i++)
    MPI_Type_contiguous(i, MPI_INT, &all[i]);
  for (int i = 0; i < count; i++)
    MPI_Type_free(next++);
}

void quiet_freed_by_the_loops_own_pointer(int n) {
  MPI_Datatype all[64];
  for (int i = 0; i < n; i++)
    MPI_Type_contiguous(i, MPI_INT, &all[i]);
  for (int i = 0; i < 2 * n; i += 2) {
    MPI_Datatype *each = all + i / 2;
    MPI_Type_free(each);
  }
}

void quiet_index_set_with_the_handle(const int *wanted, int n) {
  MPI_Comm comm;
  int first = -1;
  for (int i = 0; i < n; i++)
    if (wanted[i] && first < 0) {
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
      first = i;
    }
  if (first >= 0)
    MPI_Comm_free(&comm);
}

void quiet_sum_raised_with_the_handle(const int *wanted, int n) {
  MPI_Comm comm;
  int used = 0, width = 3;
  for (int i = 0; i < n; i++)
    if (wanted[i]) {
      if (used == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
      used += width;
    }
  if (used > 0)
    MPI_Comm_free(&comm);
}

void quiet_counter_behind_a_pointer(int *in, int n, int *count) {
  MPI_Request requests[64];
  *count = 0;
  for (int i = 0; i < n; i++)
    MPI_Irecv(in + i, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &requests[(*count)++]);
  if (*count > 0)
    MPI_Waitall(*count, requests, MPI_STATUSES_IGNORE);
}

int quiet_counter_only_falls(const int *ready) {
  MPI_Comm comm;
  int last = 63;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  while (last > 0 && !ready[last])
    last--;
  if (last >= 64)
    return 1;
  return MPI_Comm_free(&comm);
}

static void tick(struct solver *solver) { solver->steps++; }

void quiet_flag_in_a_structure(int n, int size) {
  struct solver solver = {0};
  MPI_Comm comm;
  if (size > 1) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    solver.owns = 1;
  }
  for (int i = 0; i < n; i++)
    tick(&solver);
  if (solver.owns)
    MPI_Comm_free(&comm);
}

void quiet_flag_beside_real_numbers(int size) {
  struct solver all[40];
  MPI_Comm comm;
  all[0].owns = 0;
  if (size > 1) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    all[0].owns = 1;
  }
  for (int i = 0; i < 40; i++)
    all[i].weight = rand();
  if (all[0].owns)
    MPI_Comm_free(&comm);
}

int checksum;
void add_to_checksum(const int *value) { checksum += *value; }

int quiet_only_read(int n) {
  int sizes[2] = {4, 4};
  const int *view = sizes;
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < n; i++)
    add_to_checksum(view);
  if (sizes[0] != sizes[1])
    return 1;
  return MPI_Comm_free(&comm);
}
