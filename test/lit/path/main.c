// The ways in which main can end.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

static MPI_Comm shared;
static MPI_Datatype cached;

static void set_up(void) {
  // CHECK: main.c:[[@LINE+2]]:3: warning: communicator 'shared' is not freed on every path
  // CHECK: note: MPI is finalized here, and 'shared' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &shared);
  MPI_Type_contiguous(2, MPI_INT, &cached);
}

static int at_finalize(MPI_Comm comm, int key, void *value, void *state) {
  return MPI_Type_free(&cached);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
  set_up();
  if (argc == 2) {
    MPI_Finalize();
    return 0;
  }
  MPI_Comm_free(&shared);

  MPI_Info exits, fails;
  // CHECK: main.c:[[@LINE+2]]:3: warning: info 'exits' is not freed on every path
  // CHECK: note: the program exits here
  MPI_Info_create(&exits);
  if (argc == 3) {
    MPI_Finalize();
    exit(0);
  }
  MPI_Info_free(&exits);

  MPI_Info_create(&fails);
  if (argc == 4)
    return 1;
  if (argc == 5) {
    MPI_Finalize();
    exit(EXIT_FAILURE);
  }
  MPI_Info_free(&fails);
  MPI_Finalize();
  return 0;
}
