// Copies, fields, the heap, helpers and code that cannot be seen.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct halo { MPI_Comm comm; MPI_Datatype row; double cells[4]; };

void resized_in_place(void) {
  MPI_Datatype type;
  // CHECK: homes.c:[[@LINE+1]]:3: warning: datatype 'type' is overwritten before it is freed
  MPI_Type_contiguous(2, MPI_INT, &type);
  // CHECK: homes.c:[[@LINE+1]]:3: note: 'type' is overwritten here
  MPI_Type_create_resized(type, 0, 16, &type);
  MPI_Type_free(&type);
}

void reset_while_live(int n) {
  MPI_Info hints;
  // CHECK: homes.c:[[@LINE+1]]:3: warning: info 'hints' is overwritten
  MPI_Info_create(&hints);
  if (n)
    hints = MPI_INFO_NULL;
  if (hints != MPI_INFO_NULL)
    MPI_Info_free(&hints);
}

static void halo_size(struct halo *halo, int n) {
  // CHECK: homes.c:[[@LINE+1]]:3: warning: datatype 'halo->row' is overwritten
  MPI_Type_contiguous(n, MPI_INT, &halo->row);
}

void field_overwritten(struct halo *halo) {
  halo_size(halo, 2);
  halo_size(halo, 4);
  MPI_Type_free(&halo->row);
}

struct halo *memory_freed(int n) {
  struct halo *halo = malloc(sizeof *halo);
  // CHECK: homes.c:[[@LINE+1]]:3: warning: communicator 'halo->comm' is not freed before the memory that holds it
  MPI_Comm_dup(MPI_COMM_WORLD, &halo->comm);
  MPI_Bcast(halo->cells, 4, MPI_DOUBLE, 0, halo->comm);
  if (n < 0) {
    // CHECK: homes.c:[[@LINE+1]]:5: note: the memory that holds 'halo->comm' is freed here
    free(halo);
    return NULL;
  }
  return halo;
}

void halo_destroy(struct halo *halo) {
  MPI_Comm_free(&halo->comm);
  free(halo);
}

static int fill(int n, MPI_Datatype *out) {
  if (n < 0)
    return 1;
  MPI_Type_contiguous(n, MPI_INT, out);
  return 0;
}

static MPI_Comm duplicate(void) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return copy;
}

static void drop(MPI_Comm comm) { MPI_Comm_free(&comm); }

int owner_of_helpers(int n, int stop) {
  MPI_Datatype block;
  // CHECK: homes.c:[[@LINE+1]]:7: warning: datatype 'block' is not freed on every path
  if (fill(n, &block))
    return 1;
  // CHECK: homes.c:[[@LINE+1]]:19: warning: communicator 'mine' is not freed on every path
  MPI_Comm mine = duplicate();
  if (stop)
    return 2;
  drop(mine);
  return MPI_Type_free(&block);
}

int quiet_failed_helper(int n) {
  MPI_Datatype block;
  if (fill(n, &block) != 0)
    return 1;
  return MPI_Type_free(&block);
}

void keep(MPI_Comm comm);
void keep_address(const void *address);

int lost_before_it_escapes(int stop) {
  MPI_Comm copy;
  // CHECK: homes.c:[[@LINE+1]]:3: warning: communicator 'copy'
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  if (stop)
    return 1;
  keep(copy);
  return 0;
}

#define ESCAPES(name, ...)                                                     \
  void name(MPI_Comm *out, struct halo *given, int n, long *number) {          \
    struct halo local;                                                         \
    MPI_Comm comm;                                                             \
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);                                       \
    if (n == 1)                                                                \
      MPI_Comm_free(&comm);                                                    \
    else {                                                                     \
      __VA_ARGS__;                                                             \
    }                                                                          \
  }
ESCAPES(by_value, keep(comm))
ESCAPES(by_address, keep_address(&comm))
ESCAPES(to_caller, *out = comm)
ESCAPES(to_element, out[n] = comm; out[n + 1] = MPI_COMM_NULL)
ESCAPES(in_structure, local.comm = comm; *given = local)
ESCAPES(in_literal, *given = (struct halo){comm})
ESCAPES(as_number, *number = (intptr_t)comm)
ESCAPES(to_fortran, *number = MPI_Comm_c2f(comm))
ESCAPES(by_memcpy, memcpy(out, &comm, sizeof comm))
ESCAPES(through_copy, local.comm = comm; struct halo other = local; MPI_Comm_free(&other.comm))
ESCAPES(unknown_index, MPI_Comm all[2] = {comm, comm}; MPI_Comm one = all[n]; MPI_Comm_free(&one))

struct halo quiet_returned_by_value(void) {
  struct halo made;
  MPI_Comm_dup(MPI_COMM_WORLD, &made.comm);
  return made;
}

void quiet_registered_first(int n) {
  struct halo *halo = malloc(sizeof *halo);
  keep_address(halo);
  MPI_Comm_dup(MPI_COMM_WORLD, &halo->comm);
  if (n)
    halo_destroy(halo);
}

static void halo_destroy_if_any(struct halo *halo) {
  if (!halo)
    return;
  halo_destroy(halo);
}

void quiet_memory_is_there(void) {
  struct halo *halo = malloc(sizeof *halo);
  MPI_Comm_dup(MPI_COMM_WORLD, &halo->comm);
  halo_destroy_if_any(halo);
}

static MPI_Datatype *two_blocks(void) {
  MPI_Datatype *blocks = malloc(2 * sizeof *blocks);
  for (int i = 0; i < 2; i++)
    MPI_Type_contiguous(i, MPI_INT, &blocks[i]);
  return blocks;
}

void owner_of_an_array(int stop) {
  // CHECK: homes.c:[[@LINE+1]]:24: warning: datatype 'mine' is not freed
  MPI_Datatype *mine = two_blocks();
  if (stop)
    return;
  for (int i = 0; i < 2; i++)
    MPI_Type_free(&mine[i]);
  free(mine);
}

void clear(struct halo *halo);

void quiet_cleared_between(struct halo *halo) {
  MPI_Comm_dup(MPI_COMM_WORLD, &halo->comm);
  clear(halo);
  MPI_Comm_dup(MPI_COMM_WORLD, &halo->comm);
}
