// Fields and globals.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct grid {
  MPI_Comm comm;
  MPI_Datatype row, column;
  MPI_Op sum;
};

static MPI_Info hints, spare_hints;
static MPI_Group everyone;

void add(void *in, void *out, int *n, MPI_Datatype *type) {}

struct grid *grid_create(void) {
  struct grid *grid = malloc(sizeof *grid);
  MPI_Comm_dup(MPI_COMM_WORLD, &grid->comm);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'grid->row' is not freed by 'grid_discard'
  MPI_Type_contiguous(4, MPI_INT, &grid->row);
  // CHECK: :[[@LINE+2]]:3: warning: datatype 'grid->column' is never freed
  // CHECK: note: 'grid_destroy' does not release 'column'
  MPI_Type_vector(4, 1, 4, MPI_INT, &grid->column);
  MPI_Op made;
  // CHECK: :[[@LINE+1]]:3: warning: operation 'made' is never freed
  MPI_Op_create(add, 1, &made);
  grid->sum = made;
  return grid;
}

void grid_destroy(struct grid *grid) {
  MPI_Type_free(&grid->row);
  MPI_Comm_free(&grid->comm);
  free(grid);
}

void grid_discard(struct grid *grid) {
  MPI_Comm_free(&grid->comm);
  free(grid);
}

static void forgotten(void) { MPI_Group_free(&everyone); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Info_create(&hints);
  // CHECK: :[[@LINE+1]]:3: warning: info 'spare_hints' is never freed
  MPI_Info_create(&spare_hints);
  // CHECK: :[[@LINE+2]]:3: warning: group 'everyone' is never freed
  // CHECK: note: 'forgotten' would release it, but is never called
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  grid_destroy(grid_create());
  grid_discard(grid_create());
  MPI_Info_free(&hints);
  MPI_Finalize();
}

static MPI_Datatype cached_pair = MPI_DATATYPE_NULL, cached_triple = MPI_DATATYPE_NULL;

MPI_Datatype pair_type(void) {
  if (cached_pair == MPI_DATATYPE_NULL)
    MPI_Type_contiguous(2, MPI_INT, &cached_pair);
  return cached_pair;
}

MPI_Datatype triple_type(void) {
  if (cached_triple == MPI_DATATYPE_NULL)
    // CHECK: owners.c:[[@LINE+1]]:5: warning: datatype 'cached_triple' is never freed
    MPI_Type_contiguous(3, MPI_INT, &cached_triple);
  return cached_triple;
}

void drop_caches(void) { MPI_Type_free(&cached_pair); }
