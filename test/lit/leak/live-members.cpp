// A method starts with the handles that every constructor has made, and may
// test, loop and leave before it makes one of its own.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

class Balancer {
public:
  Balancer(const char *name) {
    MPI_Type_contiguous(6, MPI_DOUBLE, &box);
    MPI_Type_commit(&box);
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &log);
  }
  ~Balancer() {
    MPI_Type_free(&box);
    MPI_File_close(&log);
  }

  void frees(int cuts, const int *weights) {
    if (cuts < 1)
      return;
    for (int i = 0; i < cuts; i++) {
      if (!weights[i])
        continue;
      MPI_Comm half;
      MPI_Comm_dup(MPI_COMM_SELF, &half);
      if (weights[i] > 1)
        MPI_Barrier(half);
      MPI_Comm_free(&half);
    }
  }

  void leaks(int cuts, const int *weights) {
    if (cuts < 1)
      return;
    MPI_Comm half;
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'half' is not freed on every path
    MPI_Comm_dup(MPI_COMM_SELF, &half);
    if (!weights[0])
      return;
    MPI_Comm_free(&half);
  }

private:
  MPI_Datatype box;
  MPI_File log;
};
