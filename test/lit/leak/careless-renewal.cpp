// A set-up that may run again frees one field's old requests, and not the other's.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DADJACENT
// RUN: mpilint check %s -- %mpi_flags -DEARLIER
// RUN: mpilint check %s -- %mpi_flags -DIN_HELPER
// RUN: mpilint check %s -- %mpi_flags -DONCE
// RUN: mpilint check %s -- %mpi_flags -DNEITHER
// RUN: mpilint check %s -- %mpi_flags -DTHROUGH_COPY
// RUN: mpilint check %s -- %mpi_flags -DTHROUGH_POINTER
// RUN: mpilint check %s -- %mpi_flags -DEXCHANGED
// RUN: mpilint check %s -- %mpi_flags -DLISTED
#include <mpi.h>
#include <utility>
#include <vector>

class Boundary {
public:
  ~Boundary();
  void connect(int count, const int *peers);

private:
  void dropReceives();

  double out_[56], in_[56];
  MPI_Request sends_[56], receives_[56];
  std::vector<MPI_Request> all_;
};

#ifdef IN_HELPER
void Boundary::dropReceives() {
  for (int n = 0; n < 56; ++n)
    if (receives_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&receives_[n]);
}
#endif

void Boundary::connect(int count, const int *peers) {
#if defined(EARLIER)
  for (int n = 0; n < 56; ++n)
    if (receives_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&receives_[n]);
#elif defined(IN_HELPER)
  dropReceives();
#elif defined(THROUGH_POINTER)
  for (MPI_Request *each : {&receives_[0], &receives_[1]})
    MPI_Request_free(each);
#endif
  for (int n = 0; n < count; ++n) {
#ifndef NEITHER
    if (sends_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&sends_[n]);
#endif
    MPI_Send_init(&out_[n], 1, MPI_DOUBLE, peers[n], 0, MPI_COMM_WORLD, &sends_[n]);
#if defined(ADJACENT)
    if (receives_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&receives_[n]);
#elif defined(THROUGH_COPY)
    MPI_Request old = receives_[n];
    MPI_Request_free(&old);
#elif defined(EXCHANGED)
    if (auto old = std::exchange(receives_[n], MPI_REQUEST_NULL); old != MPI_REQUEST_NULL)
      MPI_Request_free(&old);
#elif defined(ONCE)
    if (receives_[n] == MPI_REQUEST_NULL)
#endif
    // CHECK: :[[@LINE+2]]:5: warning: request '{{.*}}receives_[n]' is overwritten before it is freed
    // CHECK: :[[@LINE-16]]:7: note: this frees the old handle of its neighbour
    MPI_Recv_init(&in_[n], 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &receives_[n]);
#ifdef LISTED
    all_.push_back(receives_[n]);
#endif
  }
}

Boundary::~Boundary() {
  for (MPI_Request &each : all_)
    MPI_Request_free(&each);
  for (int n = 0; n < 56; ++n) {
    if (sends_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&sends_[n]);
    if (receives_[n] != MPI_REQUEST_NULL)
      MPI_Request_free(&receives_[n]);
  }
}
