// Correct code in which a place seems to be filled again before its wait.
// RUN: mpilint check %s -- %mpi_flags
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#define WORLD MPI_COMM_WORLD
#define SEND(peer, request) MPI_Isend(buf + 63, 1, MPI_INT, peer, 0, WORLD, request)
static int buf[64];

// A helper swaps two arrays.
struct db {
  MPI_Request *cur, *old;
  int n;
};
static void swap(struct db *d) {
  MPI_Request *t = d->cur;
  d->cur = d->old;
  d->old = t;
}
void db_prime(struct db *d) {
  for (int i = 0; i < d->n; i++)
    SEND(i, &d->cur[i]);
  swap(d);
}
void db_step(struct db *d) {
  for (int i = 0; i < d->n; i++)
    SEND(i, &d->cur[i]);
  swap(d);
  MPI_Waitall(d->n, d->cur, MPI_STATUSES_IGNORE);
}

// One pointer visits two objects.
struct ch {
  MPI_Request r[4];
  int n;
  struct ch *next;
  MPI_Request one;
};
void two(struct ch *a) {
  struct ch *p = a;
  for (int i = 0; i < 2; i++)
    SEND(i, &p->r[i]);
  p = a->next;
  for (int i = 0; i < 2; i++)
    SEND(i, &p->r[i]);
  MPI_Waitall(2, p->r, MPI_STATUSES_IGNORE);
  p = a;
  MPI_Waitall(2, p->r, MPI_STATUSES_IGNORE);
}

// The wait walks a list.
struct nd {
  MPI_Request q;
  struct nd *next;
};
void nd_post(struct nd *n) { SEND(0, &n->q); }
void nd_last(struct nd *head) {
  struct nd *n = head;
  SEND(0, &n->q);
  for (; n; n = n->next)
    MPI_Wait(&n->q, MPI_STATUS_IGNORE);
}

// Each row is filled from its start.
void rows(int n) {
  MPI_Request r[3][8];
  int d, i;
  for (d = 0; d < 1; d++)
    for (i = 0; i < n; i++)
      SEND(i, &r[d][i]);
  for (d = 1; d < 3; d++)
    for (i = 0; i < n; i++)
      SEND(i, &r[d][i]);
  for (d = 0; d < 3; d++)
    MPI_Waitall(n, r[d], MPI_STATUSES_IGNORE);
}
void rows2(int n) {
  MPI_Request r[2][8];
  int d = 0, i;
  for (i = 0; i < n; i++)
    SEND(i, &r[d][i]);
  d = 1;
  for (i = 0; i < n; i++)
    SEND(i, &r[d][i]);
  for (d = 0; d < 2; d++)
    MPI_Waitall(n, r[d], MPI_STATUSES_IGNORE);
}

// The pointer moves between two fillings.
void bump(int n) {
  MPI_Request *all = malloc(2 * n * sizeof *all), *p = all;
  for (int i = 0; i < n; i++)
    SEND(i, &p[i]);
  p += n;
  for (int i = 0; i < n; i++)
    SEND(i, &p[i]);
  MPI_Waitall(n, p, MPI_STATUSES_IGNORE);
  p -= n;
  MPI_Waitall(n, p, MPI_STATUSES_IGNORE);
  free(all);
}
void bump2(int n) {
  MPI_Request *all = malloc(2 * n * sizeof *all);
  MPI_Request *p = all;
  p += n;
  for (int i = 0; i < n; i++)
    SEND(i, &p[i]);
  p -= n;
  for (int i = 0; i < n; i++)
    SEND(i, &p[i]);
  MPI_Waitall(2 * n, p, MPI_STATUSES_IGNORE);
  free(all);
}

// Each rank makes only one of two fillings.
void excl(int rank, int size) {
  MPI_Request *r = malloc(size * sizeof *r);
  int nr = rank ? 0 : size - 1, ns = rank ? 1 : 0;
  for (int i = 0; i < nr; i++)
    MPI_Irecv(buf + i, 1, MPI_INT, i + 1, 0, WORLD, &r[i]);
  for (int i = 0; i < ns; i++)
    SEND(0, &r[i]);
  MPI_Waitall(nr + ns, r, MPI_STATUSES_IGNORE);
  free(r);
}

