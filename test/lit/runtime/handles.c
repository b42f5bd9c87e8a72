// Every kind of handle, leaked and then freed.
// RUN: %mpicc -g %s -o %t
// MPICH aborts over the window, after the report.
// RUN: (%mpiexec -n 2 mpilint run %t %t.dat || true) 2>&1 | %findings %s
// RUN: %mpiexec -n 2 mpilint run %t %t.dat free 2>&1 | %findings %s --check-prefix=QUIET
// QUIET: mpilint: no findings on ranks 0-1; most live on one rank: {{.*}}datatype 23,
#include <mpi.h>
#include <stdlib.h>

static void reduce(void *in, void *out, int *n, MPI_Datatype *type) {}
static void onError(MPI_Comm *comm, int *code, ...) {}

static MPI_Datatype column(void) {
  MPI_Datatype type;
  MPI_Type_vector(4, 1, 4, MPI_DOUBLE, &type);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: datatype 'column' (vector of 4 MPI_DOUBLE) is never freed (2 times, ranks 0-1) [mpilint-handle-leak]
  // CHECK-NEXT: handles.c:[[@LINE-2]]:3: note: #0 in 'column'
  MPI_Type_set_name(type, "column");
  return type;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, key, flag, zero = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype type = column(), pair, part, many[20];
  // CHECK-NEXT: handles.c:[[@LINE-1]]:{{[0-9]+}}: note: #1 in 'main'
  for (int i = 0; i < 20; i++)
    MPI_Type_contiguous(i + 1, MPI_INT, &many[i]);
  // CHECK-NEXT: handles.c:[[@LINE-1]]:5: warning: datatype (contiguous of 1 MPI_INT) is never freed (one of 40 from here, ranks 0-1)
  // CHECK: note: also: datatype (contiguous of 2 MPI_INT) is never freed (2 times, ranks 0-1)

  // Only the derived part of a type must be freed.
  int numbers[3];
  MPI_Type_get_contents(type, 3, 0, 1, numbers, NULL, &part);
  MPI_Type_contiguous(2, type, &pair);
  MPI_Type_get_contents(pair, 1, 0, 1, numbers, NULL, &part);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: datatype from MPI_Type_get_contents is never freed
  MPI_Type_free(&pair);

  MPI_Comm first;
  MPI_Comm_split(MPI_COMM_WORLD, rank ? MPI_UNDEFINED : 0, 0, &first);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: communicator from MPI_Comm_split is never freed (rank 0)

  // These two have one value, and the older is the one freed.
  MPI_Group older, newer, empty;
  MPI_Comm_group(MPI_COMM_WORLD, &older);
  MPI_Comm_group(MPI_COMM_WORLD, &newer);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: group from MPI_Comm_group is never freed
  MPI_Group_incl(older, 0, &zero, &empty);
  MPI_Group_free(&older);

  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: info from MPI_Info_create is never freed
  MPI_Op op;
  MPI_Op_create(reduce, 1, &op);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: operation from MPI_Op_create is never freed
  MPI_Errhandler handler, predefined;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &predefined);
  MPI_Comm_create_errhandler(onError, &handler);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: error handler from MPI_Comm_create_errhandler is never freed
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: keyval from MPI_Comm_create_keyval is never freed
  void *memory, *base;
  MPI_Alloc_mem(4096, MPI_INFO_NULL, &memory);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: memory (4096 bytes) from MPI_Alloc_mem is never freed
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: file '{{.*}}.dat' from MPI_File_open is never closed
  MPI_File_write_at_all(file, rank * 4, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Win window;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: window (64 bytes) from MPI_Win_allocate is never freed

  // Eager sends share one value too.
  MPI_Request lost, waited, persistent;
  MPI_Isend(&zero, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &waited);
  MPI_Isend(&zero, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &lost);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: request from MPI_Isend is never completed
  MPI_Recv_init(&flag, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &persistent);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: persistent request from MPI_Recv_init is never freed
  MPI_Start(&persistent);
  MPI_Wait(&persistent, MPI_STATUS_IGNORE);
  MPI_Wait(&waited, MPI_STATUS_IGNORE);
  MPI_Message message, nothing;
  MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &nothing, MPI_STATUS_IGNORE);
  MPI_Mprobe(1 - rank, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  // CHECK: handles.c:[[@LINE-1]]:3: warning: message from MPI_Mprobe is never received
  // CHECK: mpilint: 15 findings on ranks 0-1

  if (argc > 2) {
    MPI_Mrecv(&flag, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Request copy = lost;
    MPI_Wait(&copy, MPI_STATUS_IGNORE);
    MPI_Request_free(&persistent);
    MPI_Win_free(&window);
    MPI_File_close(&file);
    MPI_Free_mem(memory);
    MPI_Comm_free_keyval(&key);
    MPI_Errhandler_free(&handler);
    MPI_Op_free(&op);
    MPI_Info_free(&info);
    MPI_Group_free(&newer);
    if (rank == 0)
      MPI_Comm_free(&first);
    for (int i = 0; i < 20; i++)
      MPI_Type_free(&many[i]);
    MPI_Type_free(&part);
    MPI_Type_free(&type);
  }
  MPI_Finalize();
}
