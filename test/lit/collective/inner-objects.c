// Objects of one record may each have a communicator of their own.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct object { MPI_Comm comm; int count; struct object *scratch; };

struct object *create(MPI_Comm comm) {
  struct object *made = calloc(1, sizeof *made);
  made->comm = comm;
  return made;
}

int set_up(struct object *own, int count) {
  int total;
  own->scratch = create(MPI_COMM_SELF);
  own->count = count;
  MPI_Allreduce(&own->count, &total, 1, MPI_INT, MPI_SUM, own->comm);
  return total;
}

void clear_scratch(struct object *own) {
  if (own->count == 0)
    return;
  MPI_Barrier(own->scratch->comm);
}

void clear(struct object *own) {
  if (own->count == 0)
    return;
  // CHECK: :[[@LINE+1]]:3: warning: 'MPI_Barrier' is called by only some ranks
  MPI_Barrier(own->comm);
}
