// Many small shapes of code. Each wrong_ function has a defect; no other has.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int use_types = 1;

void quiet_flag_that_nothing_writes(void) {
  MPI_Datatype t;
  MPI_Type_dup(MPI_INT, &t);
  if (use_types)
    MPI_Type_free(&t);
}

static void cleanup(MPI_Comm *c) {
  MPI_Comm_free(c);
}

int quiet_cleanup_attribute(int n) {
  MPI_Comm c __attribute__((cleanup(cleanup)));
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (n)
    return 1;
  return 0;
}

void quiet_switch_then_if(int k) {
  MPI_Datatype t;
  switch (k) {
  case 0:
    MPI_Type_dup(MPI_INT, &t);
    break;
  case 1:
    MPI_Type_dup(MPI_CHAR, &t);
    break;
  default:
    t = MPI_INT;
  }
  if (k == 0 || k == 1)
    MPI_Type_free(&t);
}

void quiet_if_then_switch(int k) {
  MPI_Datatype t;
  if (k == 2)
    MPI_Type_dup(MPI_INT, &t);
  switch (k) {
  case 2:
    MPI_Type_free(&t);
  }
}

void quiet_conditional_operators(int k) {
  MPI_Datatype t;
  k ? MPI_Type_dup(MPI_INT, &t) : 0;
  k &&MPI_Type_free(&t);
}

void quiet_swapped(int n) {
  MPI_Comm a, b, t;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  for (int i = 0; i < n; i++) {
    t = a;
    a = b;
    b = t;
  }
  MPI_Comm_free(&a);
  MPI_Comm_free(&b);
}

void quiet_function_pointer(void) {
  int (*f)(MPI_Comm *) = MPI_Comm_free;
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  f(&a);
}

void quiet_table_of_addresses(void) {
  MPI_Comm a, b;
  MPI_Comm *all[] = {&a, &b};
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  for (int i = 0; i < 2; i++)
    MPI_Comm_free(all[i]);
}

void quiet_terminated_table(int n) {
  MPI_Comm a, b;
  MPI_Comm *all[] = {&a, &b, 0};
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  for (MPI_Comm **p = all; *p; p++)
    MPI_Comm_free(*p);
}

void quiet_two_dimensions(int n, int *b) {
  MPI_Request r[3][2];
  for (int d = 0; d < 3; d++)
    for (int s = 0; s < 2; s++)
      MPI_Ibarrier(MPI_COMM_WORLD, &r[d][s]);
  MPI_Waitall(6, &r[0][0], MPI_STATUSES_IGNORE);
}

void quiet_two_dimensions_cast(int n, int *b) {
  MPI_Request r[3][2];
  for (int d = 0; d < 3; d++)
    for (int s = 0; s < 2; s++)
      MPI_Ibarrier(MPI_COMM_WORLD, &r[d][s]);
  MPI_Waitall(6, (MPI_Request *)r, MPI_STATUSES_IGNORE);
}

void quiet_initializer_list(void) {
  MPI_Request a, b;
  MPI_Ibarrier(MPI_COMM_WORLD, &a);
  MPI_Ibarrier(MPI_COMM_WORLD, &b);
  MPI_Request r[2] = {a, b};
  MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
}

void quiet_two_counts(int n, int m) {
  MPI_Request *r = malloc(sizeof *r * (n + m)), *s = r + n;
  for (int i = 0; i < n; i++)
    MPI_Ibarrier(MPI_COMM_WORLD, r + i);
  for (int i = 0; i < m; i++)
    MPI_Ibarrier(MPI_COMM_WORLD, s++);
  if (n + m > 0)
    MPI_Waitall(n + m, r, MPI_STATUSES_IGNORE);
  free(r);
}

void quiet_counted_by_assignment(int *p, int n) {
  MPI_Request r[64];
  int k = 0;
  for (int i = 0; i < n; i++)
    if (p[i]) {
      MPI_Ibarrier(MPI_COMM_WORLD, &r[k]);
      k = k + 1;
    }
  if (k > 0)
    MPI_Waitall(k, r, MPI_STATUSES_IGNORE);
}

