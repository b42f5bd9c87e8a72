// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

void width(long *ids) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'ids' holds 'long', but the datatype is MPI_INT; use MPI_LONG [mpilint-buffer-type-mismatch]
  MPI_Bcast(ids, 4, MPI_INT, 0, WORLD);
  MPI_Bcast(ids, 4, MPI_LONG, 0, WORLD);
  MPI_Bcast(ids, 4, MPI_LONG_LONG, 0, WORLD);
  MPI_Bcast(ids, 4, MPI_INT64_T, 0, WORLD);
  MPI_Bcast(ids, 4 * sizeof *ids, MPI_BYTE, 0, WORLD);
  MPI_Bcast(ids, 4 * sizeof *ids, MPI_CHAR, 0, WORLD);
  MPI_Bcast(ids, 0, MPI_INT, 0, WORLD);
}

void integer_or_real(float *weights, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'weights' holds 'float', but the datatype is MPI_INT; use MPI_FLOAT [mpilint-buffer-type-mismatch]
  MPI_Bcast(weights, n, MPI_INT, 0, WORLD);
  MPI_Bcast(weights, n, MPI_FLOAT, 0, WORLD);
}

void sign(unsigned *flags) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'flags' holds 'unsigned int', but the datatype is MPI_INT; use MPI_UNSIGNED [mpilint-buffer-type-mismatch]
  MPI_Allreduce(MPI_IN_PLACE, flags, 1, MPI_INT, MPI_MAX, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, flags, 1, MPI_UNSIGNED, MPI_MAX, WORLD);
}

void fortran(double *field, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'field' holds 'double', but the datatype is Fortran's MPI_DOUBLE_PRECISION; use MPI_DOUBLE [mpilint-buffer-type-mismatch]
  MPI_Bcast(field, n, MPI_DOUBLE_PRECISION, 0, WORLD);
  MPI_Bcast(field, n, MPI_DOUBLE, 0, WORLD);
}

void complex_numbers(double _Complex *wave, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'wave' holds '_Complex double', but the datatype is MPI_FLOAT; use MPI_C_DOUBLE_COMPLEX [mpilint-buffer-type-mismatch]
  MPI_Bcast(wave, 2 * n, MPI_FLOAT, 0, WORLD);
  MPI_Bcast(wave, 2 * n, MPI_DOUBLE, 0, WORLD);
  MPI_Bcast(wave, n, MPI_C_DOUBLE_COMPLEX, 0, WORLD);
}

typedef int64_t cell_id;
#define CELL_TYPE MPI_INT
enum phase { SOLID, LIQUID };
struct mesh { cell_id *cells; enum phase phase; };

void typedefs_macros_and_fields(struct mesh *m, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'm->cells' holds 'long', but the datatype is MPI_INT; use MPI_LONG [mpilint-buffer-type-mismatch]
  MPI_Bcast(m->cells, n, CELL_TYPE, 0, WORLD);
  MPI_Bcast(m->cells, n, MPI_INT64_T, 0, WORLD);
  MPI_Bcast(&m->phase, 1, MPI_INT, 0, WORLD);
}

struct best { double value; int rank; };

void pairs(struct best *b, double *plain, int *two) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: member 'value' of the buffer 'b' is 'double', but the datatype has MPI_FLOAT there [mpilint-buffer-type-mismatch]
  MPI_Allreduce(MPI_IN_PLACE, b, 1, MPI_FLOAT_INT, MPI_MINLOC, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, b, 1, MPI_DOUBLE_INT, MPI_MINLOC, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'plain' holds 'double', but the datatype is the pair MPI_DOUBLE_INT [mpilint-buffer-type-mismatch]
  MPI_Allreduce(MPI_IN_PLACE, plain, 1, MPI_DOUBLE_INT, MPI_MINLOC, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, two, 1, MPI_2INT, MPI_MINLOC, WORLD);
}

