// The size of a vector against the count.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <optional>
#include <vector>

#define RECV(data, n, from) MPI_Recv(data, n, MPI_INT, from, 0, comm, MPI_STATUS_IGNORE)

void make_room(std::vector<int> &);

void too_short(MPI_Comm comm) {
  std::vector<int> ids(4);
  RECV(ids.data(), 4, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer {{.*}} has 16 bytes, but the call may write 20
  RECV(ids.data(), 5, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer {{.*}} has 8 bytes, but the call may write 12
  RECV(&ids[2], 3, 0);
}

void only_reserved(MPI_Comm comm) {
  std::vector<int> ids;
  ids.reserve(8);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer {{.*}} has 0 bytes, but the call may write 32
  RECV(ids.data(), 8, 0);
}

static void share(void *data, int n, MPI_Datatype type, MPI_Comm comm) {
  MPI_Bcast(data, n, type, 0, comm);
}

void through_a_wrapper(MPI_Comm comm) {
  std::vector<double> box = {0, 1};
  share(box.data(), 2, MPI_DOUBLE, comm);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the buffer {{.*}} has 16 bytes, but the call may write 24
  share(box.data(), 3, MPI_DOUBLE, comm);
}

void grown(MPI_Comm comm, int n, bool more) {
  std::vector<int> resized(1), appended, lent(1), sometimes(1), swapped(1), large(9);
  resized.resize(9);
  RECV(resized.data(), 9, 0);
  for (int i = 0; i < n; i++)
    appended.push_back(i);
  RECV(appended.data(), 9, 0);
  make_room(lent);
  RECV(lent.data(), 9, 0);
  if (more)
    sometimes.resize(9);
  RECV(sometimes.data(), 9, 0);
  swapped.swap(large);
  RECV(swapped.data(), 9, 0);
}

void not_used(MPI_Comm comm) {
  std::vector<int> none;
  RECV(none.data(), 9, MPI_PROC_NULL);
}

void in_an_optional(MPI_Comm comm, int n) {
  std::optional<int *> ids = new int[n];
  RECV(&(*ids)[0], 9, 0);
}
