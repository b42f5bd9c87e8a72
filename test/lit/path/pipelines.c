// Long chains of small calls, and loops in which a table says who waits when.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void looks_ahead(int panels, const int *needed, double *ahead, const int *order) {
  MPI_Request request = MPI_REQUEST_NULL;
  for (int k = 0; k < panels; k++) {
    if (needed[k] > 0)
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (needed[order[k]] > 0)
      MPI_Irecv(ahead, 8, MPI_DOUBLE, 0, k, MPI_COMM_WORLD, &request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void never_waits_between(int panels, const int *needed, double *ahead) {
  MPI_Request request = MPI_REQUEST_NULL;
  for (int k = 0; k < panels; k++)
    if (needed[k] > 0)
      // CHECK: :[[@LINE+1]]:7: warning: request 'request' is overwritten
      MPI_Irecv(ahead, 8, MPI_DOUBLE, 0, k, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void parts_by_offsets(int peers, char *all, int *offsets, int width, MPI_Request *requests) {
  offsets[0] = 0;
  for (int i = 0; i < peers; i++)
    MPI_Irecv(&all[offsets[i] * width], (offsets[i + 1] - offsets[i]) * width, MPI_BYTE, i, 0,
              MPI_COMM_WORLD, &requests[i]);
  MPI_Waitall(peers, requests, MPI_STATUSES_IGNORE);
}

static int drop(MPI_Win *window, int wanted) {
  if (!wanted)
    return 0;
  MPI_Win_free(window);
  return 1;
}

#define FOUR(at) drop(w + at, f[at]), drop(w + at + 1, f[at + 1]), drop(w + at + 2, f[at + 2]), drop(w + at + 3, f[at + 3])

void after_many_choices(MPI_Win *w, const int *f, int early) {
  MPI_Info hints;
  // CHECK: :[[@LINE+1]]:3: warning: info 'hints' is not freed on every path
  MPI_Info_create(&hints);
  FOUR(0); FOUR(4); FOUR(8); FOUR(12); FOUR(16);
  if (early)
    return;
  MPI_Info_free(&hints);
}
