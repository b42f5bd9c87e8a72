// A creation that only one pass of a loop can reach does not repeat.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: %exits 1 mpilint check --format=json %s -- %mpi_flags > %t.json
// RUN: grep '"severity": "high"' %t.json | count 16
#include <mpi.h>
#include <stdlib.h>

#define DUP(c) MPI_Comm_dup(MPI_COMM_SELF, &c)
int work(int);
int next_dump;

void counters(int n, int k) {
  MPI_Comm a, b, c, d;
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < n; i++) {
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed [
    if (i == 2) DUP(a);
    // CHECK: :[[@LINE+1]]:{{.*}} 'b' is never freed [
    if (work(i) && k - 1 == i) DUP(b);
    if (i != rank) continue;
    // CHECK: :[[@LINE+1]]:{{.*}} 'c' is never freed [
    DUP(c);
  }
  for (long i = n; i >= 0; i -= 2)
    // CHECK: :[[@LINE+1]]:{{.*}} 'd' is never freed [
    if (!i) DUP(d);
}

void counters_that_meet_again(int n, int k) {
  MPI_Comm a, b, c, d, e, f, g, h;
  for (int i = 0; i < n; i++) {
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed; the leak repeats
    if (i != 2) DUP(a);
    // CHECK: :[[@LINE+1]]:{{.*}} 'b' is never freed; the leak repeats
    if (i == 2 || work(i)) DUP(b);
    // CHECK: :[[@LINE+1]]:{{.*}} 'c' is never freed; the leak repeats
    if (i == k) { DUP(c); k += 10; }
    // CHECK: :[[@LINE+1]]:{{.*}} 'd' is never freed; the leak repeats
    if (i == next_dump) DUP(d);
    // CHECK: :[[@LINE+1]]:{{.*}} 'e' is never freed; the leak repeats
    if (i == 2) while (work(i)) DUP(e);
    for (int j = 0; j < n; j++) {
      // CHECK: :[[@LINE+1]]:{{.*}} 'f' is never freed; the leak repeats
      if (i == 2) DUP(f);
      // CHECK: :[[@LINE+1]]:{{.*}} 'g' is never freed; the leak repeats
      if (j == 2) DUP(g);
    }
  }
  for (int i = 0; i < n;) {
    // CHECK: :[[@LINE+1]]:{{.*}} 'h' is never freed; the leak repeats
    if (i == 2) DUP(h);
    if (work(i)) i++;
  }
}

int *flags(void) {
  MPI_Comm a, b, c = MPI_COMM_NULL, d;
  int first = 1, done = 0, *table = NULL;
  while (work(0)) {
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed [
    if (first) DUP(a);
    // CHECK: :[[@LINE+1]]:{{.*}} 'b' is never freed [
    if (!done) { DUP(b); done = 1; }
    // CHECK: :[[@LINE+1]]:{{.*}} 'c' is never freed [
    if (c == MPI_COMM_NULL) DUP(c);
    // CHECK: :[[@LINE+1]]:{{.*}} 'd' is never freed [
    if (!table) { table = malloc(64); DUP(d); }
    first = 0;
  }
  return table;
}

void flags_that_hold_again(void) {
  MPI_Comm a, b, c, d;
  int stale = 1, done = 0, ready = 0, lent = 1, *alias = &lent;
  while (work(0)) {
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed; the leak repeats
    if (stale) { DUP(a); stale = 0; }
    if (work(1)) stale = 1;
    // CHECK: :[[@LINE+1]]:{{.*}} 'b' is never freed; the leak repeats
    if (!done) { DUP(b); if (work(2)) done = 1; }
    // CHECK: :[[@LINE+1]]:{{.*}} 'c' is never freed; the leak repeats
    if (!ready) { DUP(c); ready = work(3); }
    // CHECK: :[[@LINE+1]]:{{.*}} 'd' is never freed; the leak repeats
    if (lent) { DUP(d); lent = 0; }
    *alias = work(4);
  }
}

void counted_paths(int n) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is not freed on every path [
    if (i == 2) { MPI_Comm a; DUP(a); if (work(i)) continue; MPI_Comm_free(&a); }
}

void flagged_paths(int n) {
  for (int i = 0, first = 1; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is not freed on every path [
    if (first) { first = 0; MPI_Comm a; DUP(a); if (work(i)) continue; MPI_Comm_free(&a); }
}

void periodic_paths(int n) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is not freed on every path; the leak repeats
    if (i % 2 == 0) { MPI_Comm a; DUP(a); if (work(i)) continue; MPI_Comm_free(&a); }
}

void retried_paths(int n) {
  for (int i = 0, first = 1; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} 'a' is not freed on every path; the leak repeats
    if (first) { MPI_Comm a; DUP(a); if (work(i)) continue; MPI_Comm_free(&a); first = 0; }
}

// CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed [
static void at_step_zero(void) { MPI_Comm a; DUP(a); }
// CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed [
static void at_first_call(void) { MPI_Comm a; DUP(a); }
// CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed; the leak repeats
static void at_odd_calls(void) { MPI_Comm a; DUP(a); }
// CHECK: :[[@LINE+1]]:{{.*}} 'a' is never freed; the leak repeats
static void at_later_steps(void) { MPI_Comm a; DUP(a); }

static void step(void) {
  static int first = 1, odd;
  if (first) { first = 0; at_first_call(); }
  if (odd) { odd = 0; at_odd_calls(); } else odd = 1;
}

void steps(int n) {
  for (int i = 0; i < n; i++) {
    if (i == 0) at_step_zero(); else at_later_steps();
    step();
  }
}
