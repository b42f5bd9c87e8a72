// Where each neighbour has its own lines, one counter picks the requests.
// RUN: mpilint check %s -- %mpi_flags
// RUN: mpilint check %s -- %mpi_flags -DSKIP -DMAKE_UP
// RUN: mpilint check %s -- %mpi_flags -DSKIP -DGAP
// RUN: mpilint check %s -- %mpi_flags -DSKIP -DEARLIER
// RUN: mpilint check %s -- %mpi_flags -DSKIP -DBEGUN
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DSKIP | %findings %s
#include <mpi.h>

struct domain { int near[3], cells[3]; MPI_Request requests[3]; };

static void post(struct domain *own) {
  int faces = 0, edges = 0;
  if (own->near[0] >= 0) {
    // CHECK: :[[@LINE+1]]:5: warning: one of the requests in 'own->requests' is never completed
    MPI_Irecv(own->cells, 1, MPI_INT, own->near[0], 0, MPI_COMM_WORLD, &own->requests[faces]);
    ++faces;
  }
  if (own->near[1] >= 0) {
#ifndef GAP
    MPI_Irecv(own->cells + 1, 1, MPI_INT, own->near[1], 0, MPI_COMM_WORLD, &own->requests[faces]);
#endif
    ++faces;
  }
  if (own->near[2] >= 0)
    MPI_Irecv(own->cells + 2, 1, MPI_INT, own->near[2], 0, MPI_COMM_WORLD,
              &own->requests[faces + edges++]);
}

static void add_up(struct domain *own) {
  int faces = 0, edges = 0;
  if (own->near[0] >= 0)
    MPI_Wait(&own->requests[faces++], MPI_STATUS_IGNORE);
  if (own->near[1] >= 0) {
#ifndef SKIP
    MPI_Wait(&own->requests[faces], MPI_STATUS_IGNORE);
#endif
    // CHECK: :[[@LINE+1]]:5: note: the counter goes past it here, without a wait
    ++faces;
  }
  if (own->near[2] >= 0) {
    MPI_Wait(&own->requests[faces + edges], MPI_STATUS_IGNORE);
    ++edges;
  }
}

static void copy_in(struct domain *own) {
  int next = 0;
  if (own->near[0] >= 0)
    MPI_Wait(&own->requests[next++], MPI_STATUS_IGNORE);
  if (own->near[1] >= 0)
    MPI_Wait(&own->requests[next++], MPI_STATUS_IGNORE);
  if (own->near[2] >= 0)
    MPI_Wait(&own->requests[next++], MPI_STATUS_IGNORE);
}

#ifdef BEGUN
static void begin(struct domain *own) {
  post(own);
  copy_in(own);
}
#endif

void step(struct domain *own) {
#ifdef BEGUN
  begin(own);
#else
  post(own);
#endif
#ifdef EARLIER
  copy_in(own);
#endif
  add_up(own);
#ifdef MAKE_UP
  copy_in(own);
#endif
  post(own);
  copy_in(own);
}
