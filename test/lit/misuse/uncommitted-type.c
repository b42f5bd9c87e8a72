// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void only_the_inner(int *data) {
  MPI_Datatype pair, block;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Type_contiguous(4, pair, &block);
  // CHECK: type.c:[[@LINE+2]]:3: warning: datatype 'block' is used in 'MPI_Bcast' before it is committed [mpilint-uncommitted-type]
  // CHECK: type.c:[[@LINE-2]]:3: note: the datatype is created here
  MPI_Bcast(data, 1, block, 0, MPI_COMM_WORLD);
  MPI_Bcast(data, 1, block, 0, MPI_COMM_WORLD);
  MPI_Type_free(&block);
  MPI_Type_free(&pair);
}

static MPI_Datatype make(int n, int commit) {
  MPI_Datatype made;
  MPI_Type_contiguous(n, MPI_INT, &made);
  if (commit)
    MPI_Type_commit(&made);
  return made;
}

void on_one_path(int *data, int n) {
  MPI_Datatype type = make(n, n > 1);
  // CHECK: type.c:[[@LINE+1]]:3: warning: datatype 'type' is used in 'MPI_Allgather'
  MPI_Allgather(data, 1, type, data, n, MPI_INT, MPI_COMM_WORLD);
  MPI_Type_free(&type);
}

void finish(MPI_Datatype *type);

void quiet(int *data, int n) {
  int bytes;
  MPI_Datatype a = make(n, 1), b = make(n, 0), c, many[50];
  MPI_Type_size(b, &bytes);
  finish(&b);
  MPI_Type_dup(a, &c);
  MPI_Bcast(data, 1, a, 0, MPI_COMM_WORLD);
  MPI_Bcast(data, 1, b, 0, MPI_COMM_WORLD);
  MPI_Bcast(data, 1, c, 0, MPI_COMM_WORLD);
  MPI_Type_free(&a), MPI_Type_free(&b), MPI_Type_free(&c);
  for (int i = 0; i < 50; i++)
    MPI_Type_contiguous(i, MPI_INT, &many[i]);
  for (int i = 49; i >= 0; i--)
    MPI_Type_commit(&many[i]);
  MPI_Bcast(data, 1, many[0], 0, MPI_COMM_WORLD);
  for (int i = 0; i < 50; i++)
    MPI_Type_free(&many[i]);
}
