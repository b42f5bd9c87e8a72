// Correct ways to a free of a global that the order of calls does not show.
// RUN: mpilint check %s -- %mpi_flags
#include <mpi.h>
#include <setjmp.h>
#define WORLD MPI_COMM_WORLD
static MPI_Comm a, b, c, d, e;
static jmp_buf env;
static MPI_Datatype t;
static int made;
static void fail(void) { longjmp(env, 1); }
static void mk_a(void) { MPI_Comm_dup(WORLD, &a); }
static void mk_t(void) {
  if (!made) {
    MPI_Type_contiguous(2, MPI_INT, &t);
    made = 1;
  }
}
static void drop(MPI_Comm *p) { MPI_Comm_free(p); }
static void fin_b(void) { MPI_Comm_free(&b); }
static void rec(int n) {
  if (n == 0) {
    MPI_Comm_dup(WORLD, &c);
    return;
  }
  rec(n - 1);
}
static void each(void (*f)(void)) { f(); }
static void fin_d(void) { MPI_Comm_free(&d); }
static int del(MPI_Comm c, int k, void *v, void *x) {
  MPI_Comm_free(&e);
  return 0;
}
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (setjmp(env)) {
    MPI_Comm_free(&a);
    MPI_Finalize();
    return 0;
  }
  mk_t();
  mk_t();
  MPI_Type_free(&t);
  MPI_Comm_dup(WORLD, &b);
  fin_b();
  MPI_Comm_dup(WORLD, &b);
  drop(&b);
  rec(3);
  MPI_Comm_free(&c);
  MPI_Comm_dup(WORLD, &d);
  each(fin_d);
  MPI_Comm_dup(WORLD, &d);
  MPI_Comm_free(&d);
  MPI_Comm_dup(WORLD, &e);
  int k;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, del, &k, 0);
  MPI_Comm_set_attr(MPI_COMM_SELF, k, 0);
  MPI_Comm_free_keyval(&k);
  mk_a();
  fail();
}
