// Requests in vectors that grow, or that belong to someone else.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <vector>

void waits(int peers) {
  std::vector<MPI_Request> requests;
  std::vector<int> counts(peers);
  for (int peer = 0; peer < peers; peer++) {
    int used = requests.size();
    requests.resize(used + 1);
    MPI_Isend(&counts[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[used]);
  }
  if (requests.size() > 0)
    MPI_Waitall(requests.size(), &requests[0], MPI_STATUSES_IGNORE);
}

void waits_too_late(int peers) {
  std::vector<MPI_Request> requests;
  {
    std::vector<int> counts(peers);
    requests.resize(1);
    // CHECK: :[[@LINE+1]]:5: warning: buffer 'counts' goes out of scope
    MPI_Isend(&counts[0], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
  }
  requests.resize(2, MPI_REQUEST_NULL);
  MPI_Waitall(requests.size(), &requests[0], MPI_STATUSES_IGNORE);
}

void in_the_callers_vector(int peers, std::vector<MPI_Request> &requests) {
  std::vector<int> counts(peers);
  for (int peer = 0; peer < peers; peer++)
    MPI_Irecv(&counts[peer], 1, MPI_INT, peer, 1, MPI_COMM_WORLD, &requests[peer]);
  MPI_Waitall(peers, requests.data(), MPI_STATUSES_IGNORE);
}

void left_to_the_caller(std::vector<MPI_Request> &requests) {
  int count = 1;
  // CHECK: :[[@LINE+1]]:3: warning: buffer 'count' goes out of scope
  MPI_Isend(&count, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[0]);
}

struct Pool {
  std::vector<MPI_Request> requests;
  void send(int *item) { MPI_Isend(item, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &requests.emplace_back()); }
  void drain() {
    for (; !requests.empty(); requests.pop_back())
      MPI_Wait(&requests.back(), MPI_STATUS_IGNORE);
  }
};
void drains_first(int *item) {
  Pool pool;
  pool.send(item);
  pool.drain();
  *item = 1;
}

void count_dies_first(const std::vector<int> &peers, const std::vector<int> &parts) {
  std::vector<MPI_Request> requests;
  for (int peer : peers) {
    int used = requests.size(), count = 1;
    requests.resize(used + 1);
    // CHECK: :[[@LINE+1]]:5: warning: buffer 'count' goes out of scope
    MPI_Isend(&count, 1, MPI_INT, peer, 3, MPI_COMM_WORLD, &requests[used]);
    if (parts.empty())
      break;
  }
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
}
