// Two members of one type each need their own wait.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DDIRECTLY
// RUN: mpilint check %s -- %mpi_flags -DIN_HELPER
// RUN: mpilint check %s -- %mpi_flags -DASSIGNED
// RUN: mpilint check %s -- %mpi_flags -DSWAPPED
// RUN: mpilint check %s -- %mpi_flags -DPOINTED_TO
#include <mpi.h>
#include <utility>

namespace {
struct Side { double edge; MPI_Request sent; };
} // namespace

class Halo {
public:
  void start(int rank);
  void finish();
  void turn();

private:
  Side left_, right_, *last_ = nullptr;
};

void Halo::start(int rank) {
  // CHECK: :[[@LINE+1]]:3: warning: request '{{.*}}left_.sent' is never completed
  MPI_Isend(&left_.edge, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, &left_.sent);
  MPI_Isend(&right_.edge, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, &right_.sent);
#ifdef POINTED_TO
  last_ = &left_;
#endif
}

#ifdef IN_HELPER
static void await(Side &side) { MPI_Wait(&side.sent, MPI_STATUS_IGNORE); }
#endif

void Halo::turn() {
#if defined(ASSIGNED)
  right_ = left_;
#elif defined(SWAPPED)
  std::swap(left_, right_);
#endif
}

void Halo::finish() {
  // CHECK: :[[@LINE+1]]:3: note: this call only gets the handle of another object
  MPI_Wait(&right_.sent, MPI_STATUS_IGNORE);
#if defined(DIRECTLY)
  MPI_Wait(&left_.sent, MPI_STATUS_IGNORE);
#elif defined(IN_HELPER)
  await(left_);
#elif defined(POINTED_TO)
  MPI_Wait(&last_->sent, MPI_STATUS_IGNORE);
#endif
}