void quiet_counted_beforehand(int *p, int n) {
  MPI_Request r[64];
  int k = 0;
  for (int i = 0; i < n; i++)
    if (p[i])
      k++;
  int j = 0;
  for (int i = 0; i < n; i++)
    if (p[i])
      MPI_Ibarrier(MPI_COMM_WORLD, &r[j++]);
  if (k)
    MPI_Waitall(k, r, MPI_STATUSES_IGNORE);
}

void quiet_each_under_its_condition(int *p, int n) {
  MPI_Request r[64];
  for (int i = 0; i < n; i++)
    if (p[i])
      MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
  for (int i = 0; i < n; i++)
    if (p[i])
      MPI_Wait(&r[i], MPI_STATUS_IGNORE);
}

void quiet_pipeline(int n) {
  MPI_Request r[2];
  for (int i = 0; i < n; i++) {
    if (i >= 2)
      MPI_Wait(&r[i % 2], MPI_STATUS_IGNORE);
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i % 2]);
  }
  for (int i = 0; i < 2 && i < n; i++)
    MPI_Wait(&r[i], MPI_STATUS_IGNORE);
}

void quiet_neighbours(int rank, int size) {
  MPI_Request a, b;
  if (rank > 0)
    MPI_Ibarrier(MPI_COMM_WORLD, &a);
  if (rank < size - 1)
    MPI_Ibarrier(MPI_COMM_WORLD, &b);
  if (rank != 0)
    MPI_Wait(&a, MPI_STATUS_IGNORE);
  if (rank != size - 1)
    MPI_Wait(&b, MPI_STATUS_IGNORE);
}

void quiet_neighbours_by_rank(void) {
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Request a, b;
  if (rank != 0)
    MPI_Ibarrier(MPI_COMM_WORLD, &a);
  if (rank != size - 1)
    MPI_Ibarrier(MPI_COMM_WORLD, &b);
  if (rank > 0)
    MPI_Wait(&a, MPI_STATUS_IGNORE);
  if (rank < size - 1)
    MPI_Wait(&b, MPI_STATUS_IGNORE);
}

void quiet_size_is_positive(void) {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Datatype t;
  MPI_Type_dup(MPI_INT, &t);
  if (size < 1)
    return;
  MPI_Type_free(&t);
}

void quiet_reallocated(int n) {
  MPI_Comm *c = malloc(sizeof *c);
  MPI_Comm_dup(MPI_COMM_WORLD, c);
  c = realloc(c, 2 * sizeof *c);
  MPI_Comm_free(c);
  free(c);
}

void quiet_asserted(int n) {
  MPI_Comm c;
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  assert(n > 0);
  if (n > 0)
    MPI_Comm_free(&c);
}

void quiet_node_communicator(void) {
  MPI_Comm c;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &c);
  MPI_Comm_free(&c);
}

void quiet_polling(int *d) {
  MPI_Request r;
  MPI_Ibarrier(MPI_COMM_WORLD, &r);
  for (;;) {
    int f;
    MPI_Test(&r, &f, MPI_STATUS_IGNORE);
    if (f)
      break;
    d[0]++;
  }
}

void quiet_nonblocking_consensus(int *d) {
  MPI_Request r;
  int active = 0, done = 0;
  while (!done) {
    if (active)
      MPI_Test(&r, &done, MPI_STATUS_IGNORE);
    else if (d[0]++ > 5) {
      MPI_Ibarrier(MPI_COMM_WORLD, &r);
      active = 1;
    }
  }
}

void quiet_reposted(int n) {
  MPI_Request r[4];
  for (int i = 0; i < 4; i++)
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
  for (int k = 0; k < n; k++) {
    int i;
    MPI_Waitany(4, r, &i, MPI_STATUS_IGNORE);
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
  }
  MPI_Waitall(4, r, MPI_STATUSES_IGNORE);
}

