// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX | %findings %s
#include <memory>
#include <mpi.h>

struct Local {
  Local() { MPI_Type_contiguous(2, MPI_INT, &type); }
  // CHECK: finalize.cpp:[[@LINE+3]]:14: warning: 'MPI_Type_free' is called after MPI is finalized [mpilint-call-after-finalize]
  // CHECK: note: MPI is finalized here
  // CHECK: note: 'local' is destroyed here
  ~Local() { MPI_Type_free(&type); }
  MPI_Datatype type;
};

struct Global {
  void open() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  ~Global() {
    if (comm != MPI_COMM_NULL)
      // CHECK: finalize.cpp:[[@LINE+2]]:7: warning: 'MPI_Comm_free' is called after MPI is finalized
      // CHECK: note: 'global' is destroyed after main returns
      MPI_Comm_free(&comm);
  }
  MPI_Comm comm = MPI_COMM_NULL;
} global;

struct Closed {
  void open() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  void close() { MPI_Comm_free(&comm); }
  ~Closed() {
    if (comm != MPI_COMM_NULL)
      close();
  }
  MPI_Comm comm = MPI_COMM_NULL;
} closed, unused;

struct Asks {
  Asks() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  ~Asks() {
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
      MPI_Comm_free(&comm);
  }
  MPI_Comm comm;
};

struct Scoped {
  Scoped() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  ~Scoped() { MPI_Comm_free(&comm); }
  MPI_Comm comm;
};

template <int> struct Held {
  Held() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  void use() { MPI_Barrier(comm); }
  // CHECK: finalize.cpp:[[@LINE+2]]:13: warning: 'MPI_Comm_free' is called after MPI is finalized
  // CHECK: note: 'held' is destroyed here
  ~Held() { MPI_Comm_free(&comm); }
  MPI_Comm comm;
};

struct Singleton {
  static Singleton &get() {
    static Singleton instance;
    return instance;
  }
  Singleton() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  // CHECK: finalize.cpp:[[@LINE+2]]:18: warning: 'MPI_Comm_free' is called after MPI is finalized
  // CHECK: note: 'instance' is destroyed after main returns
  ~Singleton() { MPI_Comm_free(&comm); }
  MPI_Comm comm;
};

void usage();

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc > 5) {
    MPI_Finalize();
    usage();
  }
  auto held = std::make_unique<Held<1>>();
  auto reset = std::make_unique<Scoped>();
  held->use();
  reset.reset();
  Local local;
  Asks asks;
  MPI_Barrier(Singleton::get().comm);
  global.open();
  closed.open();
  { Scoped scoped; }
  closed.close();
  MPI_Finalize();
  int major, minor;
  MPI_Get_version(&major, &minor);
  // CHECK: finalize.cpp:[[@LINE+1]]:3: warning: 'MPI_Barrier' is called after MPI is finalized
  MPI_Barrier(MPI_COMM_WORLD);
}
