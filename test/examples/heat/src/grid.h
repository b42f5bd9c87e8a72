/* A square plate, cut into one strip of rows for each rank. */
#ifndef HEAT_GRID_H
#define HEAT_GRID_H

#include <mpi.h>

enum { TAG_UP = 1, TAG_DOWN, TAG_RESIDUAL, TAG_TIMING };

struct grid {
  MPI_Comm comm;
  MPI_Datatype row;
  int rank, ranks, above, below;
  int width, rows;
  double *cells; /* rows + 2 of them: the first and last are ghosts */
  double *next;
};

void grid_create(struct grid *grid, int width);
void grid_destroy(struct grid *grid);
void grid_exchange(struct grid *grid);
double grid_relax(struct grid *grid);

int checkpoint_write(const struct grid *grid, const char *path);

#endif
