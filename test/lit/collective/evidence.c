// What shows that a value differs between ranks, each beside what does not.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
static int rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}
void count_cells(int *cells);

void table_is_summed(MPI_Comm comm, int kinds) {
  int own[32], all[32];
  count_cells(own);
  MPI_Allreduce(own, all, kinds, MPI_INT, MPI_SUM, comm);
  for (int kind = 0; kind < kinds; kind++) {
    if (all[kind] > 0)
      MPI_Bcast(&kinds, 0, MPI_INT, 0, comm);
    if (own[kind] > 0)
      // CHECK: :[[@LINE+2]]:7: warning: 'MPI_Barrier' is called by only some ranks
      // CHECK: :[[@LINE-6]]:3: note: it is each rank's own share of what is combined here
      MPI_Barrier(comm);
  }
}
void table_may_be_checked_for_agreement(MPI_Comm comm, int kinds) {
  int own[32], all[32];
  count_cells(own);
  MPI_Allreduce(own, all, kinds, MPI_INT, MPI_MAX, comm);
  for (int kind = 0; kind < kinds; kind++)
    if (own[kind] > 0)
      MPI_Barrier(comm);
}
void table_is_broadcast_afterwards(MPI_Comm comm, int kinds) {
  int own[32], all[32];
  count_cells(own);
  MPI_Allreduce(own, all, kinds, MPI_INT, MPI_SUM, comm);
  MPI_Bcast(own, kinds, MPI_INT, 0, comm);
  for (int kind = 0; kind < kinds; kind++)
    if (own[kind] > 0)
      MPI_Barrier(comm);
}
void table_gets_the_sums(MPI_Comm comm, int kinds) {
  int own[32], all[32];
  count_cells(own);
  MPI_Allreduce(own, all, kinds, MPI_INT, MPI_SUM, comm);
  for (int kind = 0; kind < kinds; kind++)
    own[kind] = all[kind];
  for (int kind = 0; kind < kinds; kind++)
    if (own[kind] > 0)
      MPI_Barrier(comm);
}

void shares_are_packed(MPI_Comm comm, int cells, int faces) {
  int own[2] = {cells, faces}, all[2];
  MPI_Allreduce(own, all, 2, MPI_INT, MPI_SUM, comm);
  if (all[0])
    MPI_Bcast(&cells, 0, MPI_INT, 0, comm);
  if (faces)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(comm);
}

void share_is_written_by_a_callee(MPI_Comm comm) {
  int own, all;
  count_cells(&own);
  if (own == 0)
    return;
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Allreduce' is called by only some ranks
  MPI_Allreduce(&own, &all, 1, MPI_INT, MPI_SUM, comm);
}

struct pool { int used, capacity; } pools[6];
void add_up(int n, int *own, long *sums) {
  int size;
  MPI_Comm_size(WORLD, &size);
  int *all = malloc(n * size * sizeof *all);
  MPI_Allgather(own, n, MPI_INT, all, n, MPI_INT, WORLD);
  for (int i = 0; i < n; i++)
    sums[i] = 0;
  for (int from = 0; from < size; from++)
    for (int i = 0; i < n; i++)
      sums[i] += all[from * n + i];
  free(all);
}
void count_pools(long *sums) {
  for (int kind = 0; kind < 6; kind++)
    add_up(1, &pools[kind].used, &sums[kind]);
}
void field_of_an_element(void) {
  if (pools[5].capacity == 0)
    return;
  if (pools[5].used == 0)
    return;
  // CHECK: :[[@LINE+2]]:3: warning: 'MPI_Barrier' is called by only some ranks
  // CHECK: :[[@LINE-3]]:{{.*}} note: {{.*}}used == 0' can differ between ranks
  MPI_Barrier(WORLD);
}

