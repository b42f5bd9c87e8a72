// A loop that takes its pointers from a table may reach all that is in it.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DFORGET | %findings %s
#include <mpi.h>

#ifdef FORGET
#define LAST(address) 0
#else
#define LAST(address) address, 0
#endif

#define MAKE(type) MPI_Type_contiguous(2, MPI_DOUBLE, &type)

void walks_to_null(double *data) {
  MPI_Datatype a, b, c, d;
  MAKE(a), MAKE(b), MAKE(c), MAKE(d);
  MPI_Datatype *all[] = {&a, &b, &c, LAST(&d)};
  for (MPI_Datatype **next = all; *next; next++)
    MPI_Type_commit(*next);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'd' is used in 'MPI_Bcast' before it is committed
  MPI_Bcast(data, 1, d, 0, MPI_COMM_WORLD);
  for (int i = 0; all[i]; i++)
    MPI_Type_free(all[i]);
#ifdef FORGET
  MPI_Type_free(&d);
#endif
}

struct layout {
  MPI_Datatype type;
};

void records_in_a_table(double *data) {
  struct layout a, b, c, d;
  MAKE(a.type), MAKE(b.type), MAKE(c.type), MAKE(d.type);
  struct layout *all[] = {&a, &b, &c, LAST(&d)};
  for (int i = 0; all[i]; i++) {
    struct layout *each = all[i];
    MPI_Type_commit(&each->type);
  }
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'd.type' is used in 'MPI_Bcast' before it is committed
  MPI_Bcast(data, 1, d.type, 0, MPI_COMM_WORLD);
  MPI_Type_free(&a.type), MPI_Type_free(&b.type), MPI_Type_free(&c.type), MPI_Type_free(&d.type);
}
