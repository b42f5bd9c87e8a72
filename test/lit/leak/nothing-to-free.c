// Handles that only seem to leak, each beside one that does.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#define WORLD MPI_COMM_WORLD

void left_out(void) {
  MPI_Comm none, some;
  MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &none);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'some' is never freed
  MPI_Comm_split(WORLD, 1, 0, &some);
}

void graphs(const int *index, const int *edges) {
  MPI_Comm none, some;
  MPI_Graph_create(WORLD, 0, index, edges, 0, &none);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'some' is never freed
  MPI_Graph_create(WORLD, 2, index, edges, 0, &some);
}

void parts_of_its_own_types(void) {
  int numbers[3];
  MPI_Datatype row, block, of_row[1], of_block[1];
  MPI_Type_contiguous(4, MPI_INT, &row);
  MPI_Type_contiguous(4, row, &block);
  MPI_Type_get_contents(row, 3, 0, 1, numbers, 0, of_row);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'of_block' is never freed
  MPI_Type_get_contents(block, 3, 0, 1, numbers, 0, of_block);
  MPI_Type_free(&block);
  MPI_Type_free(&row);
}

int part_is_expected_to_be_an_int(MPI_Datatype whole) {
  int numbers[3];
  MPI_Datatype parts[1];
  MPI_Type_get_contents(whole, 3, 0, 1, numbers, 0, parts);
  return parts[0] == MPI_INT;
}

void second_is_known_to_come_first(int *data) {
  int which;
  MPI_Request both[2];
  MPI_Irecv(&data[0], 1, MPI_INT, 1, 0, WORLD, &both[0]);
  MPI_Irecv(&data[1], 1, MPI_INT, 1, 1, WORLD, &both[1]);
  MPI_Waitany(2, both, &which, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Wait(&both[0], MPI_STATUS_IGNORE);
}

void only_one_is_waited_for(int *data) {
  int which;
  MPI_Request both[2];
  MPI_Irecv(&data[0], 1, MPI_INT, 1, 0, WORLD, &both[0]);
  // CHECK: :[[@LINE+1]]:3: warning: request 'both[1]'
  MPI_Irecv(&data[1], 1, MPI_INT, 1, 1, WORLD, &both[1]);
  MPI_Waitany(2, both, &which, MPI_STATUS_IGNORE);
}

void generalized(MPI_Grequest_query_function *query, MPI_Grequest_free_function *end,
                 MPI_Grequest_cancel_function *cancel) {
  int done;
  MPI_Request request;
  MPI_Grequest_start(query, end, cancel, 0, &request);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void once_round_the_ring(int rank, int size) {
  MPI_Comm pair = MPI_COMM_NULL;
  for (int i = 0; i < size; i++)
    if (rank == (i + 1) % size)
      MPI_Comm_dup(MPI_COMM_SELF, &pair);
  if (pair != MPI_COMM_NULL)
    MPI_Comm_free(&pair);
}

void every_so_often(int steps, int period) {
  MPI_Comm pair = MPI_COMM_NULL;
  for (int i = 0; i < steps; i++)
    if (i % period == 0)
      // CHECK: :[[@LINE+1]]:7: warning: communicator 'pair' is overwritten
      MPI_Comm_dup(MPI_COMM_SELF, &pair);
  if (pair != MPI_COMM_NULL)
    MPI_Comm_free(&pair);
}

#define ALL_BUT_THE_THIRD(SIZE)                                                \
  int rank, size, length = 0;                                                  \
  MPI_Info info;                                                               \
  MPI_Comm_rank(WORLD, &rank);                                                 \
  MPI_Comm_size(WORLD, &size);                                                 \
  if (size != SIZE)                                                            \
    return;                                                                    \
  if (rank == 0)                                                               \
    length = 1;                                                                \
  else if (rank == 1)                                                          \
    length = 2;                                                                \
  if (rank != 2)                                                               \
    MPI_Info_create(&info);                                                    \
  MPI_Bcast(&length, 1, MPI_INT, 0, WORLD);                                    \
  if (rank == 0 || rank == 1)                                                  \
    MPI_Info_free(&info)

void on_three_ranks(void) { ALL_BUT_THE_THIRD(3); }

// CHECK: :[[@LINE+1]]:{{.*}} warning: info 'info' is not freed on every path
void on_four_ranks(void) { ALL_BUT_THE_THIRD(4); }

int wrapped_split(MPI_Comm comm, long color, long key, MPI_Comm *made) {
  return MPI_Comm_split(comm, color, key, made);
}

void through_a_wrapper(MPI_Comm comm) {
  MPI_Comm none, lost;
  wrapped_split(comm, MPI_UNDEFINED, 0, &none);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'lost' is never freed
  wrapped_split(comm, 1, 0, &lost);
}
