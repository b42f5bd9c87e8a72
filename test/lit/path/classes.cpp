// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX | %findings %s
#include <memory>
#include <mpi.h>
#include <utility>
#include <vector>

struct TooLarge {};

void thrown(int n) {
  MPI_Datatype block;
  // CHECK: classes.cpp:[[@LINE+1]]:3: warning: datatype 'block' is not freed on every path
  MPI_Type_contiguous(n, MPI_INT, &block);
  if (n > 9)
    // CHECK: classes.cpp:[[@LINE+1]]:5: note: an exception is thrown here
    throw TooLarge();
  MPI_Type_free(&block);
}

void caughtAndForgotten(int n) {
  try {
    MPI_Info hints;
    // CHECK: classes.cpp:[[@LINE+1]]:5: warning: info 'hints'
    MPI_Info_create(&hints);
    if (n > 9)
      throw TooLarge();
    MPI_Info_free(&hints);
  } catch (TooLarge) {
  }
}

class Grid {
public:
  // CHECK: classes.cpp:[[@LINE+1]]:26: warning: datatype 'row_' is overwritten before it is freed
  explicit Grid(int n) { MPI_Type_contiguous(n, MPI_INT, &row_); }
  ~Grid() { MPI_Type_free(&row_); }
  void resize(int n) { MPI_Type_vector(n, 1, 2, MPI_INT, &row_); }

private:
  MPI_Datatype row_;
};

void memberOverwritten() {
  Grid grid(2);
  grid.resize(3);
}

template <typename T> int sizeOf(int n) {
  MPI_Datatype block;
  // CHECK: classes.cpp:[[@LINE+1]]:3: warning: datatype 'block'
  MPI_Type_contiguous(sizeof(T), MPI_BYTE, &block);
  if (n == 0)
    return 0;
  return MPI_Type_free(&block);
}
int instances(int n) { return sizeOf<int>(n) + sizeOf<double>(n); }

auto lambda = [](int n) {
  MPI_Comm copy;
  // CHECK: classes.cpp:[[@LINE+1]]:3: warning: communicator 'copy'
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  if (n)
    MPI_Comm_free(&copy);
};

void quietHandler(int n) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  try {
    if (n > 9)
      throw TooLarge();
  } catch (...) {
    MPI_Info_free(&hints);
    throw;
  }
  MPI_Info_free(&hints);
}

struct Guard {
  MPI_Comm &comm;
  ~Guard() { MPI_Comm_free(&comm); }
};

template <typename F> struct Deferred {
  F run;
  ~Deferred() { run(); }
};
template <typename F> Deferred<F> defer(F run) { return {run}; }

class Owner {
public:
  explicit Owner(MPI_Comm comm) : comm_(comm) {}
  Owner(Owner &&other) : comm_(std::exchange(other.comm_, MPI_COMM_NULL)) {}
  ~Owner() {
    if (valid())
      MPI_Comm_free(&comm_);
  }
  bool valid() const { return comm_ != MPI_COMM_NULL; }

private:
  MPI_Comm comm_;
};

struct Free {
  void operator()(MPI_Comm *comm) const { MPI_Comm_free(comm); }
};

#define GUARDED(name, how)                                                     \
  int name(int n, std::vector<MPI_Comm> &all) {                                \
    MPI_Comm comm;                                                             \
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);                                       \
    how;                                                                       \
    if (n == 1)                                                                \
      return 1;                                                                \
    if (n == 2)                                                                \
      throw TooLarge();                                                        \
    return 0;                                                                  \
  }
GUARDED(byReference, Guard guard{comm})
GUARDED(byLambda, auto later = defer([&] { MPI_Comm_free(&comm); }))
GUARDED(byOwner, Owner first(comm); Owner second(std::move(first)))
GUARDED(byHeapOwner, auto owner = std::make_unique<Owner>(comm))
using Smart = std::unique_ptr<MPI_Comm, Free>;
GUARDED(bySmartPointer, Smart guard(&comm))
GUARDED(byContainer, all.push_back(comm))
GUARDED(byList, all = {comm})

Owner quietFactory() {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  return Owner(comm);
}

void quietRange() {
  MPI_Comm many[40];
  for (MPI_Comm &comm : many)
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  for (MPI_Comm comm : many)
    MPI_Comm_free(&comm);
}