// The same, with one counter.
void excl2(int rank, int size) {
  MPI_Request *r = malloc(size * sizeof *r);
  int k = 0, tot = 0;
  if (!rank) {
    for (int i = 1; i < size; i++)
      MPI_Irecv(buf + i, 1, MPI_INT, i, 0, WORLD, &r[k++]);
    tot = k;
  }
  k = 0;
  if (rank) {
    SEND(0, &r[k++]);
    tot = k;
  }
  MPI_Waitall(tot, r, MPI_STATUSES_IGNORE);
  free(r);
}

// The first requests are copied aside.
void aside(int n) {
  MPI_Request *r = malloc(2 * n * sizeof *r);
  for (int i = 0; i < n; i++)
    SEND(i, &r[i]);
  memcpy(r + n, r, n * sizeof *r);
  for (int i = 0; i < n; i++)
    SEND(i, &r[i]);
  MPI_Waitall(2 * n, r, MPI_STATUSES_IGNORE);
  free(r);
}

// The counter goes on to count something else.
void recount(int n, int *w) {
  MPI_Request *r = malloc(n * sizeof *r);
  int k = 0, m;
  for (int i = 0; i < n; i++)
    SEND(i, &r[k++]);
  m = k;
  k = 0;
  for (int i = 0; i < n; i++)
    if (w[i])
      k++;
  MPI_Waitall(m, r, MPI_STATUSES_IGNORE);
  free(r);
}

// One wait also takes the element that another function filled.
struct pr {
  MPI_Request r[2];
};
void pr_a(struct pr *p) { MPI_Irecv(buf, 1, MPI_INT, 0, 0, WORLD, &p->r[1]); }
void pr_b(struct pr *p) {
  SEND(0, &p->r[0]);
  MPI_Waitall(2, p->r, MPI_STATUSES_IGNORE);
}

// One wait also takes the half that another function started.
struct ps {
  MPI_Request r[4];
};
void ps_new(struct ps *p) {
  for (int i = 0; i < 4; i++)
    MPI_Send_init(buf, 1, MPI_INT, 0, i, WORLD, &p->r[i]);
}
void ps_a(struct ps *p) { MPI_Startall(2, p->r + 2); }
void ps_b(struct ps *p) {
  MPI_Startall(2, p->r);
  MPI_Waitall(4, p->r, MPI_STATUSES_IGNORE);
}
void ps_del(struct ps *p) {
  for (int i = 0; i < 4; i++)
    MPI_Request_free(&p->r[i]);
  free(p);
}

// The last receive is cancelled.
struct sv {
  MPI_Request r;
};
void sv_new(struct sv *p) { MPI_Recv_init(buf, 1, MPI_INT, 0, 0, WORLD, &p->r); }
void sv_run(struct sv *p) {
  MPI_Start(&p->r);
  MPI_Wait(&p->r, MPI_STATUS_IGNORE);
}
void sv_last(struct sv *p) {
  MPI_Start(&p->r);
  MPI_Cancel(&p->r);
  MPI_Request_free(&p->r);
}

// Helpers step through the array.
static void wait_n(int n, MPI_Request *r) {
  for (int i = 0; i < n; i++)
    MPI_Wait(r + i, MPI_STATUS_IGNORE);
}
static void wait_p(int n, MPI_Request *r) {
  while (n--)
    MPI_Wait(r++, MPI_STATUS_IGNORE);
}
struct w1 {
  MPI_Request r[2];
};
struct w2 {
  MPI_Request r[2];
};
void w1_a(struct w1 *p) { MPI_Irecv(buf, 1, MPI_INT, 0, 0, WORLD, &p->r[1]); }
void w1_b(struct w1 *p) {
  SEND(0, &p->r[0]);
  wait_n(2, p->r);
}
void w2_a(struct w2 *p) { MPI_Irecv(buf, 1, MPI_INT, 0, 0, WORLD, &p->r[1]); }
void w2_b(struct w2 *p) {
  SEND(0, &p->r[0]);
  wait_p(2, p->r);
}

// A flag makes the update free the last handle.
struct ca {
  MPI_Datatype t;
  int on;
  int *d;
};
void ca_update(struct ca *c) {
  if (c->t != MPI_DATATYPE_NULL)
    MPI_Type_free(&c->t);
  if (c->on)
    MPI_Type_contiguous(2, MPI_INT, &c->t);
}
void ca_del(struct ca *c) {
  free(c->d);
  free(c);
}
void ca_end(struct ca *c) {
  c->on = 0;
  ca_update(c);
  ca_del(c);
}

