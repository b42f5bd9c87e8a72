// Members, templates, lambdas and containers.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <map>
#include <memory>
#include <mpi.h>
#include <vector>

template <typename T> class Field {
public:
  Field() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    // CHECK: :[[@LINE+1]]:5: warning: datatype 'cell' is never freed
    MPI_Type_contiguous(sizeof(T), MPI_BYTE, &cell);
  }
  // CHECK: :[[@LINE+1]]:3: note: {{.*}} does not release 'cell'
  ~Field() { MPI_Comm_free(&comm); }

private:
  MPI_Comm comm;
  MPI_Datatype cell;
};

void containers() {
  std::vector<MPI_Datatype> lost, freed;
  std::map<int, MPI_Comm> lostByColor, freedByColor;
  for (int n = 1; n < 4; n++) {
    MPI_Datatype first, second;
    // CHECK: :[[@LINE+1]]:5: warning: datatype 'first' is never freed
    MPI_Type_contiguous(n, MPI_INT, &first);
    MPI_Type_contiguous(n, MPI_INT, &second);
    lost.push_back(first);
    freed.push_back(second);
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'lostByColor[...]' is never freed
    MPI_Comm_dup(MPI_COMM_WORLD, &lostByColor[n]);
    MPI_Comm_dup(MPI_COMM_WORLD, &freedByColor[n]);
  }
  for (auto it = freed.begin(); it != freed.end(); ++it)
    MPI_Type_free(&*it);
  for (auto &entry : freedByColor)
    MPI_Comm_free(&entry.second);
}

void lambdas() {
  MPI_Comm lost, freed;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'lost' is never freed
  MPI_Comm_dup(MPI_COMM_WORLD, &lost);
  MPI_Comm_dup(MPI_COMM_WORLD, &freed);
  auto finish = [&] {
    MPI_Barrier(lost);
    MPI_Comm_free(&freed);
  };
  finish();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  std::make_unique<Field<int>>();
  Field<double>{};
  containers();
  lambdas();
  MPI_Finalize();
}
