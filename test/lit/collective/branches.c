// Without a main, so that no simulated run helps.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define SUM(in, out, comm) MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, comm)

static int rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

void root_only(MPI_Comm comm, int *steps) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+3]]:{{.*}} warning: 'MPI_Bcast' is called by only some ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-2]]:{{.*}} note: the result of 'rank_in' can differ between ranks
    // CHECK: :[[@LINE-8]]:{{.*}} note: it depends on the rank, which is read here
    MPI_Bcast(steps, 1, MPI_INT, 0, comm);
}

void both_sides(MPI_Comm comm, int *steps, int given) {
  if (rank_in(comm) == 0)
    MPI_Bcast(&given, 1, MPI_INT, 0, comm);
  else
    MPI_Bcast(steps, 1, MPI_INT, 0, comm);
}

void in_two_tests(MPI_Comm comm) {
  int rank = rank_in(comm);
  if (rank == 0)
    MPI_Barrier(comm);
  if (rank != 0)
    MPI_Barrier(comm);
}

void others_abort(MPI_Comm comm) {
  if (rank_in(comm) > 7)
    MPI_Abort(comm, 1);
  MPI_Barrier(comm);
}

void on_the_leaders_communicator(MPI_Comm node, MPI_Comm leaders) {
  if (rank_in(node) == 0)
    MPI_Barrier(leaders);
  if (rank_in(WORLD) == 0)
    MPI_Barrier(MPI_COMM_SELF);
}

void no_evidence(MPI_Comm comm, int verbose) {
  if (verbose)
    MPI_Barrier(comm);
}

void nothing_here(MPI_Comm comm, int mine, int *total) {
  if (mine == 0)
    return;
  // CHECK: :[[@LINE+4]]:{{.*}} warning: 'MPI_Allreduce' is called by only some ranks [mpilint-collective-mismatch]
  // CHECK: :[[@LINE-3]]:{{.*}} note: 'mine == 0' can differ between ranks
  // CHECK: :[[@LINE-3]]:{{.*}} note: the others leave here
  // CHECK: :[[@LINE+1]]:{{.*}} note: it is each rank's own share of what is combined here
  SUM(&mine, total, comm);
}

void local_twin(MPI_Comm comm, int failed) {
  int anywhere;
  SUM(&failed, &anywhere, comm);
  if (failed)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Barrier' is called by only some ranks [mpilint-collective-mismatch]
    MPI_Barrier(comm);
}

void reduced_twin(MPI_Comm comm, int failed) {
  int anywhere;
  SUM(&failed, &anywhere, comm);
  if (anywhere)
    MPI_Barrier(comm);
}

void scattered(MPI_Comm comm, int *shares) {
  int mine;
  MPI_Scatter(shares, 1, MPI_INT, &mine, 1, MPI_INT, 0, comm);
  for (int i = 0; i < mine; i++)
    // CHECK: :[[@LINE+3]]:{{.*}} warning: 'MPI_Barrier' is called more often by some ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-2]]:{{.*}} note: 'i < mine' can differ between ranks
    // CHECK: :[[@LINE-4]]:{{.*}} note: it depends on what each rank receives here
    MPI_Barrier(comm);
}

void set_by_one_rank(MPI_Comm comm) {
  int stop = 0;
  if (rank_in(comm) == 0)
    stop = 1;
  if (!stop)
    // CHECK: :[[@LINE+4]]:{{.*}} warning: 'MPI_Barrier' is called by only some ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-2]]:{{.*}} note: 'stop' can differ between ranks
    // CHECK: :[[@LINE-4]]:{{.*}} note: only some ranks set it here
    // CHECK: :[[@LINE-88]]:{{.*}} note: it depends on the rank, which is read here
    MPI_Barrier(comm);
}

void set_and_broadcast(MPI_Comm comm) {
  int rounds = 0;
  if (rank_in(comm) == 0)
    rounds = getchar();
  MPI_Bcast(&rounds, 1, MPI_INT, 0, comm);
  for (int i = 0; i < rounds; i++)
    MPI_Barrier(comm);
}

void other_call(MPI_Comm comm, int *in, int *out) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+4]]:{{.*}} warning: 'MPI_Barrier' meets MPI_Allreduce on other ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-2]]:{{.*}} note: the result of 'rank_in' can differ between ranks
    // CHECK: :[[@LINE+4]]:{{.*}} note: the others call this
    // CHECK: :[[@LINE-106]]:{{.*}} note: it depends on the rank, which is read here
    MPI_Barrier(comm);
  else
    SUM(in, out, comm);
}

