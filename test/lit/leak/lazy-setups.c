// A creation under a flag repeats only if the flag lets it run again.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: %exits 1 mpilint check --format=json %s -- %mpi_flags > %t.json
// RUN: grep '"severity": "high"' %t.json | count 7
#include <mpi.h>
#include <stdlib.h>

#define DUP(c) MPI_Comm_dup(MPI_COMM_SELF, &c)
struct grid { int ready, stale, agreed; MPI_Comm a, b, c, d; };
static int ready, early, last;
static MPI_Comm a, b, c, d = MPI_COMM_NULL, e = MPI_COMM_NULL;

static void globals(int n) {
  static int first = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed; the leak repeats
  if (first || n != last) { DUP(a); first = 0; last = n; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'b' is never freed; the leak repeats
  if (!ready) { DUP(b); ready = 1; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'c' is never freed [
  if (!early) { DUP(c); early = 1; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'd' is never freed; the leak repeats
  if (d == MPI_COMM_NULL) DUP(d);
  // CHECK: :[[@LINE+1]]:{{.*}} 'e' is never freed [
  if (e == MPI_COMM_NULL) DUP(e);
}

static void locals(int n) {
  static int first = 1, seen;
  MPI_Comm once, again;
  // CHECK: :[[@LINE+1]]:{{.*}} 'once' is never freed [
  if (first) { first = 0; DUP(once); }
  if (!seen) seen = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} 'again' is never freed; the leak repeats
  if (n > 1) DUP(again);
}

static void fields(struct grid *g) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'g->a' is never freed [
  if (!g->ready) { DUP(g->a); g->ready = 1; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'g->b' is never freed; the leak repeats
  if (g->stale) { DUP(g->b); g->stale = 0; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'g->c' is never freed; the leak repeats
  if (g->agreed) { DUP(g->c); g->agreed = 0; }
  // CHECK: :[[@LINE+1]]:{{.*}} 'g->d' is never freed [
  if (g->d == MPI_COMM_NULL) DUP(g->d);
}

static void pointers(int n) {
  static struct plan { MPI_Comm own; } *kept;
  static struct sketch { MPI_Comm own; } *dropped;
  // CHECK: :[[@LINE+1]]:{{.*}} 'kept->own' is never freed [
  if (!kept) { kept = malloc(sizeof *kept); DUP(kept->own); }
  // CHECK: :[[@LINE+1]]:{{.*}} 'dropped->own' is never freed; the leak repeats
  if (!dropped) { dropped = malloc(sizeof *dropped); DUP(dropped->own); }
  if (n % 2) dropped = NULL;
}

static void regrid(struct grid *g) {
  ready = 0;
  d = MPI_COMM_NULL;
  g->stale = 1;
  MPI_Bcast(&g->agreed, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  struct grid g = {.d = MPI_COMM_NULL};
  MPI_Init(&argc, &argv);
  early = 0;
  for (int i = 0; i < 1000 * argc; i++) {
    globals(i % 4);
    locals(i);
    fields(&g);
    pointers(i);
    if (i % 5 == 0) regrid(&g);
  }
  MPI_Finalize();
}
