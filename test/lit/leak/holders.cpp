// Handles in the C++ library's holders.
// RUN: %exits 1 mpilint check %s -- -std=c++17 %mpi_flags | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mpi.h>
#include <optional>
#include <queue>
#include <thread>
#include <tuple>
#include <vector>

static MPI_Comm copy() {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  return comm;
}

struct Release {
  void operator()(MPI_Comm *comm) const {
    MPI_Comm_free(comm);
    delete comm;
  }
};

void unique_pointers() {
  auto plain = std::make_unique<MPI_Comm>();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator '*plain' is never freed [mpilint-handle-leak]
  MPI_Comm_dup(MPI_COMM_WORLD, plain.get());
  std::unique_ptr<MPI_Comm, Release> owning(new MPI_Comm);
  MPI_Comm_dup(MPI_COMM_WORLD, owning.get());
}

void shared_pointers() {
  auto plain = std::make_shared<MPI_Comm>();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator '*plain' is never freed [mpilint-handle-leak]
  MPI_Comm_dup(MPI_COMM_WORLD, plain.get());
  std::shared_ptr<MPI_Comm> owning(new MPI_Comm, Release());
  MPI_Comm_dup(MPI_COMM_WORLD, owning.get());
}

void shared_deleters() {
  std::shared_ptr<MPI_Comm> idle(new MPI_Comm, [](MPI_Comm *comm) { delete comm; });
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator '*idle' is never freed [mpilint-handle-leak]
  MPI_Comm_dup(MPI_COMM_WORLD, idle.get());
  std::shared_ptr<MPI_Comm> owning(new MPI_Comm, [](MPI_Comm *comm) {
    MPI_Comm_free(comm);
    delete comm;
  });
  MPI_Comm_dup(MPI_COMM_WORLD, owning.get());
}

void queues() {
  std::queue<MPI_Comm> lost, drained;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}}communicator {{.*}}is never freed [mpilint-handle-leak]
  lost.push(copy());
  drained.push(copy());
  lost.pop();
  for (; !drained.empty(); drained.pop())
    MPI_Comm_free(&drained.front());
}

void optionals(bool wanted) {
  std::optional<MPI_Comm> lost, kept;
  if (wanted) {
    // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'lost' is never freed [mpilint-handle-leak]
    lost = copy();
    kept = copy();
  }
  if (kept)
    MPI_Comm_free(&*kept);
}

void pairs() {
  std::pair<MPI_Comm, MPI_Comm> both;
  both.first = copy();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator made in 'copy' is never freed [mpilint-handle-leak]
  both.second = copy();
  MPI_Comm_free(&both.first);
}

static std::tuple<MPI_Comm, int> numbered() { return {copy(), 1}; }

void bindings() {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: new communicator is never freed [mpilint-handle-leak]
  auto [lost, one] = numbered();
  auto [kept, two] = numbered();
  MPI_Comm_free(&kept);
}

void arrays() {
  std::array<MPI_Comm, 2> both;
  both[0] = copy();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'both[1]' is not freed on every path [mpilint-handle-leak]
  both[1] = copy();
  MPI_Comm_free(&both[0]);
}

void vectors(int n) {
  std::vector<MPI_Request> lost, kept;
  for (int i = 0; i < n; i++) {
    lost.emplace_back();
    // CHECK: :[[@LINE+1]]:{{.*}} warning: request 'lost{{.*}}' is never completed; the leak repeats [mpilint-handle-leak]
    MPI_Ibarrier(MPI_COMM_WORLD, &lost.back());
    kept.emplace_back();
    MPI_Ibarrier(MPI_COMM_WORLD, &kept.back());
  }
  if (!kept.empty())
    MPI_Waitall(kept.size(), kept.data(), MPI_STATUSES_IGNORE);
}

void lists() {
  std::list<MPI_Comm> lost, kept;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'lost{{.*}}' is never freed [mpilint-handle-leak]
  lost.push_back(copy());
  kept.push_back(copy());
  for (MPI_Comm &each : kept)
    MPI_Comm_free(&each);
}

void deques() {
  std::deque<MPI_Comm> lost, kept;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'lost{{.*}}' is never freed [mpilint-handle-leak]
  lost.push_front(copy());
  kept.push_front(copy());
  while (!kept.empty()) {
    MPI_Comm_free(&kept.front());
    kept.pop_front();
  }
}

void maps(int level) {
  std::map<int, MPI_Comm> lost, kept;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'lost{{.*}}' is never freed [mpilint-handle-leak]
  lost[level] = copy();
  kept[level] = copy();
  for (auto &[key, comm] : kept)
    MPI_Comm_free(&comm);
}

void atomics() {
  std::atomic<MPI_Comm> kept;
  kept.store(copy());
  MPI_Comm comm = kept.load();
  MPI_Comm_free(&comm);
}

void functions() {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'lost' is never freed [mpilint-handle-leak]
  MPI_Comm lost = copy();
  MPI_Comm kept = copy();
  std::function<void()> use = [&lost] { MPI_Barrier(lost); };
  std::function<void()> release = [&kept] { MPI_Comm_free(&kept); };
  use();
  release();
}

void threads() {
  MPI_Comm kept = copy();
  std::thread worker([&kept] { MPI_Comm_free(&kept); });
  worker.join();
}

void handler_forgets(bool bad) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'comm' is not freed on every path [mpilint-handle-leak]
  MPI_Comm comm = copy();
  try {
    if (bad)
      throw 1;
    MPI_Comm_free(&comm);
  } catch (int) {
  }
}

void handler_frees(bool bad) {
  MPI_Comm comm = copy();
  try {
    if (bad)
      throw 1;
    MPI_Comm_free(&comm);
  } catch (int) {
    MPI_Comm_free(&comm);
  }
}

template <class Action> struct Guard {
  Action action;
  bool armed = true;
  ~Guard() {
    if (armed)
      action();
  }
};
template <class Action> Guard(Action) -> Guard<Action>;

void scope_guard(bool early) {
  MPI_Comm comm = copy();
  Guard guard{[&] { MPI_Comm_free(&comm); }};
  if (early)
    return;
  MPI_Barrier(comm);
}
