// A callback that frees another keyval has not freed its own.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DOWN
#include <mpi.h>
#include <stddef.h>

static int cache_key = MPI_KEYVAL_INVALID, end_key = MPI_KEYVAL_INVALID;

static int at_end(MPI_Comm comm, int key, void *value, void *state) {
#ifdef OWN
  MPI_Comm_free_keyval(&key);
#endif
  return MPI_Comm_free_keyval(&cache_key);
}

void prepare(void) {
  if (end_key != MPI_KEYVAL_INVALID)
    return;
  // CHECK: :[[@LINE+1]]:3: warning: keyval 'end_key' is never freed
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &end_key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, end_key, NULL);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &cache_key, NULL);
}