// One object ends, and the next begins.
struct st {
  MPI_Comm c;
  int *d;
};
void st_init(struct st *o) { MPI_Comm_dup(WORLD, &o->c); }
void st_del(struct st *o) {
  free(o->d);
  free(o);
}
void st_next(struct st *old, struct st *nw, int last) {
  MPI_Comm_free(&old->c);
  st_del(old);
  if (!last)
    st_init(nw);
}

// Each step waits for the one before.
struct tl {
  MPI_Request r;
};
static void tl_post(struct tl *t) { SEND(0, &t->r); }
void tl_run(struct tl *t, int n) {
  tl_post(t);
  for (int i = 0; i < n; i++) {
    MPI_Wait(&t->r, MPI_STATUS_IGNORE);
    SEND(0, &t->r);
  }
  MPI_Wait(&t->r, MPI_STATUS_IGNORE);
}

// Counters step past requests that other lines complete.
void inter(int l, int r) {
  MPI_Request q[4];
  int k = 0;
  if (l >= 0) {
    MPI_Irecv(buf, 1, MPI_INT, l, 0, WORLD, &q[k++]);
    SEND(l, &q[k++]);
  }
  if (r >= 0) {
    MPI_Irecv(buf + 2, 1, MPI_INT, r, 0, WORLD, &q[k++]);
    SEND(r, &q[k++]);
  }
  int a = 0, b = 0;
  if (l >= 0) {
    MPI_Wait(&q[a++], MPI_STATUS_IGNORE);
    a++;
  }
  if (r >= 0) {
    MPI_Wait(&q[a++], MPI_STATUS_IGNORE);
    a++;
  }
  if (l >= 0) {
    b++;
    MPI_Wait(&q[b++], MPI_STATUS_IGNORE);
  }
  if (r >= 0) {
    b++;
    MPI_Wait(&q[b++], MPI_STATUS_IGNORE);
  }
}
void preinc(int l, int r) {
  MPI_Request q[2];
  int k = 0;
  if (l >= 0)
    MPI_Irecv(buf, 1, MPI_INT, l, 0, WORLD, &q[k++]);
  if (r >= 0)
    MPI_Irecv(buf + 2, 1, MPI_INT, r, 0, WORLD, &q[k++]);
  int a = 0;
  if (l >= 0) {
    if (r >= 0)
      MPI_Wait(&q[a], MPI_STATUS_IGNORE);
    else
      MPI_Request_free(&q[a]);
    a++;
  }
  if (r >= 0) {
    MPI_Wait(&q[a], MPI_STATUS_IGNORE);
    a++;
  }
}
void guarded(int l, int r) {
  MPI_Request q[2];
  int k = 0;
  if (l >= 0)
    MPI_Irecv(buf, 1, MPI_INT, l, 0, WORLD, &q[k++]);
  if (r >= 0)
    MPI_Irecv(buf + 2, 1, MPI_INT, r, 0, WORLD, &q[k++]);
  int a = 0;
  if (l >= 0) {
    if (q[a] != MPI_REQUEST_NULL)
      MPI_Wait(&q[a], MPI_STATUS_IGNORE);
    a++;
  }
  if (r >= 0) {
    if (q[a] != MPI_REQUEST_NULL)
      MPI_Wait(&q[a], MPI_STATUS_IGNORE);
    a++;
  }
}
void late(int l, int r) {
  MPI_Request q[2];
  int k = 0;
  if (l >= 0)
    MPI_Irecv(buf, 1, MPI_INT, l, 0, WORLD, &q[k++]);
  if (r >= 0)
    MPI_Irecv(buf + 2, 1, MPI_INT, r, 0, WORLD, &q[k++]);
  int a = 0;
  if (l >= 0)
    MPI_Wait(&q[a], MPI_STATUS_IGNORE);
  if (l >= 0)
    a++;
  if (r >= 0)
    MPI_Wait(&q[a], MPI_STATUS_IGNORE);
}

// The counter does not start again if the first requests are still there.
void resume(int n, int keeps) {
  MPI_Request *r = malloc((n + 2) * sizeof *r);
  int k = 0;
  if (keeps) {
    SEND(0, &r[k++]);
    SEND(1, &r[k++]);
  }
  k = 0;
  if (keeps)
    k = 2;
  for (int i = 0; i < n; i++)
    SEND(i, &r[k++]);
  MPI_Waitall(k, r, MPI_STATUSES_IGNORE);
  free(r);
}
