// MPI_Finalize runs the delete callbacks of the attributes on MPI_COMM_SELF.
// RUN: mpilint check %s -- %mpi_flags -DON_DELETE=drop | count 0
// RUN: mpilint check %s -- %mpi_flags '-DON_DELETE=&drop' | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DON_DELETE=ignore | %findings %s
#include <mpi.h>

static MPI_Datatype cached = MPI_DATATYPE_NULL;
static int width;

int drop(MPI_Comm comm, int key, void *value, void *extra) { return MPI_Type_free(&cached); }
int ignore(MPI_Comm comm, int key, void *value, void *extra) { return MPI_SUCCESS; }

static MPI_Datatype row(int cells) {
  if (width)
    MPI_Type_free(&cached);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'cached' is not freed on every path
  MPI_Type_contiguous(cells, MPI_INT, &cached);
  MPI_Type_commit(&cached);
  width = cells;
  return cached;
}

int main(int argc, char **argv) {
  int key, cells[2] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ON_DELETE, &key, 0);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, 0);
  MPI_Comm_free_keyval(&key);
  MPI_Bcast(cells, 1, row(1), 0, MPI_COMM_WORLD);
  MPI_Bcast(cells, 1, row(2), 0, MPI_COMM_WORLD);
  MPI_Finalize();
}
