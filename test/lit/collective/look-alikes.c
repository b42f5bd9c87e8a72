// Correct idioms that resemble a mismatch, each beside the fault that it resembles.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
static int rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

struct meter { MPI_Comm comm; MPI_Request news; int go_on; };
void others_listen_first(struct meter *own) {
  if (rank_in(WORLD) != 0)
    MPI_Ibcast(&own->go_on, 1, MPI_INT, 0, WORLD, &own->news);
}
void listen(struct meter *own) { MPI_Wait(&own->news, MPI_STATUS_IGNORE); }
static struct meter *start_meter(int wanted) {
  struct meter *own = wanted ? malloc(sizeof *own) : 0;
  if (!own)
    return 0;
  MPI_Comm_dup(WORLD, &own->comm);
  return own;
}
static void tick(struct meter *own) {
  if (!own)
    return;
  MPI_Wait(&own->news, MPI_STATUS_IGNORE);
  MPI_Ibcast(&own->go_on, 1, MPI_INT, 0, own->comm, &own->news);
}
void stop_meter(struct meter *own) {
  if (!own)
    return;
  MPI_Wait(&own->news, MPI_STATUS_IGNORE);
  MPI_Comm_free(&own->comm);
}
void each_ticks_at_its_pace(int wanted) {
  struct meter *own = start_meter(wanted);
  for (int item = 0, items = rank_in(WORLD); item < items; item++)
    tick(own);
  stop_meter(own);
}
void root_never_speaks(int *go_on) {
  MPI_Request news = MPI_REQUEST_NULL;
  if (rank_in(WORLD) != 0)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Ibcast' is called by only some ranks
    MPI_Ibcast(go_on, 1, MPI_INT, 0, WORLD, &news);
  MPI_Wait(&news, MPI_STATUS_IGNORE);
}

void each_in_its_turn(int teams, int width, int *firsts) {
  int rank = rank_in(WORLD);
  for (int first = 0; first < teams * width; first += width)
    if (rank >= first && rank < first + width)
      MPI_Allgather(&first, 1, MPI_INT, firsts, 1, MPI_INT, WORLD);
}
void always_the_same_one(int steps) {
  int rank = rank_in(WORLD);
  for (int step = 0; step < steps; step++)
    if (rank == 0)
      // CHECK: :[[@LINE+1]]:7: warning: 'MPI_Barrier' is called by only some ranks
      MPI_Barrier(WORLD);
}

struct team { MPI_Comm comm; int rank; };
void join(struct team *own) {
  if (own->comm != MPI_COMM_NULL)
    MPI_Comm_rank(own->comm, &own->rank);
  else
    own->rank = -1;
}
void members_meet(struct team *own, int members) {
  if (own->rank >= 0)
    MPI_Barrier(own->comm);
  if (own->rank != -1)
    MPI_Bcast(&own->comm, 0, MPI_BYTE, 0, own->comm);
}
void first_ranks_meet(struct team *own, int members) {
  if (own->rank < members)
    MPI_Barrier(own->comm);
}
void all_but_the_root_meet(struct team *own) {
  if (own->rank > 0)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(own->comm);
}

int strict;
static int complain(const char *text) {
  puts(text);
  if (strict)
    MPI_Abort(WORLD, 1);
  return 1;
}
static int mention(const char *text) { return puts(text); }
int handler_may_abort(int *length) {
  if (rank_in(WORLD) == 0 && *length == -1)
    return complain("no length");
  MPI_Bcast(length, 1, MPI_INT, 0, WORLD);
  return 0;
}
int handler_only_prints(int *length) {
  if (rank_in(WORLD) == 0 && *length == -1)
    return mention("no length");
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Bcast' is called by only some ranks
  MPI_Bcast(length, 1, MPI_INT, 0, WORLD);
  return 0;
}

int counter_is_the_same(int *jobs, int count) {
  int rank = rank_in(WORLD);
  for (;;) {
    for (int job = 0; job < count; job++) {
      MPI_Bcast(&jobs[job], 1, MPI_INT, 0, WORLD);
      if (rank == 0 && jobs[job] < 0)
        return complain("no such job");
      if (strict)
        break;
    }
    if (strict)
      return 0;
  }
}

static void least(double *value) {
  double all;
  MPI_Allreduce(value, &all, 1, MPI_DOUBLE, MPI_MIN, WORLD);
  *value = all;
}
void reduced_by_a_helper(double guess) {
  double step = guess;
  least(&step);
  if (step > 0)
    MPI_Barrier(WORLD);
}

void passes_are_the_same(int left, const int *marks) {
  int all_left, passes = 1;
  MPI_Allreduce(&left, &all_left, 1, MPI_INT, MPI_SUM, WORLD);
  while (all_left > 0) {
    for (int i = left; i > 0; i--)
      if (marks[i] == passes)
        left--;
    if (++passes > 9)
      break;
    MPI_Allreduce(&left, &all_left, 1, MPI_INT, MPI_SUM, WORLD);
  }
}

int one_fails_so_all_do(int failed, int fine) {
  int any_failed, all_fine;
  MPI_Allreduce(&failed, &any_failed, 1, MPI_INT, MPI_LOR, WORLD);
  if (failed)
    return 1;
  if (any_failed)
    return 2;
  MPI_Allreduce(&fine, &all_fine, 1, MPI_INT, MPI_LAND, WORLD);
  if (!all_fine || !fine)
    return 3;
  return MPI_Barrier(WORLD);
}
int one_cannot_open(const char *path) {
  int failed = fopen(path, "r") == NULL, any_failed;
  MPI_Allreduce(&failed, &any_failed, 1, MPI_INT, MPI_LOR, WORLD);
  if (failed || any_failed)
    return 1;
  return MPI_Barrier(WORLD);
}
void empty_ranks_leave(int count) {
  int total;
  MPI_Allreduce(&count, &total, 1, MPI_INT, MPI_SUM, WORLD);
  if (total == 0 || count == 0)
    return;
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called by only some ranks
  MPI_Barrier(WORLD);
}

int next_job(void);
void root_looks_again(void) {
  for (int more = 1, job = 0; more;) {
    if (rank_in(WORLD) == 0 && (job = next_job()) == 0)
      continue;
    MPI_Bcast(&job, 1, MPI_INT, 0, WORLD);
    if (job < 0)
      more = 0;
  }
}
void root_looks_again_for_ever(void) {
  for (int job = 0;;) {
    if (rank_in(WORLD) == 0 && (job = next_job()) == 0)
      continue;
    MPI_Bcast(&job, 1, MPI_INT, 0, WORLD);
    if (job < 0)
      break;
  }
}
void root_skips_a_pass(void) {
  for (int pass = 0, job = 0; pass < 9; pass++) {
    if (rank_in(WORLD) == 0 && (job = next_job()) == 0)
      continue;
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Bcast' is called by only some ranks
    MPI_Bcast(&job, 1, MPI_INT, 0, WORLD);
  }
}

static int on_any_rank(int own) {
  int any;
  MPI_Allreduce(&own, &any, 1, MPI_INT, MPI_LOR, WORLD);
  return any;
}
void flag_is_raised_everywhere(void) {
  int busy = 0;
  if (rank_in(WORLD) == 0 && next_job())
    busy = 1;
  if (on_any_rank(busy != 0))
    busy = 1;
  if (!busy)
    MPI_Barrier(WORLD);
}
void flag_is_raised_for_another_reason(int late) {
  int busy = 0;
  if (rank_in(WORLD) == 0 && next_job())
    busy = 1;
  if (on_any_rank(late))
    busy = 1;
  if (!busy)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(WORLD);
}
