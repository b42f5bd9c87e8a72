// Both libraries' headers give the same facts.
// RUN: mpilint facts %s -- %mpi_flags | FileCheck %s
#include <mpi.h>
#include <string>

enum { Base = 10, Tag = Base + 1 };
static const int Anyone = MPI_ANY_SOURCE;

// CHECK-LABEL: function constants(data)
// CHECK: MPI_Recv(data, 4, MPI_INT, MPI_ANY_SOURCE, 11, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
void constants(int *data) {
  MPI_Recv(data, sizeof(int), MPI_INT, Anyone, Tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// CHECK-LABEL: function conversion(comm)
// CHECK: = MPI_Comm_c2f(comm)
MPI_Fint conversion(MPI_Comm comm) { return MPI_Comm_c2f(comm); }

// CHECK-LABEL: function key(info)
// CHECK: name = "cb_nodes"
// CHECK: MPI_Info_set(info, name, "2")
void key(MPI_Info info) {
  std::string name = "cb_nodes";
  MPI_Info_set(info, name.c_str(), "2");
}

struct Guard {
  ~Guard();
};

// CHECK-LABEL: function early(leave)
// CHECK: _ZN5GuardD1Ev(&guard)
// CHECK-NEXT: return 1
int early(bool leave) {
  Guard guard;
  return 1;
}

// CHECK-LABEL: function computed(target) opaque
void computed(int target) {
  void *labels[] = {&&done};
  goto *labels[target];
done:;
}
