#include "grid.h"

#include <stdlib.h>

void grid_create(struct grid *grid, int width) {
  int periodic = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &grid->ranks);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &grid->ranks, &periodic, 0, &grid->comm);
  MPI_Comm_rank(grid->comm, &grid->rank);
  MPI_Cart_shift(grid->comm, 0, 1, &grid->above, &grid->below);
  MPI_Type_contiguous(width, MPI_DOUBLE, &grid->row);
  MPI_Type_commit(&grid->row);

  grid->width = width;
  grid->rows = width / grid->ranks;
  grid->cells = calloc((size_t)(grid->rows + 2) * width, sizeof(double));
  grid->next = calloc((size_t)(grid->rows + 2) * width, sizeof(double));
  if (!grid->cells || !grid->next)
    MPI_Abort(MPI_COMM_WORLD, 1);
  if (grid->rank == 0)
    for (int x = 0; x < width; ++x)
      grid->cells[x] = grid->next[x] = 100.0;
}

void grid_destroy(struct grid *grid) {
  free(grid->cells);
  free(grid->next);
  MPI_Type_free(&grid->row);
  MPI_Comm_free(&grid->comm);
}

void grid_exchange(struct grid *grid) {
  double *first = grid->cells + grid->width;
  double *last = grid->cells + grid->rows * grid->width;
  MPI_Sendrecv(first, 1, grid->row, grid->above, TAG_UP, last + grid->width, 1,
               grid->row, grid->below, TAG_UP, grid->comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, 1, grid->row, grid->below, TAG_DOWN, grid->cells, 1,
               grid->row, grid->above, TAG_DOWN, grid->comm, MPI_STATUS_IGNORE);
}

/* One Jacobi sweep. Returns the sum of the squared changes. */
double grid_relax(struct grid *grid) {
  int width = grid->width;
  double *old = grid->cells, residual = 0;
  for (int y = 1; y <= grid->rows; ++y)
    for (int i = y * width + 1; i < (y + 1) * width - 1; ++i) {
      grid->next[i] =
          (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]) / 4;
      residual += (grid->next[i] - old[i]) * (grid->next[i] - old[i]);
    }
  grid->cells = grid->next;
  grid->next = old;
  return residual;
}
