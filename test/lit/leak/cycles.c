// Functions that call each other. The cycle is entered at its first function.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

static void complain(int code), give_up(int code);

// A deallocator that can log, by a logger that deallocates.
static void release(void *memory) {
  if (!memory)
    complain(1);
  free(memory);
}

// Likewise an allocator, whose wrapper would close the cycle.
static void *obtain_raw(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory)
    give_up(2);
  return memory;
}

static void *obtain(size_t bytes) { return obtain_raw(bytes); }

static void complain(int code) { release(malloc(code)); }

static void give_up(int code) { free(obtain(code)); }

static struct {
  MPI_Request *sends, *receives;
} halo;

static void open_halo(int n, int *cells) {
  halo.sends = obtain(n * sizeof(MPI_Request));
  halo.receives = obtain(n * sizeof(MPI_Request));
  for (int i = 0; i < n; i++) {
    MPI_Send_init(cells, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &halo.sends[i]);
    // CHECK: cycles.c:[[@LINE+1]]:5: warning: request 'halo.receives[i]' is never freed
    MPI_Recv_init(cells, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &halo.receives[i]);
  }
}

static void close_halo(int n) {
  for (int i = 0; i < n; i++)
    MPI_Request_free(&halo.sends[i]);
  release(halo.sends);
  release(halo.receives);
}

// What the call that closes a cycle passes or gets is still followed. Each call
// here has a pointer, or the cycle would be broken at the one that has none.
static MPI_Comm passed, returned, written;
static void drop_passed(int depth, int *calls), drop_returned(int depth, int *calls), drop_written(int depth, int *calls);

static void drop(MPI_Comm *comm, int depth) {
  if (depth)
    drop_passed(depth - 1, &depth);
  else
    MPI_Comm_free(comm);
}

static void drop_passed(int depth, int *calls) { drop(&passed, depth); }

static MPI_Comm *find(int depth) {
  if (depth)
    drop_returned(depth - 1, &depth);
  return &returned;
}

static void drop_returned(int depth, int *calls) { MPI_Comm_free(find(depth)); }

static void find_into(MPI_Comm **found, int depth) {
  if (depth)
    drop_written(depth - 1, &depth);
  *found = &written;
}

static void drop_written(int depth, int *calls) {
  MPI_Comm *found;
  find_into(&found, depth);
  MPI_Comm_free(found);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  open_halo(argc, &argc);
  close_halo(argc);
  MPI_Comm_dup(MPI_COMM_WORLD, &passed);
  MPI_Comm_dup(MPI_COMM_WORLD, &returned);
  MPI_Comm_dup(MPI_COMM_WORLD, &written);
  drop_passed(0, &argc);
  drop_returned(0, &argc);
  drop_written(0, &argc);
  return MPI_Finalize();
}