void quiet_pointer_as_flag(int k) {
  MPI_Info *p = NULL, i;
  if (k) {
    MPI_Info_create(&i);
    p = &i;
  }
  if (p)
    MPI_Info_free(p);
}

void quiet_status_as_flag(void) {
  MPI_Comm c;
  int rc = MPI_Comm_dup(MPI_COMM_WORLD, &c);
  int all;
  MPI_Allreduce(&rc, &all, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (rc == 0)
    MPI_Comm_free(&c);
}

void quiet_memory_as_buffer(int n) {
  char *p;
  MPI_Alloc_mem(n, MPI_INFO_NULL, &p);
  if (!p)
    return;
  memset(p, 0, n);
  p[0] = 1;
  MPI_Free_mem(p);
}

void quiet_returned_handler(MPI_Comm c) {
  MPI_Errhandler e;
  MPI_Comm_get_errhandler(c, &e);
  if (e != MPI_ERRORS_RETURN)
    MPI_Comm_set_errhandler(c, MPI_ERRORS_RETURN);
  MPI_Errhandler_free(&e);
}

void quiet_recursion(int n, MPI_Comm c) {
  if (!n)
    return;
  MPI_Comm s;
  MPI_Comm_dup(c, &s);
  quiet_recursion(n - 1, s);
  MPI_Comm_free(&s);
}

void quiet_hierarchy(int n) {
  MPI_Comm c = MPI_COMM_WORLD;
  for (int l = 0; l < n; l++) {
    MPI_Comm s;
    MPI_Comm_dup(c, &s);
    if (l > 0)
      MPI_Comm_free(&c);
    c = s;
  }
  if (n > 0)
    MPI_Comm_free(&c);
}

void quiet_halving(int n) {
  MPI_Comm c = MPI_COMM_WORLD;
  while (n > 1) {
    MPI_Comm s;
    MPI_Comm_dup(c, &s);
    if (c != MPI_COMM_WORLD)
      MPI_Comm_free(&c);
    c = s;
    n /= 2;
  }
  if (c != MPI_COMM_WORLD)
    MPI_Comm_free(&c);
}

void quiet_nested_types(int nd) {
  MPI_Datatype t = MPI_INT, u;
  for (int d = nd - 1; d >= 0; d--) {
    MPI_Type_contiguous(2, t, &u);
    if (d < nd - 1)
      MPI_Type_free(&t);
    t = u;
  }
  if (nd > 0) {
    MPI_Type_commit(&t);
    MPI_Type_free(&t);
  }
}

void quiet_rebuilt_but_first(int n) {
  MPI_Datatype t;
  int first = 1;
  for (int i = 0; i < 100; i++) {
    if (i % 10 == 0) {
      if (!first)
        MPI_Type_free(&t);
      MPI_Type_dup(MPI_INT, &t);
      first = 0;
    }
  }
  MPI_Type_free(&t);
}

void quiet_every_ten_passes(int n) {
  MPI_Datatype t;
  for (int i = 0; i < 100; i++) {
    if (i % 10 == 0)
      MPI_Type_dup(MPI_INT, &t);
    if (i % 10 == 9)
      MPI_Type_free(&t);
  }
}

void quiet_boolean_copy(int a) {
  _Bool own = a > 3;
  MPI_Comm c = MPI_COMM_WORLD;
  if (own)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (a > 3)
    MPI_Comm_free(&c);
}

void quiet_real_comparison(double x) {
  int own = x > 3;
  MPI_Comm c = MPI_COMM_WORLD;
  if (own)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (own)
    MPI_Comm_free(&c);
}

void quiet_string_length(char *s) {
  MPI_Comm c = MPI_COMM_WORLD;
  if (strlen(s) > 3)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  puts(s);
  if (strlen(s) > 3)
    MPI_Comm_free(&c);
}

void quiet_product(int a, int b) {
  MPI_Comm c = MPI_COMM_WORLD;
  if (a * b > 3)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (b * a > 3)
    MPI_Comm_free(&c);
}

void quiet_remainder(int a) {
  MPI_Comm c = MPI_COMM_WORLD;
  if (a % 2 == 0)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (a % 2 != 1)
    MPI_Comm_free(&c);
}

void quiet_wider_integer(int a) {
  long l = a;
  MPI_Comm c = MPI_COMM_WORLD;
  if (a > 0)
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (l >= 1)
    MPI_Comm_free(&c);
}

void quiet_beyond_the_bound(void) {
  MPI_Comm c;
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  for (int i = 0; i < 100; i++) {
    MPI_Barrier(c);
    if (i > 200)
      return;
  }
  MPI_Comm_free(&c);
}

void wrong_topology(int n, int *d) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Cart_create(MPI_COMM_WORLD, 2, d, d, 0, &c);
  if (n < 0)
    return;
  MPI_Comm_free(&c);
}

