// Two lists of one record each need their own waits, unless records move between them.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DIN_TURN
// RUN: mpilint check %s -- %mpi_flags -DIN_ONE_LOOP
// RUN: mpilint check %s -- %mpi_flags -DAPPENDED
// RUN: mpilint check %s -- %mpi_flags -DINSERTED
// RUN: mpilint check %s -- %mpi_flags -DEXCHANGED
#include <mpi.h>
#include <vector>

namespace {
struct Link { int peer; double *edge; MPI_Request request; };
} // namespace

class Halo {
public:
  void add(int peer, double *out, double *in);
  void start();
  void finish();

private:
  std::vector<Link> sends_, receives_;
};

void Halo::add(int peer, double *out, double *in) {
  sends_.push_back({peer, out, MPI_REQUEST_NULL});
  receives_.push_back({peer, in, MPI_REQUEST_NULL});
}

void Halo::start() {
  for (Link &in : receives_)
    MPI_Irecv(in.edge, 1, MPI_DOUBLE, in.peer, 0, MPI_COMM_WORLD, &in.request);
  for (Link &out : sends_)
    // CHECK: :[[@LINE+1]]:5: warning: request 'out{{.+}}request' is never completed
    MPI_Isend(out.edge, 1, MPI_DOUBLE, out.peer, 0, MPI_COMM_WORLD, &out.request);
}

void Halo::finish() {
#if defined(IN_TURN)
  for (Link &out : sends_)
    MPI_Wait(&out.request, MPI_STATUS_IGNORE);
#elif defined(IN_ONE_LOOP)
  for (std::vector<Link> *list : {&sends_, &receives_})
    for (Link &each : *list)
      MPI_Wait(&each.request, MPI_STATUS_IGNORE);
#elif defined(APPENDED)
  for (const Link &out : sends_)
    receives_.push_back(out);
#elif defined(INSERTED)
  receives_.insert(receives_.end(), sends_.begin(), sends_.end());
#elif defined(EXCHANGED)
  sends_.swap(receives_);
#endif
  for (Link &in : receives_)
    MPI_Wait(&in.request, MPI_STATUS_IGNORE);
}
