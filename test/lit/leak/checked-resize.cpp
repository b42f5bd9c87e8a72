// What runs only after a failed MPI call does not hide the order of a cached type's frees.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DTIDY
#include <mpi.h>

void library_log(int);
MPI_Datatype cell_type();
static void complain(int status) { library_log(status + (cell_type() != MPI_INT)); }
#define REQUIRE(call) do { if (int status = (call)) complain(status); } while (0)

static MPI_Datatype cell = MPI_DATATYPE_NULL, face = MPI_DATATYPE_NULL;

MPI_Datatype cell_type() {
  if (cell == MPI_DATATYPE_NULL) {
    REQUIRE(MPI_Type_contiguous(3, MPI_INT, &cell));
    MPI_Aint lower, extent;
    REQUIRE(MPI_Type_get_extent(cell, &lower, &extent));
    MPI_Datatype packed = cell;
    // CHECK: :[[@LINE+1]]:13: warning: datatype 'cell' is never freed
    REQUIRE(MPI_Type_create_resized(packed, 0, 16, &cell));
    REQUIRE(MPI_Type_free(&packed));
  }
  return cell;
}

void start() { MPI_Type_dup(MPI_INT, &face); }

void end() {
  MPI_Type_free(&face);
#ifdef TIDY
  MPI_Type_free(&cell);
#endif
}