void wrong_given_colour(int color, int n) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Comm_split(MPI_COMM_WORLD, color, 0, &c);
  if (n < 0)
    return;
  MPI_Comm_free(&c);
}

void wrong_only_rank_zero(int rank) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &c);
  if (rank == 0)
    MPI_Comm_free(&c);
}

void wrong_node_communicator(int n) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &c);
  if (n)
    return;
  MPI_Comm_free(&c);
}

void wrong_loop_break(int n, int *p) {
  for (int i = 0; i < n; i++) {
    MPI_Info x;
    // CHECK: :[[@LINE+1]]:5: warning: info 'x' is not freed
    MPI_Info_create(&x);
    if (p[i])
      break;
    MPI_Info_free(&x);
  }
}

void wrong_failed_allocation(int n) {
  MPI_Info x;
  // CHECK: :[[@LINE+1]]:3: warning: info 'x' is not freed
  MPI_Info_create(&x);
  int *p = malloc(n);
  if (!p)
    return;
  free(p);
  MPI_Info_free(&x);
}

void wrong_waits_for_last(int n) {
  MPI_Request r;
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'r' is overwritten before it is completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r);
  if (n > 0)
    MPI_Wait(&r, MPI_STATUS_IGNORE);
}

void wrong_same_element(int n) {
  MPI_Request r[8];
  for (int i = 0; i < 4; i++) {
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[i]' is overwritten before it is completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
  }
  MPI_Waitall(4, r, MPI_STATUSES_IGNORE);
}

void wrong_only_first_element(void) {
  MPI_Datatype t[20];
  for (int i = 0; i < 20; i++)
    // CHECK: :[[@LINE+1]]:5: warning: datatype 't[i]' is not freed
    MPI_Type_dup(MPI_INT, &t[i]);
  MPI_Type_free(&t[0]);
}

void wrong_all_but_first_element(void) {
  MPI_Datatype t[20];
  for (int i = 0; i < 20; i++)
    // CHECK: :[[@LINE+1]]:5: warning: datatype 't[i]' is not freed
    MPI_Type_dup(MPI_INT, &t[i]);
  for (int i = 1; i < 20; i++)
    MPI_Type_free(&t[i]);
}

void wrong_half_the_requests(int n) {
  MPI_Request r[16];
  for (int i = 0; i < 4; i++) {
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[2 * i]' is not completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[2 * i]);
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[2 * i + 1]' is not completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[2 * i + 1]);
  }
  MPI_Waitall(4, r, MPI_STATUSES_IGNORE);
}

void wrong_assigned_over(void) {
  MPI_Group a, b;
  MPI_Comm_group(MPI_COMM_WORLD, &a);
  // CHECK: :[[@LINE+1]]:3: warning: group 'b' is overwritten before it is freed
  MPI_Comm_group(MPI_COMM_WORLD, &b);
  b = a;
  MPI_Group_free(&b);
}

void wrong_do_loop(int n) {
  MPI_Comm c;
  do
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'c' is overwritten before it is freed
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  while (--n);
  MPI_Comm_free(&c);
}

void wrong_odd_passes(int n) {
  MPI_Request r[2];
  for (int s = 0; s < n; s++) {
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[0]' is not completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[0]);
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[1]' is not completed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[1]);
    if (s % 2)
      continue;
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  }
}

