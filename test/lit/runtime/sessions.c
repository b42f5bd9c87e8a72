// A session may outlive MPI_Finalize, or do without MPI_Init.
// REQUIRES: mpich
// RUN: %mpicc -g %s -o %t
// RUN: %mpiexec -n 1 mpilint run %t 2>&1 | %findings %s
// RUN: %mpiexec -n 1 mpilint run %t world 2>&1 | %findings %s
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Session session;
  MPI_Group kept, freed;
  if (argc > 1)
    MPI_Init(&argc, &argv);
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &kept);
  // CHECK: sessions.c:[[@LINE-1]]:3: warning: group from MPI_Group_from_session_pset is never freed
  // CHECK: mpilint: 1 finding
  MPI_Group_from_session_pset(session, "mpi://SELF", &freed);
  if (argc > 1)
    MPI_Finalize();
  MPI_Group_free(&freed);
  MPI_Session_finalize(&session);
}
