// A class that only adds methods to std::vector holds handles as that does.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DWAITS
#include <mpi.h>
#include <vector>

template <class T> struct Vector : std::vector<T> {
  using std::vector<T>::vector;
  T &operator[](size_t i) { return std::vector<T>::operator[](i); }
  T *dataPtr() { return this->data(); }
};

struct Batch : std::vector<MPI_Request> {
  using std::vector<MPI_Request>::vector;
  ~Batch() { MPI_Waitall(size(), data(), MPI_STATUSES_IGNORE); }
};

void gather(int n, long *counts, MPI_Comm comm) {
  Vector<MPI_Request> requests(n);
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: new request is never completed
    MPI_Irecv(counts + i, 1, MPI_LONG, i, 0, comm, &requests[i]);
#ifdef WAITS
  MPI_Waitall(n, requests.dataPtr(), MPI_STATUSES_IGNORE);
#endif
}

void scatter(int n, long *counts, MPI_Comm comm) {
  Batch requests(n);
  for (int i = 0; i < n; ++i)
    MPI_Isend(counts + i, 1, MPI_LONG, i, 0, comm, &requests[i]);
}