void wrong_after_asking_size(int n) {
  MPI_Datatype t;
  int b;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 't' is not freed
  MPI_Type_dup(MPI_INT, &t);
  MPI_Type_size(t, &b);
  if (b > n)
    return;
  MPI_Type_free(&t);
}

void wrong_handed_out_info(MPI_Datatype d, int n) {
  MPI_Info i;
  MPI_File f;
  MPI_File_open(MPI_COMM_WORLD, "a", MPI_MODE_RDONLY, MPI_INFO_NULL, &f);
  // CHECK: :[[@LINE+1]]:3: warning: info 'i' is not freed
  MPI_File_get_info(f, &i);
  int k;
  MPI_Info_get_nkeys(i, &k);
  if (k)
    MPI_Info_free(&i);
  MPI_File_close(&f);
}

static MPI_Comm g;
void wrong_global_overwritten(int n) {
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'g' is overwritten before it is freed
  MPI_Comm_dup(MPI_COMM_WORLD, &g);
  MPI_Comm_dup(MPI_COMM_WORLD, &g);
  MPI_Comm_free(&g);
}

void wrong_predefined_elements(void) {
  MPI_Datatype t[2] = {MPI_INT, MPI_DOUBLE};
  for (int i = 0; i < 2; i++)
    // CHECK: :[[@LINE+1]]:5: warning: datatype 't[i]' is freed while it is the predefined handle MPI_INT
    MPI_Type_free(&t[i]);
}

void wrong_environment_info(void) {
  MPI_Info i = MPI_INFO_ENV;
  // CHECK: :[[@LINE+1]]:3: warning: info 'i' is freed while it is the predefined handle MPI_INFO_ENV
  MPI_Info_free(&i);
}

struct S {
  MPI_Comm c;
};
static void sfree(struct S *s) {
  MPI_Comm_free(&s->c);
}
void wrong_structure_copy(int n) {
  struct S s;
  MPI_Comm_dup(MPI_COMM_WORLD, &s.c);
  struct S t = s;
  sfree(&t);
  // CHECK: :[[@LINE+1]]:3: warning: communicator 's.c' is used after it was freed
  MPI_Barrier(s.c);
}

void wrong_null_request(void) {
  MPI_Request r = MPI_REQUEST_NULL;
  // CHECK: :[[@LINE+1]]:3: warning: request 'r' is freed while it is the null handle MPI_REQUEST_NULL
  MPI_Request_free(&r);
}

void wrong_resized_uncommitted(int *b) {
  MPI_Datatype t, u;
  MPI_Type_dup(MPI_INT, &t);
  MPI_Type_commit(&t);
  MPI_Type_create_resized(t, 0, 8, &u);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'u' is used in 'MPI_Bcast' before it is committed
  MPI_Bcast(b, 1, u, 0, MPI_COMM_WORLD);
  MPI_Type_free(&t);
  MPI_Type_free(&u);
}

void wrong_duplicate_uncommitted(int *b) {
  MPI_Datatype t, u;
  MPI_Type_contiguous(2, MPI_INT, &t);
  MPI_Type_dup(t, &u);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'u' is used in 'MPI_Bcast' before it is committed
  MPI_Bcast(b, 1, u, 0, MPI_COMM_WORLD);
  MPI_Type_free(&t);
  MPI_Type_free(&u);
}

void wrong_memory_twice(void) {
  char *p;
  MPI_Alloc_mem(3, MPI_INFO_NULL, &p);
  MPI_Free_mem(p);
  // CHECK: :[[@LINE+1]]:3: warning: memory 'p' is freed twice
  MPI_Free_mem(p);
}

void wrong_freed_ingredient(int *b, MPI_Aint *d) {
  MPI_Datatype t, u;
  MPI_Type_dup(MPI_INT, &t);
  MPI_Datatype ts[1] = {t};
  MPI_Type_free(&t);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'ts' is used after it was freed
  MPI_Type_create_struct(1, b, d, ts, &u);
  MPI_Type_free(&u);
}
