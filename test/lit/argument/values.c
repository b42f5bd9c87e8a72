// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

void counts(int *data, int wide) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the count is -1, and must not be negative [mpilint-invalid-argument]
  MPI_Bcast(data, -1, MPI_INT, 0, WORLD);
  MPI_Bcast(data, 0, MPI_INT, 0, WORLD);
  int maybe = wide ? 4 : -1;
  MPI_Bcast(data, maybe, MPI_INT, 0, WORLD);
}

void unset_count(int *data) {
  int unset, set = 2;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the count 'unset' is not initialized [mpilint-invalid-argument]
  MPI_Bcast(data, unset, MPI_INT, 0, WORLD);
  MPI_Bcast(data, set, MPI_INT, 0, WORLD);
}

void send_tags(int *data, int peer) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the tag is -7, and must not be negative [mpilint-invalid-argument]
  MPI_Send(data, 1, MPI_INT, peer, -7, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the tag is MPI_ANY_TAG, which is not allowed here [mpilint-invalid-argument]
  MPI_Send(data, 1, MPI_INT, peer, MPI_ANY_TAG, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the tag is 1073741824, which is above the largest tag of MPICH [mpilint-invalid-argument]
  MPI_Send(data, 1, MPI_INT, peer, 1 << 30, WORLD);
  MPI_Send(data, 1, MPI_INT, peer, 100000, WORLD);
}

void receive_tags(int *data) { MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE); }

void ranks(int *data) {
  int size;
  MPI_Comm_size(WORLD, &size);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the destination 'size' is past the last rank, whatever the size [mpilint-invalid-argument]
  MPI_Send(data, 1, MPI_INT, size, 0, WORLD);
  MPI_Send(data, 1, MPI_INT, size - 1, 0, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the destination is MPI_ANY_SOURCE, which is not allowed here [mpilint-invalid-argument]
  MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD);
  MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the root is -5, and must not be negative [mpilint-invalid-argument]
  MPI_Bcast(data, 1, MPI_INT, -5, WORLD);
  MPI_Bcast(data, 1, MPI_INT, size - 1, WORLD);
}

static void post(int *data, int tag) { MPI_Send(data, 1, MPI_INT, 0, tag, WORLD); }

void through_a_wrapper(int *data) {
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the tag is -3, and must not be negative [mpilint-invalid-argument]
  // CHECK: :[[@LINE-4]]:{{.*}} note: it leads to this call of 'MPI_Send'
  post(data, -3);
  post(data, 3);
}

void handles(int *data, MPI_Comm given) {
  MPI_Comm unset, none = MPI_COMM_NULL;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator 'unset' is not initialized [mpilint-invalid-argument]
  MPI_Barrier(unset);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the communicator 'none' is MPI_COMM_NULL [mpilint-invalid-argument]
  // CHECK: :[[@LINE-4]]:{{.*}} note: it gets that value here
  MPI_Barrier(none);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator is zero, which is no handle [mpilint-invalid-argument]
  MPI_Barrier((MPI_Comm)0);
  MPI_Barrier(given);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the datatype is MPI_DATATYPE_NULL [mpilint-invalid-argument]
  MPI_Bcast(data, 1, MPI_DATATYPE_NULL, 0, given);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, 1, MPI_INT, given);
}

void requests(void) {
  MPI_Request unset, none = MPI_REQUEST_NULL;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the request 'unset' is not initialized [mpilint-invalid-argument]
  MPI_Wait(&unset, IGNORE);
  MPI_Wait(&none, IGNORE);
}