void other_calls(MPI_Win win, MPI_File file, short *levels) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'levels' holds 'short', but the datatype is MPI_INT; use MPI_SHORT [mpilint-buffer-type-mismatch]
  MPI_Put(levels, 2, MPI_INT, 1, 0, 2, MPI_INT, win);
  MPI_Put(levels, 2, MPI_SHORT, 1, 0, 2, MPI_SHORT, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'levels' holds 'short', but the datatype is MPI_INT; use MPI_SHORT [mpilint-buffer-type-mismatch]
  MPI_File_write(file, levels, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write(file, levels, 2, MPI_SHORT, MPI_STATUS_IGNORE);
}

static void share(void *data, int n, MPI_Datatype type) { MPI_Bcast(data, n, type, 0, WORLD); }
static void share_reals(void *data, int n) { share(data, n, MPI_DOUBLE); }

void through_wrappers(float *single, double *twice, int n) {
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the buffer 'single' holds 'float', but the datatype is MPI_DOUBLE; use MPI_FLOAT [mpilint-buffer-type-mismatch]
  // CHECK: :[[@LINE-5]]:{{.*}} note: it leads to this call of 'MPI_Bcast'
  share(single, n, MPI_DOUBLE);
  share(single, n, MPI_FLOAT);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'single' holds 'float', but the datatype is MPI_DOUBLE; use MPI_FLOAT [mpilint-buffer-type-mismatch]
  share_reals(single, n);
  share_reals(twice, n);
}

void derived(float *single, double *twice) {
  MPI_Datatype column;
  MPI_Type_vector(4, 1, 8, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the buffer 'single' holds 'float', but the datatype is made of MPI_DOUBLE; use MPI_FLOAT [mpilint-buffer-type-mismatch]
  // CHECK: :[[@LINE-3]]:{{.*}} note: the datatype is made here
  MPI_Bcast(single, 1, column, 0, WORLD);
  MPI_Bcast(twice, 1, column, 0, WORLD);
  MPI_Type_free(&column);
}

struct atom { int kind; double mass; };

static void share_atom(struct atom *a, MPI_Aint where, MPI_Datatype second) {
  int lengths[2] = {1, 1};
  MPI_Aint offsets[2] = {0, where};
  MPI_Datatype members[2] = {MPI_INT, second}, whole;
  MPI_Type_create_struct(2, lengths, offsets, members, &whole);
  MPI_Type_commit(&whole);
  MPI_Bcast(a, 1, whole, 0, WORLD);
  MPI_Type_free(&whole);
}

void right_members(struct atom *a) { share_atom(a, offsetof(struct atom, mass), MPI_DOUBLE); }

void wrong_member(struct atom *a) {
  int lengths[2] = {1, 1};
  MPI_Aint offsets[2] = {offsetof(struct atom, kind), offsetof(struct atom, mass)};
  MPI_Datatype members[2] = {MPI_INT, MPI_FLOAT}, whole;
  MPI_Type_create_struct(2, lengths, offsets, members, &whole);
  MPI_Type_commit(&whole);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: member 'mass' of the buffer 'a' is 'double', but the datatype has MPI_FLOAT there [mpilint-buffer-type-mismatch]
  MPI_Bcast(a, 1, whole, 0, WORLD);
  MPI_Type_free(&whole);
}

void forgotten_padding(struct atom *a) {
  int lengths[2] = {1, 1};
  MPI_Aint offsets[2] = {0, sizeof(int)};
  MPI_Datatype members[2] = {MPI_INT, MPI_DOUBLE}, whole;
  MPI_Type_create_struct(2, lengths, offsets, members, &whole);
  MPI_Type_commit(&whole);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the datatype has MPI_DOUBLE at byte 4, where 'struct atom' has no member [mpilint-buffer-type-mismatch]
  MPI_Bcast(a, 1, whole, 0, WORLD);
  MPI_Type_free(&whole);
}

void too_small(int peer) {
  int four[4] = {0};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'four' has 16 bytes, but the call reads 20 [mpilint-buffer-type-mismatch]
  MPI_Send(four, 5, MPI_INT, peer, 0, WORLD);
  MPI_Send(four, 4, MPI_INT, peer, 0, WORLD);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'four[2]' has 8 bytes, but the call may write 12 [mpilint-buffer-type-mismatch]
  MPI_Recv(four + 2, 3, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(four + 2, 2, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

void bytes_for_items(void) {
  double *few = malloc(10), *enough = malloc(10 * sizeof *enough);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'few' has 10 bytes, but the call may write 80 [mpilint-buffer-type-mismatch]
  MPI_Bcast(few, 10, MPI_DOUBLE, 0, WORLD);
  MPI_Bcast(enough, 10, MPI_DOUBLE, 0, WORLD);
  free(few);
  free(enough);
}

void room_for_one_rank(int mine) {
  int one, table[64];
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer 'one' has 4 bytes, but the call may write 4 for each rank [mpilint-buffer-type-mismatch]
  MPI_Gather(&mine, 1, MPI_INT, &one, 1, MPI_INT, 0, WORLD);
  MPI_Gather(&mine, 1, MPI_INT, table, 1, MPI_INT, 0, WORLD);
  MPI_Gather(&mine, 1, MPI_INT, &one, 1, MPI_INT, 0, MPI_COMM_SELF);
}

void ignored_off_the_root(int mine, int *table) {
  int rank;
  double unused;
  MPI_Comm_rank(WORLD, &rank);
  if (rank == 0)
    MPI_Gather(&mine, 1, MPI_INT, table, 1, MPI_INT, 0, WORLD);
  else
    MPI_Gather(&mine, 1, MPI_INT, &unused, 1, MPI_INT, 0, WORLD);
}