void other_order(MPI_Comm comm, int *data) {
  if (rank_in(comm) % 2) {
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Bcast' meets MPI_Barrier on other ranks [mpilint-collective-mismatch]
    MPI_Bcast(data, 1, MPI_INT, 0, comm);
    MPI_Barrier(comm);
  } else {
    MPI_Barrier(comm);
    MPI_Bcast(data, 1, MPI_INT, 0, comm);
  }
}

void other_root(MPI_Comm comm, int *data) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Bcast' has root 0 here, but root 1 on other ranks [mpilint-collective-mismatch]
    MPI_Bcast(data, 1, MPI_INT, 0, comm);
  else
    MPI_Bcast(data, 1, MPI_INT, 1, comm);
}

void other_operation(MPI_Comm comm, int *in, int *out) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Allreduce' has MPI_MAX here, but MPI_SUM on other ranks [mpilint-collective-mismatch]
    MPI_Allreduce(in, out, 1, MPI_INT, MPI_MAX, comm);
  else
    SUM(in, out, comm);
}

void other_data(MPI_Comm comm, int *data) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Bcast' has 2 MPI_INT here, but 3 MPI_INT on other ranks [mpilint-collective-mismatch]
    MPI_Bcast(data, 2, MPI_INT, 0, comm);
  else
    MPI_Bcast(data, 3, MPI_INT, 0, comm);
}

void arguments(MPI_Comm comm, int *in, int *out) {
  int rank = rank_in(comm), size, count = rank + 1;
  MPI_Comm_size(comm, &size);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the root 'rank' of MPI_Bcast differs between ranks [mpilint-collective-mismatch]
  // CHECK: :[[@LINE-151]]:{{.*}} note: it depends on the rank, which is read here
  MPI_Bcast(in, 1, MPI_INT, rank, comm);
  MPI_Bcast(in, 1, MPI_INT, size - 1, comm);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the count 'count' of MPI_Bcast differs between ranks [mpilint-collective-mismatch]
  MPI_Bcast(in, count, MPI_INT, 0, comm);
  MPI_Bcast(in, size, MPI_INT, 0, comm);
  MPI_Op op = rank ? MPI_MIN : MPI_MAX;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the operation 'op' of MPI_Allreduce differs between ranks [mpilint-collective-mismatch]
  MPI_Allreduce(in, out, 1, MPI_INT, op, comm);
}

static void report(MPI_Comm comm, int *in, int *out) { MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, 0, comm); }

void in_a_callee(MPI_Comm comm, int *in, int *out) {
  report(comm, in, out);
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+4]]:{{.*}} warning: 'report', which makes the collective call MPI_Reduce, is called by only some ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-6]]:{{.*}} note: it leads to this call of 'MPI_Reduce'
    // CHECK: :[[@LINE-3]]:{{.*}} note: the result of 'rank_in' can differ between ranks
    // CHECK: :[[@LINE-170]]:{{.*}} note: it depends on the rank, which is read here
    report(comm, in, out);
}

static void maybe_meet(MPI_Comm comm, int wanted) {
  if (wanted)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: 'MPI_Barrier' is called by only some ranks [mpilint-collective-mismatch]
    MPI_Barrier(comm);
}

void by_an_argument(MPI_Comm comm) { maybe_meet(comm, rank_in(comm) == 0); }

struct team { MPI_Comm comm; int rank, size; };

void team_join(struct team *t, MPI_Comm comm) {
  t->comm = comm;
  MPI_Comm_rank(t->comm, &t->rank);
  MPI_Comm_size(t->comm, &t->size);
}

void by_a_field(struct team *t) {
  if (t->size > 1)
    MPI_Barrier(t->comm);
  if (t->rank == 0)
    // CHECK: :[[@LINE+3]]:{{.*}} warning: 'MPI_Barrier' is called by only some ranks [mpilint-collective-mismatch]
    // CHECK: :[[@LINE-2]]:{{.*}} note: 't->rank == 0' can differ between ranks
    // CHECK: :[[@LINE-10]]:{{.*}} note: {{.*}} depends on the rank, which is read here
    MPI_Barrier(t->comm);
}
