#include "grid.h"

/* Writes the whole plate to one file, each rank its own strip. */
int checkpoint_write(const struct grid *grid, const char *path) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "cb_bufer_size", "4194304");

  MPI_File file;
  int error = MPI_File_open(grid->comm, path, MPI_MODE_CREATE | MPI_MODE_WRONLY,
                            hints, &file);
  MPI_Info_free(&hints);
  if (error != MPI_SUCCESS)
    return error;

  int plate[] = {grid->rows * grid->ranks, grid->width};
  int part[] = {grid->rows, grid->width};
  int corner[] = {grid->rows * grid->rank, 0};
  MPI_Datatype strip;
  MPI_Type_create_subarray(2, plate, part, corner, MPI_ORDER_C, MPI_DOUBLE,
                           &strip);
  MPI_Type_commit(&strip);

  MPI_File_set_view(file, 0, MPI_DOUBLE, strip, "native", MPI_INFO_NULL);
  error = MPI_File_write_all(file, grid->cells + grid->width, grid->rows,
                             grid->row, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return error;
}
