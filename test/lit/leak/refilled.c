// A wait or a free excuses no handle whose place is filled again before it.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define SEND(peer, request) MPI_Isend(cells, 1, MPI_INT, peer, 0, WORLD, request)
#define WAIT_ALL(count, requests) MPI_Waitall(count, requests, MPI_STATUSES_IGNORE)

static const int cells[1];

void counter_starts_again(int n, const int *near, const int *far) {
  MPI_Request *all = malloc(n * sizeof *all);
  int used = 0;
  for (int i = 0; i < n; i++)
    if (near[i] >= 0)
      // CHECK: :[[@LINE+1]]:7: warning: request 'all[{{.*}}]' is never completed
      SEND(near[i], &all[used++]);
  used = 0;
  for (int i = 0; i < n; i++)
    if (far[i] >= 0)
      SEND(far[i], &all[used++]);
  // CHECK: :[[@LINE+1]]:3: note: this call only gets a handle that has taken its place
  WAIT_ALL(used, all);
  free(all);
}

void counter_goes_on(int n, const int *near, const int *far) {
  MPI_Request *all = malloc(2 * n * sizeof *all);
  int used = 0;
  for (int i = 0; i < n; i++)
    SEND(near[i], &all[used++]);
  for (int i = 0; i < n; i++)
    SEND(far[i], &all[used++]);
  WAIT_ALL(used, all);
  free(all);
}

void one_branch_forgets(int n, int turn, const int *peers) {
  MPI_Request *all = malloc(n * sizeof *all);
  for (int round = 0; round < n; round++) {
    int used = 0;
    if (round == turn) {
      for (int i = 0; i < n; i++)
        // CHECK: :[[@LINE+1]]:9: warning: request 'all[{{.*}}]' is never completed
        SEND(peers[i], &all[used++]);
    } else {
      SEND(round, &all[used++]);
      WAIT_ALL(used, all);
    }
  }
  free(all);
}

void second_half(int n, const int *peers) {
  MPI_Request *all = malloc(2 * n * sizeof *all), *upper = all + n;
  for (int i = 0; i < n; i++)
    SEND(peers[i], &upper[i]);
  for (int i = 0; i < n; i++)
    SEND(peers[i], &all[i]);
  WAIT_ALL(2 * n, all);
  free(all);
}

void moved_aside(int n, const int *peers) {
  MPI_Request *all = malloc(2 * n * sizeof *all);
  for (int i = 0; i < n; i++)
    SEND(peers[i], &all[i]);
  for (int i = 0; i < n; i++)
    all[n + i] = all[i];
  for (int i = 0; i < n; i++)
    SEND(peers[i], &all[i]);
  WAIT_ALL(2 * n, all);
  free(all);
}

void pipeline(int n, const int *peers) {
  MPI_Request *all = malloc(n * sizeof *all);
  for (int i = 0; i < n; i++)
    SEND(peers[i], &all[i]);
  for (int i = 0; i < n; i++) {
    MPI_Wait(&all[i], MPI_STATUS_IGNORE);
    SEND(peers[i], &all[i]);
  }
  WAIT_ALL(n, all);
  free(all);
}

void roles(int n, int is_root, const int *peers) {
  MPI_Request *all = malloc(n * sizeof *all);
  int down = 0;
  for (int i = 0; is_root && i < n; i++)
    SEND(peers[i], &all[down++]);
  int up = 0;
  for (int i = 0; !is_root && i < n; i++)
    SEND(peers[i], &all[up++]);
  WAIT_ALL(down + up, all);
  free(all);
}

struct halo { int count, *peers; MPI_Request edges[8], corners[8], one, plan[2]; };

void post(struct halo *own) {
  for (int i = 0; i < own->count; i++) {
    // CHECK: :[[@LINE+1]]:5: warning: request 'own->edges[i]' is never completed
    SEND(own->peers[i], &own->edges[i]);
    SEND(own->peers[i], &own->corners[i]);
  }
  // CHECK: :[[@LINE+1]]:3: warning: request 'own->one' is never completed
  SEND(0, &own->one);
}

void finish(struct halo *own) { WAIT_ALL(own->count, own->corners); }

void exchange(struct halo *own) {
  for (int i = 0; i < own->count; i++)
    SEND(own->peers[i], &own->edges[i]);
  WAIT_ALL(own->count, own->edges);
  SEND(0, &own->one);
  MPI_Wait(&own->one, MPI_STATUS_IGNORE);
}

void post_twice(struct halo *own) {
  for (int i = 0; i < own->count; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'own->corners[i]' is never completed
    SEND(own->peers[i], &own->corners[i]);
  for (int i = 0; i < own->count; i++)
    SEND(own->peers[i], &own->corners[i]);
}

void finish_between(struct halo *own) {
  for (int i = 0; i < own->count; i++)
    SEND(own->peers[i], &own->corners[i]);
  finish(own);
  for (int i = 0; i < own->count; i++)
    SEND(own->peers[i], &own->corners[i]);
}

struct ring { int at; MPI_Request slots[2]; };

void ring_prime(struct ring *own) { SEND(0, &own->slots[1]); }
static void turn(struct ring *own) { own->at = !own->at; }

void ring_step(struct ring *own) {
  SEND(0, &own->slots[own->at]);
  turn(own);
  MPI_Wait(&own->slots[own->at], MPI_STATUS_IGNORE);
}

void plan(struct halo *own) {
  for (int i = 0; i < 2; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'own->plan[i]' is started, but never completed
    MPI_Send_init(cells, 1, MPI_INT, own->peers[i], 0, WORLD, &own->plan[i]);
}

void forward(struct halo *own) {
  MPI_Startall(2, own->plan);
  WAIT_ALL(2, own->plan);
}

// CHECK: :[[@LINE+1]]:35: note: no wait or test can follow this start
void backward(struct halo *own) { MPI_Startall(2, own->plan); }

void halo_delete(struct halo *own) {
  for (int i = 0; i < 2; i++)
    MPI_Request_free(&own->plan[i]);
  free(own);
}
