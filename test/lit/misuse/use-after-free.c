// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void through_a_copy(int *data) {
  MPI_Comm comm, copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  copy = comm;
  MPI_Comm_free(&comm);
  // CHECK: free.c:[[@LINE+2]]:3: warning: communicator 'copy' is used after it was freed [mpilint-use-after-free]
  // CHECK: free.c:[[@LINE-2]]:3: note: the communicator is freed here
  MPI_Barrier(copy);
}

void same_variable(int *data, int early) {
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  if (early)
    MPI_Type_free(&pair);
  // CHECK: free.c:[[@LINE+1]]:3: warning: datatype 'pair' is used after it was freed
  MPI_Bcast(data, 1, pair, 0, MPI_COMM_WORLD);
  if (!early)
    MPI_Type_free(&pair);
}

struct pair { MPI_Group first, second; };

void twice(MPI_Group given) {
  struct pair both = {given, given};
  MPI_Group_free(&both.first);
  // CHECK: free.c:[[@LINE+1]]:3: warning: group 'both.second' is freed twice [mpilint-use-after-free]
  MPI_Group_free(&both.second);
}

static void drop(MPI_Info info) { MPI_Info_free(&info); }

void freed_by_helper(void) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  drop(hints);
  // CHECK: free.c:[[@LINE+1]]:3: warning: info 'hints' is used after it was freed
  MPI_Info_set(hints, "no_locks", "true");
}

void in_the_second_pass(int n) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (int i = 0; i < 100; i++) {
    // CHECK: free.c:[[@LINE+1]]:5: warning: communicator 'comm' is used after it was freed
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
  }
}

void completed_copy(void) {
  MPI_Request request, copy;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  copy = request;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  // CHECK: free.c:[[@LINE+1]]:3: warning: request 'copy' is used after it was completed
  MPI_Wait(&copy, MPI_STATUS_IGNORE);
}

void remake(MPI_Comm *comm);

void quiet(int *data) {
  MPI_Datatype pair, quad;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_contiguous(2, pair, &quad);
  MPI_Type_free(&pair);
  MPI_Type_commit(&quad);
  MPI_Bcast(data, 1, quad, 0, MPI_COMM_WORLD);
  MPI_Type_free(&quad);
  if (quad != MPI_DATATYPE_NULL)
    MPI_Type_free(&quad);

  MPI_Info hints;
  MPI_Comm comm;
  MPI_Info_create(&hints);
  MPI_Info_free(&hints);
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, hints, &comm);
  MPI_Comm_free(&comm);
  remake(&comm);
  MPI_Barrier(comm);

  MPI_Request request;
  MPI_Ibarrier(comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
