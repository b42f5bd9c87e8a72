// A closure that is only called where it stands has no other callers.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

void unused() {
  MPI_Info Info;
  MPI_Info_create(&Info);
  // CHECK: :[[@LINE+1]]:24: warning: info key 'cb_nodes' has no effect
  auto Fill = [Info] { MPI_Info_set(Info, "cb_nodes", "4"); };
  Fill();
  MPI_Info_free(&Info);
}

void used(MPI_File File) {
  MPI_Info Info;
  MPI_Info_create(&Info);
  auto Set = [&](const char *Key) { MPI_Info_set(Info, Key, "4"); };
  Set("cb_nodes");
  MPI_File_set_info(File, Info);
  MPI_Info_free(&Info);
}

void handedOn(MPI_File File) {
  MPI_Info Info;
  MPI_Info_create(&Info);
  auto Fill = [&] { MPI_Info_set(Info, "cb_nodes", "4"); };
  Fill();
  auto Copy = Fill;
  [&] { Copy(); }();
  MPI_File_set_info(File, Info);
  MPI_Info_free(&Info);
}
