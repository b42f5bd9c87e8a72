#include <mpi.h>

void adopt(MPI_Comm *comm);
void inspect(MPI_Comm comm);

int main(int argc, char **argv) {
  MPI_Comm a, b, c, d, e, f;
  MPI_Group group;
  MPI_Init(&argc, &argv);
  MPI_Comm_dup(MPI_COMM_WORLD, &a); // NOLINT
  // NOLINTNEXTLINE(mpilint-handle-leak)
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  // NOLINTBEGIN(mpilint-*)
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  // NOLINTEND(mpilint-*)
  MPI_Comm_dup(MPI_COMM_WORLD, &d); // NOLINT(mpilint-unmatched-send)
  MPI_Comm_dup(MPI_COMM_WORLD, &e);
  adopt(&e);
  MPI_Comm_dup(MPI_COMM_WORLD, &f);
  inspect(f);
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  MPI_Finalize();
  MPI_Barrier(MPI_COMM_WORLD);
  return 0;
}
