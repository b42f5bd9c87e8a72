// A path goes on past an array whose elements' constructor is entered.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DTIDY
#include <mpi.h>

struct Point {
  int at[3];
  explicit Point(int all) { for (int i = 0; i < 3; ++i) at[i] = all; }
};
struct Box {
  Point low, high;
  Box() : low(1), high(0) {}
};

int describe(bool skip) {
  Box boxes[2];
  MPI_Datatype box;
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'box' is not freed on every path
  MPI_Type_contiguous(sizeof boxes[0], MPI_BYTE, &box);
#ifndef TIDY
  if (skip)
    return 1;
#endif
  return MPI_Type_free(&box);
}
