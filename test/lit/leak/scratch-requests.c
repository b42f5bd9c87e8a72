// Functions that each fill one array of requests, and wait for their own.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// Each of these waits for what another function has left.
// RUN: mpilint check %s -- %mpi_flags -DFINISHED_LATER | count 0
// RUN: mpilint check %s -- %mpi_flags -DFINISHED_BY_CALLER | count 0
#include <mpi.h>

struct control { MPI_Comm comm; int peers; MPI_Request *requests; };
void free_all(void **first, ...);

void destroy(struct control *own) { free_all((void **)&own->requests, 0); }

#define POST(call, data)                                                       \
  for (int i = 0; i < own->peers; i++)                                         \
  call(data + i, 1, MPI_INT, i, 0, own->comm, own->requests + i)
#define AWAIT() MPI_Waitall(own->peers, own->requests, MPI_STATUSES_IGNORE)

void announce(struct control *own, int *data) {
  POST(MPI_Isend, data);
  AWAIT();
}

void listen(struct control *own, int *data) {
  POST(MPI_Irecv, data);
  for (int i = 0; i < own->peers; i++)
    MPI_Wait(own->requests + i, MPI_STATUS_IGNORE);
}

void by_role(struct control *own, int *data, int rank) {
  for (int i = 0; i < own->peers; i++)
    if (i < rank)
      MPI_Irecv(data + i, 1, MPI_INT, i, 0, own->comm, own->requests + i);
  for (int i = 0; i < own->peers; i++)
    if (i >= rank)
      MPI_Isend(data + i, 1, MPI_INT, i, 0, own->comm, own->requests + i);
  AWAIT();
}

void if_wanted(struct control *own, int *data, int wanted) {
  if (wanted)
    POST(MPI_Isend, data);
  MPI_Barrier(own->comm);
  if (wanted)
    AWAIT();
}

void forgetful(struct control *own, int *data) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: request 'own->requests[i]' is never completed
  POST(MPI_Isend, data);
}

#if defined FINISHED_LATER
void finish(struct control *own) { AWAIT(); }
#elif defined FINISHED_BY_CALLER
void twice(struct control *own, int *data) {
  POST(MPI_Irecv, data);
  AWAIT();
  forgetful(own, data);
  AWAIT();
}
#endif
