/* Heat spreading through a plate from its hot top edge.

   It runs and prints the right answer, and has three defects that MPI does not
   report: a leaked datatype, a message nobody receives and a misspelt hint. */
#include "grid.h"

#include <stdio.h>

enum { WIDTH = 48, STEPS = 40, CHECKPOINT_EVERY = 20 };

static void report(const struct grid *grid, double residual, double seconds) {
  if (grid->rank != 0) {
    MPI_Send(&residual, 1, MPI_DOUBLE, 0, TAG_RESIDUAL, MPI_COMM_WORLD);
    MPI_Send(&seconds, 1, MPI_DOUBLE, 0, TAG_TIMING, MPI_COMM_WORLD);
    return;
  }
  for (int rank = 1; rank < grid->ranks; ++rank) {
    double theirs;
    MPI_Recv(&theirs, 1, MPI_DOUBLE, rank, TAG_RESIDUAL, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    residual += theirs;
  }
  printf("residual %.3f after %d steps\n", residual, STEPS);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  struct grid grid;
  grid_create(&grid, WIDTH);

  double start = MPI_Wtime(), residual = 0;
  for (int step = 1; step <= STEPS; ++step) {
    grid_exchange(&grid);
    residual = grid_relax(&grid);
    if (step % CHECKPOINT_EVERY == 0 &&
        checkpoint_write(&grid, "heat.out") != MPI_SUCCESS)
      MPI_Abort(MPI_COMM_WORLD, 1);
  }
  report(&grid, residual, MPI_Wtime() - start);

  grid_destroy(&grid);
  MPI_Finalize();
  return 0;
}
