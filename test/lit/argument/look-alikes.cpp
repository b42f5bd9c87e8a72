// Correct idioms that resemble an invalid argument, each beside the fault that it resembles.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <cstdlib>

#define WORLD MPI_COMM_WORLD
#define SUM(in, out) MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, WORLD)

static void least(double &value) {
  double all;
  MPI_Allreduce(&value, &all, 1, MPI_DOUBLE, MPI_MIN, WORLD);
  value = all;
}
static void one(double *value) { *value = 1; }
static void two(double &value) { value = 2; }
void reals_get_their_values(double *sum) {
  double by_reference = 1, by_pointer, by_helper, by_alias, by_lambda, array[1];
  struct { double value; } record;
  least(by_reference);
  one(&by_pointer);
  two(by_helper);
  double &alias = by_alias;
  alias = array[0] = record.value = 3;
  [&] { by_lambda = 4; }();
  auto *heap = static_cast<double *>(std::malloc(sizeof(double)));
  *heap = 5;
  SUM(&by_pointer, sum);
  SUM(&by_helper, sum);
  SUM(&by_alias, sum);
  SUM(&by_lambda, sum);
  SUM(array, sum);
  SUM(&record, sum);
  SUM(&record.value, sum);
  SUM(heap, sum);
  std::free(heap);
}
double swapped(double mine) {
  double total;
  // CHECK: :[[@LINE+1]]:3: warning: the send buffer 'total' is not initialized
  MPI_Allreduce(&total, &mine, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  return total;
}

static void share_if_given(int *option) {
  char given = option != nullptr;
  MPI_Bcast(&given, 1, MPI_CHAR, 0, WORLD);
  if (given)
    MPI_Bcast(option, 1, MPI_INT, 0, WORLD);
}
static void share(int *option) { MPI_Bcast(option, 1, MPI_INT, 0, WORLD); }
void options_are_left_out() {
  share_if_given(nullptr);
  // CHECK: :[[@LINE+1]]:3: warning: the buffer is null
  share(nullptr);
}

void child_reports(float *time) {
  MPI_Comm parent;
  MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL)
    MPI_Reduce(time, nullptr, 1, MPI_FLOAT, MPI_MAX, 0, parent);
}
void root_has_no_room(float *time) {
  // CHECK: :[[@LINE+1]]:3: warning: the buffer is null
  MPI_Reduce(time, nullptr, 1, MPI_FLOAT, MPI_MAX, 0, WORLD);
}

void cancels(int *flag) {
  MPI_Request message, meeting;
  MPI_Irecv(flag, 1, MPI_INT, 0, 0, WORLD, &message);
  MPI_Cancel(&message);
  MPI_Wait(&message, MPI_STATUS_IGNORE);
  MPI_Ibarrier(WORLD, &meeting);
  // CHECK: :[[@LINE+1]]:3: warning: the request 'meeting' is a collective call's, which cannot be cancelled
  MPI_Cancel(&meeting);
  MPI_Wait(&meeting, MPI_STATUS_IGNORE);
}