void pointers(void) {
  int *unset, rank;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the pointer for the rank is null [mpilint-invalid-argument]
  MPI_Comm_rank(WORLD, NULL);
  MPI_Comm_rank(WORLD, &rank);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer is null [mpilint-invalid-argument]
  MPI_Bcast(NULL, 1, MPI_INT, 0, WORLD);
  MPI_Bcast(NULL, 0, MPI_INT, 0, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'unset' is not initialized [mpilint-invalid-argument]
  MPI_Bcast(unset, 1, MPI_INT, 0, WORLD);
  MPI_Send(NULL, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

// CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer is null [mpilint-invalid-argument]
void null_at_the_root(int mine) { MPI_Reduce(&mine, NULL, 1, MPI_INT, MPI_SUM, 0, WORLD); }

void null_off_the_root(int mine, int *sum) {
  int rank;
  MPI_Comm_rank(WORLD, &rank);
  if (rank == 0)
    MPI_Reduce(MPI_IN_PLACE, sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
  else
    MPI_Reduce(&mine, NULL, 1, MPI_INT, MPI_SUM, 0, WORLD);
}

void swapped(int mine) {
  int total, sum;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the send buffer 'total' is not initialized; are the buffers swapped? [mpilint-invalid-argument]
  MPI_Allreduce(&total, &mine, 1, MPI_INT, MPI_SUM, WORLD);
  MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, WORLD);
}

void aliased(double *sums, int peer) {
  int row[8] = {0};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the send buffer 'sums' overlaps the receive buffer 'sums'; use MPI_IN_PLACE [mpilint-invalid-argument]
  MPI_Allreduce(sums, sums, 2, MPI_DOUBLE, MPI_SUM, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the send buffer 'row' overlaps the receive buffer 'row[3]' [mpilint-invalid-argument]
  MPI_Sendrecv(row, 4, MPI_INT, peer, 0, row + 3, 4, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Sendrecv(row, 4, MPI_INT, peer, 0, row + 4, 4, MPI_INT, peer, 0, WORLD, IGNORE);
}

void own_part_of_the_table(int *table) {
  int rank;
  MPI_Comm_rank(WORLD, &rank);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the send buffer 'table[rank]' overlaps the receive buffer 'table'; use MPI_IN_PLACE [mpilint-invalid-argument]
  MPI_Allgather(&table[rank], 1, MPI_INT, table, 1, MPI_INT, WORLD);
  MPI_Allgather(MPI_IN_PLACE, 1, MPI_INT, table, 1, MPI_INT, WORLD);
}

void in_place(int *sum) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: ranks other than the root pass MPI_IN_PLACE [mpilint-invalid-argument]
  MPI_Reduce(MPI_IN_PLACE, sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: MPI_IN_PLACE is not allowed for this buffer [mpilint-invalid-argument]
  MPI_Allreduce(sum, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_INT, MPI_SUM, WORLD);
}

void operations(double *x, int *k, MPI_Win win) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: MPI_BOR is not defined for MPI_DOUBLE [mpilint-invalid-argument]
  MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE, MPI_BOR, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, k, 1, MPI_INT, MPI_BOR, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: MPI_MAXLOC is not defined for MPI_INT [mpilint-invalid-argument]
  MPI_Allreduce(MPI_IN_PLACE, k, 1, MPI_INT, MPI_MAXLOC, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, k, 1, MPI_2INT, MPI_MAXLOC, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: MPI_REPLACE is only for one-sided accumulates [mpilint-invalid-argument]
  MPI_Allreduce(MPI_IN_PLACE, k, 1, MPI_INT, MPI_REPLACE, WORLD);
  MPI_Accumulate(k, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win);
}

void topologies(int *in, int *out, MPI_Comm given) {
  int extents[1] = {2}, periods[1] = {1}, left, right, n;
  MPI_Comm ring;
  MPI_Cart_create(WORLD, 1, extents, periods, 0, &ring);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator has no Cartesian topology [mpilint-invalid-argument]
  MPI_Cart_shift(WORLD, 0, 1, &left, &right);
  MPI_Cart_shift(ring, 0, 1, &left, &right);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator 'ring' has no graph topology [mpilint-invalid-argument]
  MPI_Graph_neighbors_count(ring, 0, &n);
  MPI_Graph_neighbors_count(given, 0, &n);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator has no topology [mpilint-invalid-argument]
  MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, WORLD);
  MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, ring);
  MPI_Comm_free(&ring);
}

void intercommunicators(MPI_Comm half, int leader, int *in, int *out) {
  int n;
  MPI_Comm bridge;
  MPI_Intercomm_create(half, 0, WORLD, leader, 0, &bridge);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator 'bridge' is an intercommunicator [mpilint-invalid-argument]
  MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, bridge);
  MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, half);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the communicator is no intercommunicator [mpilint-invalid-argument]
  MPI_Comm_remote_size(WORLD, &n);
  MPI_Comm_remote_size(bridge, &n);
  MPI_Comm_free(&bridge);
}

void constructors(MPI_Datatype *made, MPI_Comm *parts) {
  int bad[2] = {1, -2}, good[2] = {1, 2}, at[2] = {0, 4};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: element 1 of the array 'bad' is -2, and must not be negative [mpilint-invalid-argument]
  MPI_Type_indexed(2, bad, at, MPI_INT, &made[0]);
  MPI_Type_indexed(2, good, at, MPI_INT, &made[1]);
  int flat[2] = {2, 0}, periods[2] = {0, 0};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: element 1 of the array 'flat' is 0, and must be positive [mpilint-invalid-argument]
  MPI_Cart_create(WORLD, 2, flat, periods, 0, &parts[0]);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the color is -4, and must not be negative [mpilint-invalid-argument]
  MPI_Comm_split(WORLD, -4, 0, &parts[1]);
  MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &parts[2]);
}

void subarrays(MPI_Datatype *made) {
  int whole[2] = {8, 8}, part[2] = {4, 4}, far[2] = {0, 5}, near[2] = {0, 4};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the subarray ends at 9 in dimension 1, whose size is 8 [mpilint-invalid-argument]
  MPI_Type_create_subarray(2, whole, part, far, MPI_ORDER_C, MPI_INT, &made[0]);
  MPI_Type_create_subarray(2, whole, part, near, MPI_ORDER_C, MPI_INT, &made[1]);
}

void windows(MPI_Win *made) {
  static int cells[4];
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the {{disp.*unit}} is 0, and must be positive [mpilint-invalid-argument]
  MPI_Win_create(cells, sizeof cells, 0, MPI_INFO_NULL, WORLD, &made[0]);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the window has 64 bytes, but the memory 'cells' only 16 [mpilint-invalid-argument]
  MPI_Win_create(cells, 64, 1, MPI_INFO_NULL, WORLD, &made[1]);
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, WORLD, &made[2]);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the window's memory is null [mpilint-invalid-argument]
  MPI_Win_create(NULL, 16, 1, MPI_INFO_NULL, WORLD, &made[3]);
  MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, WORLD, &made[4]);
}

void files(const char *path, MPI_File *opened) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the {{.*mode}} must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR [mpilint-invalid-argument]
  MPI_File_open(WORLD, path, MPI_MODE_CREATE, MPI_INFO_NULL, &opened[0]);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the {{.*mode}} has MPI_MODE_CREATE or MPI_MODE_EXCL beside MPI_MODE_RDONLY [mpilint-invalid-argument]
  MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDONLY, MPI_INFO_NULL, &opened[1]);
  MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &opened[2]);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the {{.*mode}} has MPI_MODE_SEQUENTIAL beside MPI_MODE_RDWR [mpilint-invalid-argument]
  MPI_File_open(WORLD, path, MPI_MODE_SEQUENTIAL | MPI_MODE_RDWR, MPI_INFO_NULL, &opened[3]);
  MPI_File_open(WORLD, path, MPI_MODE_SEQUENTIAL | MPI_MODE_RDONLY, MPI_INFO_NULL, &opened[4]);
}
