// A renewal may free the old handle through a copy of the whole record.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DFORGET | %findings %s
#include <mpi.h>

struct pool { MPI_Comm comm; MPI_Group group; };

void reorder(struct pool *own, int key) {
  struct pool old = *own;
  MPI_Group_free(&own->group);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'own->comm' is overwritten before it is freed
  MPI_Comm_split(old.comm, 0, key, &own->comm);
  MPI_Comm_group(own->comm, &own->group);
#ifndef FORGET
  MPI_Comm_free(&old.comm);
#endif
}

void destroy(struct pool *own) {
  MPI_Group_free(&own->group);
  MPI_Comm_free(&own->comm);
}
