// Handles that MPI itself carries to the place where they are released.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void *window_in_its_own_memory(MPI_Comm node) {
  void *base;
  MPI_Win window;
  MPI_Win_allocate_shared(64, 1, MPI_INFO_NULL, node, &base, &window);
  MPI_Gather(&window, sizeof window, MPI_BYTE, base, sizeof window, MPI_BYTE, 0, node);
  return base;
}

void *only_its_size_sent(MPI_Comm node, int size) {
  void *base;
  MPI_Win window;
  // CHECK: carried.c:[[@LINE+1]]:3: warning: window 'window' is never freed
  MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, node, &base, &window);
  MPI_Gather(&size, 1, MPI_INT, base, 1, MPI_INT, 0, node);
  return base;
}

static int drop_key(MPI_Comm comm, int key, void *value, void *state) {
  return MPI_Comm_free_keyval(&key);
}

static int keep_key(MPI_Comm comm, int key, void *value, void *state) {
  return MPI_SUCCESS;
}

void freed_by_its_callback(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_key, &key, 0);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, 0);
}

void kept_by_its_callback(void) {
  int key;
  // CHECK: carried.c:[[@LINE+1]]:3: warning: keyval 'key' is never freed
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, keep_key, &key, 0);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, 0);
}

struct exchange {
  MPI_Request left, right, spare;
};

void neighbouring_fields(int *cells) {
  struct exchange all;
  MPI_Irecv(&cells[0], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &all.left);
  MPI_Irecv(&cells[1], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &all.right);
  // CHECK: carried.c:[[@LINE+1]]:3: warning: request 'all.spare' is never completed
  MPI_Irecv(&cells[2], 1, MPI_INT, 2, 0, MPI_COMM_WORLD, &all.spare);
  MPI_Waitall(2, &all.left, MPI_STATUSES_IGNORE);
}
