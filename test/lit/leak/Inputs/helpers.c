#include <mpi.h>

MPI_Datatype make_row(int n) {
  MPI_Datatype row;
  MPI_Type_contiguous(n, MPI_INT, &row);
  MPI_Type_commit(&row);
  return row;
}

int make_if(int wanted, MPI_Comm *made) {
  *made = MPI_COMM_WORLD;
  if (wanted)
    MPI_Comm_dup(MPI_COMM_WORLD, made);
  return wanted;
}

int make_or_fail(int n, MPI_Datatype *made) {
  MPI_Type_contiguous(n, MPI_INT, made);
  if (n > 100) {
    MPI_Type_free(made);
    return 1;
  }
  return 0;
}

int bytes_of(MPI_Datatype type) {
  int bytes;
  MPI_Type_size(type, &bytes);
  return bytes;
}

MPI_Datatype same(MPI_Datatype type) { return type; }

void drop(MPI_Datatype type) { MPI_Type_free(&type); }

void sync_times(MPI_Comm comm, int times) {
  MPI_Barrier(comm);
  if (times)
    sync_times(comm, times - 1);
}

void drop_after(MPI_Comm comm, int times);

static void step(MPI_Comm comm, int times) { drop_after(comm, times - 1); }

void drop_after(MPI_Comm comm, int times) {
  if (times)
    step(comm, times);
  else
    MPI_Comm_free(&comm);
}

void widen(MPI_Datatype *type) {
  MPI_Datatype wider;
  MPI_Type_contiguous(2, *type, &wider);
  MPI_Type_free(type);
  *type = wider;
}
