// What one caller does after a call of unseen code shows what that code does.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

int join(int count, MPI_Datatype parts[], MPI_Datatype *whole);
int consume(int count, MPI_Datatype parts[]);

static void careful(MPI_Datatype *whole) {
  MPI_Datatype name, parts[2];
  MPI_Type_contiguous(8, MPI_CHAR, &name);
  parts[0] = name;
  parts[1] = MPI_INT;
  join(2, parts, whole);
  MPI_Type_free(&name);
}

static void careless(void) {
  MPI_Datatype name, parts[1], whole;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'name' is never freed
  MPI_Type_contiguous(8, MPI_CHAR, &name);
  parts[0] = name;
  join(1, parts, &whole);
  MPI_Type_free(&whole);
}

static void gives_away(void) {
  MPI_Datatype name, parts[1];
  MPI_Type_contiguous(8, MPI_CHAR, &name);
  parts[0] = name;
  if (consume(1, parts) != 0)
    MPI_Type_free(&name);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Datatype kept, lost;
  careful(&kept);
  MPI_Type_free(&kept);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'lost' is never freed
  careful(&lost);
  careless();
  gives_away();
  MPI_Finalize();
}
