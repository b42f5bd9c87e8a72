#include <mpi.h>

namespace mesh {

class Halo {
public:
  explicit Halo(int width) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_contiguous(width, MPI_DOUBLE, &row);
  }
  ~Halo() { MPI_Comm_free(&comm); }

private:
  MPI_Comm comm;
  MPI_Datatype row;
};

template <class T> int extent() {
  MPI_Datatype bytes;
  MPI_Type_contiguous(sizeof(T), MPI_BYTE, &bytes);
  int size;
  MPI_Type_size(bytes, &size);
  return size;
}

} // namespace mesh

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  { mesh::Halo halo(mesh::extent<int>() + mesh::extent<double>()); }
  MPI_Finalize();
}
