// Frees in attribute callbacks count, even as tail calls inside MPI_Finalize,
// and so do creations in them.
// RUN: %mpicc -g -O2 %s -o %t
// RUN: %mpiexec -n 2 mpilint run %t 2>&1 | %findings %s
#include <mpi.h>
#include <stddef.h>

static int freeType(MPI_Comm comm, int key, void *value, void *extra) {
  return MPI_Type_free(value);
}

static int leakInfo(MPI_Comm comm, int key, void *value, void *extra) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: callbacks.c:[[@LINE-1]]:3: warning: info from MPI_Info_create is never freed
  // CHECK: mpilint: 1 finding on
  return MPI_SUCCESS;
}

static void onDelete(MPI_Comm comm, MPI_Comm_delete_attr_function *call, void *value) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call, &key, NULL);
  MPI_Comm_set_attr(comm, key, value);
  MPI_Comm_free_keyval(&key);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  static MPI_Datatype types[3];
  MPI_Comm inner;
  MPI_Comm_dup(MPI_COMM_WORLD, &inner);
  MPI_Comm owners[] = {inner, MPI_COMM_SELF,
#ifdef MPICH
                       MPI_COMM_WORLD
#else // Open MPI allows no calls from MPI_COMM_WORLD's callbacks.
                       MPI_COMM_SELF
#endif
  };
  for (int i = 0; i < 3; i++) {
    MPI_Type_contiguous(2, MPI_INT, &types[i]);
    onDelete(owners[i], freeType, &types[i]);
  }
  onDelete(inner, leakInfo, NULL);
  MPI_Comm_free(&inner);
  MPI_Finalize();
}
