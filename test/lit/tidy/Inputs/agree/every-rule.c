#include <mpi.h>

static int split(int colour) {
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &half);
  int size;
  MPI_Comm_size(half, &size);
  if (size < 2)
    return 1;
  MPI_Comm_free(&half);
  return 0;
}

static void broadcast(int *data) {
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Bcast(data, 1, pair, 0, MPI_COMM_WORLD);
  MPI_Type_free(&pair);
}

static void free_twice(void) {
  MPI_Comm copy, alias;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  alias = copy;
  MPI_Comm_free(&copy);
  MPI_Comm_free(&alias);
}

static void free_world(void) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Comm_free(&world);
}

static void hint(void) {
  MPI_Info hints;
  MPI_File file;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_cb_write", "true");
  MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_RDWR, hints, &file);
  MPI_Info_set(hints, "striping_factor", "4");
  MPI_File_close(&file);
  MPI_Info_free(&hints);
}

int main(int argc, char **argv) {
  int rank, data[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Group everyone;
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  split(rank % 2);
  hint();
  if (argc == 2)
    broadcast(data);
  if (argc == 3)
    free_twice();
  if (argc == 4)
    free_world();
  if (rank == 0)
    MPI_Send(data, 2, MPI_INT, 1, 7, MPI_COMM_WORLD);
  if (rank == 1)
    MPI_Recv(data, 2, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 2)
    MPI_Send(data, 2, MPI_INT, 0, 8, MPI_COMM_WORLD);
  if (rank == 3)
    MPI_Recv(data, 2, MPI_INT, 1, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  MPI_Barrier(MPI_COMM_WORLD);
  return 0;
}
