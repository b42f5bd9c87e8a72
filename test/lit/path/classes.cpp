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

// No caller is in sight, but every object has a live handle when this runs.
class Layout {
public:
  // CHECK: classes.cpp:[[@LINE+1]]:14: warning: datatype 'lost_' is overwritten before it is freed
  Layout() { MPI_Type_dup(MPI_INT, &lost_);
             MPI_Type_dup(MPI_INT, &replaced_); }
  ~Layout() {
    MPI_Type_free(&lost_);
    MPI_Type_free(&replaced_);
  }
  void resize(int n) {
    MPI_Type_contiguous(n, MPI_INT, &lost_);
    MPI_Type_free(&replaced_);
    MPI_Type_contiguous(n, MPI_INT, &replaced_);
  }

private:
  MPI_Datatype lost_, replaced_;
};

class Reopened {
public:
  Reopened() { MPI_Comm_dup(MPI_COMM_WORLD, &comm_); }
  void close() { MPI_Comm_free(&comm_); }
  void open() { MPI_Comm_dup(MPI_COMM_SELF, &comm_); }

private:
  MPI_Comm comm_;
};

void vectorAndThrow(int n, int limit) {
  std::vector<MPI_Request> requests(n);
  for (int i = 0; i < n; i++)
    // CHECK: classes.cpp:[[@LINE+1]]:5: warning: request 'requests[i]' is not completed on every path
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[i]);
  if (n > limit)
    throw TooLarge();
  MPI_Waitall(n, requests.data(), MPI_STATUSES_IGNORE);
}

void vectorAndReturn(int n, bool stop) {
  std::vector<MPI_Datatype> blocks;
  for (int i = 0; i < n; i++) {
    MPI_Datatype block;
    // CHECK: classes.cpp:[[@LINE+1]]:5: warning: datatype 'block' is not freed on every path
    MPI_Type_contiguous(i, MPI_INT, &block);
    blocks.push_back(block);
  }
  if (stop)
    return;
  for (MPI_Datatype &block : blocks)
    MPI_Type_free(&block);
}

#define FILLED(name, ...)                                                      \
  std::vector<MPI_Request> name(int n, std::vector<MPI_Request> &out) {        \
    std::vector<MPI_Request> all;                                              \
    for (int i = 0; i < n; i++) {                                              \
      MPI_Request one;                                                         \
      MPI_Ibarrier(MPI_COMM_WORLD, &one);                                      \
      all.push_back(one);                                                      \
    }                                                                          \
    __VA_ARGS__;                                                               \
    return {};                                                                 \
  }
FILLED(waitAll, if (!all.empty()) MPI_Waitall(all.size(), &all[0], MPI_STATUSES_IGNORE))
FILLED(waitCounted, MPI_Waitall(n, all.data(), MPI_STATUSES_IGNORE))
FILLED(waitEach, for (size_t i = 0; i < all.size(); i++) MPI_Wait(&all.at(i), MPI_STATUS_IGNORE))
FILLED(waitBack, for (; !all.empty(); all.pop_back()) MPI_Wait(&all.back(), MPI_STATUS_IGNORE))
FILLED(swapped, out.swap(all))
FILLED(moved, out = std::move(all))
FILLED(returned, return all)