void only_members_have_it(MPI_Comm comm, int *data) {
  MPI_Comm first;
  MPI_Comm_split(comm, rank_in(comm) < 2 ? 0 : MPI_UNDEFINED, 0, &first);
  if (first == MPI_COMM_NULL)
    return;
  MPI_Barrier(first);
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Bcast' is called by only some ranks
  MPI_Bcast(data, 1, MPI_INT, 0, comm);
  MPI_Comm_free(&first);
}
void all_ranks_have_it(MPI_Comm comm, int *data) {
  MPI_Comm half;
  MPI_Comm_split(comm, rank_in(comm) % 2, 0, &half);
  if (half == MPI_COMM_NULL)
    return;
  MPI_Bcast(data, 1, MPI_INT, 0, comm);
  MPI_Comm_free(&half);
}

void own_place_in_a_grid(MPI_Comm grid, MPI_Comm row) {
  int place[2];
  MPI_Cart_coords(grid, rank_in(grid), 2, place);
  if (place[0] == 0) {
    MPI_Barrier(row);
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Bcast' is called by only some ranks
    MPI_Bcast(place, 0, MPI_INT, 0, grid);
  }
}
void roots_place_in_a_grid(MPI_Comm grid) {
  int place[2];
  MPI_Cart_coords(grid, 0, 2, place);
  if (place[0] == 0)
    MPI_Barrier(grid);
}
void at_the_edge_of_a_grid(MPI_Comm grid) {
  int left, right;
  MPI_Cart_shift(grid, 0, 1, &left, &right);
  if (left != MPI_PROC_NULL)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(grid);
}

static MPI_Comm everyone, leaders;
struct node { MPI_Comm comm; int rank; };
void start(struct node *own) {
  MPI_Comm_dup(WORLD, &everyone);
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &own->comm);
  MPI_Comm_rank(own->comm, &own->rank);
  MPI_Comm_split(WORLD, own->rank, 0, &leaders);
}
void copy_rank(struct node *to, const struct node *from) { to->rank = from->rank; }
void stop(struct node *own) {
  MPI_Comm_free(&everyone);
  MPI_Comm_free(&leaders);
  MPI_Comm_free(&own->comm);
}
void leaders_meet(struct node *own) {
  if (own->rank == 0)
    MPI_Barrier(leaders);
}
void leaders_call_everyone(struct node *own) {
  if (own->rank == 0)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Barrier' is called by only some ranks
    MPI_Barrier(everyone);
}

void gathers_other_items(MPI_Comm comm, const int *own, float *all) {
  if (rank_in(comm) == 0)
    // CHECK: :[[@LINE+1]]:5: warning: 'MPI_Gather' has 2 MPI_FLOAT here, but 2 MPI_INT on other ranks
    MPI_Gather(MPI_IN_PLACE, 0, MPI_INT, all, 2, MPI_FLOAT, 0, comm);
  else
    MPI_Gather(own, 2, MPI_INT, NULL, 0, MPI_INT, 0, comm);
}
void gathers_the_same_items(MPI_Comm comm, const float *own, float *all) {
  if (rank_in(comm) == 0)
    MPI_Gather(MPI_IN_PLACE, 0, MPI_INT, all, 2, MPI_FLOAT, 0, comm);
  else
    MPI_Gather(own, 2, MPI_FLOAT, NULL, 0, MPI_INT, 0, comm);
}
void groups_give_different_amounts(MPI_Comm bridge, const int *own, int *all) {
  if (rank_in(WORLD) < 2)
    MPI_Allgather(own, 2, MPI_INT, all, 3, MPI_INT, bridge);
  else
    MPI_Allgather(own, 3, MPI_INT, all, 2, MPI_INT, bridge);
}

struct part { int rows; } parts[64];
void share_parts(int ranks) {
  int all[64];
  MPI_Allgather(&parts[rank_in(WORLD)].rows, 1, MPI_INT, all, 1, MPI_INT, WORLD);
  for (int each = 0; each < ranks; each++)
    parts[each].rows = all[each];
}
void all_hold_the_table(void) {
  if (parts[0].rows > 0)
    MPI_Barrier(WORLD);
}
