// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void still_predefined(int isolate) {
  MPI_Comm comm = MPI_COMM_WORLD;
  if (isolate)
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  // CHECK: free.c:[[@LINE+3]]:3: warning: communicator 'comm' is freed while it is the predefined handle MPI_COMM_WORLD [mpilint-invalid-free]
  // CHECK: free.c:[[@LINE-4]]:3: note: MPI_COMM_WORLD is stored here
  // CHECK: note: assuming that 'isolate' is false
  MPI_Comm_free(&comm);
}

void still_null(int n) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (n > 0)
    MPI_Type_contiguous(n, MPI_INT, &type);
  // CHECK: free.c:[[@LINE+1]]:3: warning: datatype 'type' is freed while it is the null handle MPI_DATATYPE_NULL
  MPI_Type_free(&type);
}

static void drop(MPI_Op op) {
  // CHECK: free.c:[[@LINE+1]]:3: warning: operation 'op' is freed while it is the predefined handle MPI_SUM
  MPI_Op_free(&op);
}

// CHECK: free.c:[[@LINE+1]]:27: note: 'drop' is called here
void given_to_one(void) { drop(MPI_SUM); }

void not_a_member(int rank) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, 0, &comm);
  // CHECK: free.c:[[@LINE+1]]:3: warning: communicator 'comm' is freed while it is the null handle MPI_COMM_NULL
  MPI_Comm_free(&comm);
}

MPI_Comm shared = MPI_COMM_NULL;
void set_up(void);

void quiet(int n, int last_call) {
  static MPI_Info cached = MPI_INFO_NULL;
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Group group = MPI_GROUP_EMPTY;
  if (last_call)
    MPI_Info_free(&cached);
  if (n)
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (comm != MPI_COMM_WORLD)
    MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  shared = MPI_COMM_NULL;
  set_up();
  MPI_Comm_free(&shared);
}
