// buffering-hazard and message-mismatch without a main, so with no run.
// RUN: %exits 1 mpilint check %s -- %mpi_flags -fopenmp | %findings %s
// RUN: %exits 1 mpilint check %s --format=json -- %mpi_flags | FileCheck %s --check-prefix=LEVEL
#include <mpi.h>

#define IGNORE MPI_STATUS_IGNORE
#define RING                  \
  int rank, size;             \
  MPI_Comm_rank(comm, &rank); \
  MPI_Comm_size(comm, &size); \
  int right = (rank + 1) % size, left = (rank + size - 1) % size

void shift(MPI_Comm comm, double *out, double *in, int n) {
  RING;
  // LEVEL: "severity": "high"
  // CHECK: :[[@LINE+2]]:{{.*}} warning: every rank sends before it receives, which hangs unless the library buffers the message [mpilint-buffering-hazard]
  // CHECK: :[[@LINE+2]]:{{.*}} note: its peer gets to the receive only after its own send
  MPI_Send(out, n, MPI_DOUBLE, right, 1, comm);
  MPI_Recv(in, n, MPI_DOUBLE, left, 1, comm, IGNORE);
}

void shift_one_number(MPI_Comm comm, double *out, double *in) {
  RING;
  // LEVEL: "severity": "medium"
  // CHECK: :[[@LINE+1]]:{{.*}} warning: every rank sends before it receives, which hangs unless the library buffers the message [mpilint-buffering-hazard]
  MPI_Send(out, 1, MPI_DOUBLE, right, 2, comm);
  MPI_Recv(in, 1, MPI_DOUBLE, left, 2, comm, IGNORE);
}

void shift_in_one_call(MPI_Comm comm, double *out, double *in, int n) {
  RING;
  MPI_Sendrecv(out, n, MPI_DOUBLE, right, 3, in, n, MPI_DOUBLE, left, 3, comm, IGNORE);
}

void shift_in_turns(MPI_Comm comm, double *out, double *in, int n) {
  RING;
  if (rank % 2)
    MPI_Send(out, n, MPI_DOUBLE, right, 4, comm);
  MPI_Recv(in, n, MPI_DOUBLE, left, 4, comm, IGNORE);
  if (rank % 2 == 0)
    MPI_Send(out, n, MPI_DOUBLE, right, 4, comm);
}

void list_of_neighbours(MPI_Comm comm, const int *peers, int count, double *out, double *in, int n) {
  for (int k = 0; k < count; k++)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: every rank sends before it receives, which hangs unless the library buffers the message [mpilint-buffering-hazard]
    MPI_Send(out, n, MPI_DOUBLE, peers[k], 5, comm);
  for (int k = 0; k < count; k++)
    MPI_Recv(in + k * n, n, MPI_DOUBLE, peers[k], 5, comm, IGNORE);
}

void receives_posted_first(MPI_Comm comm, const int *peers, int count, double *out, double *in, int n) {
  MPI_Request requests[26];
  for (int k = 0; k < count; k++)
    MPI_Irecv(in + k * n, n, MPI_DOUBLE, peers[k], 6, comm, &requests[k]);
  for (int k = 0; k < count; k++)
    MPI_Send(out, n, MPI_DOUBLE, peers[k], 6, comm);
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

void two_branches(MPI_Comm comm, int *whole, double *real) {
  RING;
  if (rank == 0)
    MPI_Send(whole, 1, MPI_INT, 1, 7, comm);
  else if (rank == 1)
    // CHECK: :[[@LINE+2]]:{{.*}} warning: the message is sent as MPI_INT, but received as MPI_DOUBLE [mpilint-message-mismatch]
    // CHECK: :[[@LINE-3]]:{{.*}} note: it is sent here
    MPI_Recv(real, 1, MPI_DOUBLE, 0, 7, comm, IGNORE);
}

void two_branches_that_agree(MPI_Comm comm, long *out, long long *in) {
  RING;
  if (rank == 0)
    MPI_Send(out, 1, MPI_LONG, 1, 8, comm);
  else if (rank == 1)
    MPI_Recv(in, 1, MPI_LONG_LONG, 0, 8, comm, IGNORE);
}

void request_and_reply(MPI_Comm comm, int *question, double *answer) {
  RING;
  if (rank != 0) {
    MPI_Send(question, 1, MPI_INT, 0, 9, comm);
    MPI_Recv(answer, 1, MPI_DOUBLE, 0, 9, comm, IGNORE);
  }
}

void both_ends_in_one_call(MPI_Comm comm, int *out, int *in, float *reals, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the data is sent as 2 MPI_INT, but received as 4 MPI_INT [mpilint-message-mismatch]
  MPI_Allgather(out, 2, MPI_INT, in, 4, MPI_INT, comm);
  MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, comm);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the data is sent as MPI_INT, but received as MPI_FLOAT [mpilint-message-mismatch]
  MPI_Alltoall(out, n, MPI_INT, reals, n, MPI_FLOAT, comm);
  MPI_Alltoall(out, n, MPI_INT, in, n, MPI_INT, comm);
}

void origin_and_target(MPI_Win win, int *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the data is sent as 4 MPI_INT, but received as 2 MPI_INT [mpilint-message-mismatch]
  MPI_Put(out, 4, MPI_INT, 1, 0, 2, MPI_INT, win);
  MPI_Put(out, 2, MPI_INT, 1, 4, 4, MPI_INT, win);
}

void to_one_list_then_from_another(MPI_Comm comm, const int *to, const int *from, int peers, double *data, int n) {
  for (int i = 0; i < peers; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} [mpilint-buffering-hazard]
    MPI_Send(data, n, MPI_DOUBLE, to[i], 71, comm);
  for (int i = 0; i < peers; i++)
    MPI_Recv(data, n, MPI_DOUBLE, from[i], 71, comm, IGNORE);
}

void pipeline(MPI_Comm comm, const int *to, const int *from, int peers, double *data, int n) {
  for (int i = 0; i < peers; i++)
    MPI_Recv(data, n, MPI_DOUBLE, from[i], 72, comm, IGNORE);
  for (int i = 0; i < peers; i++)
    MPI_Send(data, n, MPI_DOUBLE, to[i], 72, comm);
}

void one_end_goes_first(MPI_Comm comm, const int *peer, const int *first, int peers, double *out, double *in) {
  for (int i = 0; i < peers; i++) {
    if (first[i])
      MPI_Send(out, 1, MPI_DOUBLE, peer[i], 73, comm);
    MPI_Recv(in, 1, MPI_DOUBLE, peer[i], 73, comm, IGNORE);
    if (!first[i])
      MPI_Send(out, 1, MPI_DOUBLE, peer[i], 73, comm);
  }
}

void counts_all_ranks(MPI_Comm comm, double *own, double *all, int n) {
  int size;
  MPI_Comm_size(comm, &size);
  MPI_Allgather(own, n, MPI_DOUBLE, all, n, MPI_DOUBLE, comm);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the count 'n * size' is that of all ranks together, but the call takes that of one
  MPI_Allgather(own, n, MPI_DOUBLE, all, n * size, MPI_DOUBLE, comm);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the count 'size' is that of all ranks together
  MPI_Scatter(all, size, MPI_DOUBLE, own, 1, MPI_DOUBLE, 0, comm);
}

void gathers_from_any_memory(MPI_Comm comm, void *own, void *all, int n, const int *counts, const int *starts) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the data is sent as MPI_INT, but received as MPI_DOUBLE [mpilint-message-mismatch]
  MPI_Gatherv(own, n, MPI_INT, all, counts, starts, MPI_DOUBLE, 0, comm);
  MPI_Allgatherv(MPI_IN_PLACE, n, MPI_INT, all, counts, starts, MPI_DOUBLE, comm);
}

int counts_a_message(MPI_Comm comm, double *in, int n) {
  MPI_Status status;
  MPI_Request request;
  MPI_Recv(in, n, MPI_DOUBLE, 0, 74, comm, &status);
  MPI_Get_count(&status, MPI_DOUBLE, &n);
  MPI_Get_count(&status, MPI_BYTE, &n);
  // CHECK: :[[@LINE+2]]:3: warning: the items are counted as MPI_INT, but were transferred as MPI_DOUBLE [mpilint-message-mismatch]
  // CHECK: :[[@LINE-4]]:3: note: the status is that of this transfer
  MPI_Get_count(&status, MPI_INT, &n);
  MPI_Probe(0, 74, comm, &status);
  MPI_Get_count(&status, MPI_INT, &n);
  MPI_Irecv(in, n, MPI_DOUBLE, 0, 74, comm, &request);
  MPI_Wait(&request, &status);
  // CHECK: :[[@LINE+1]]:3: warning: the items are counted as MPI_FLOAT, but were transferred as MPI_DOUBLE
  MPI_Get_count(&status, MPI_FLOAT, &n);
  return n;
}

int counts_bytes(MPI_File file, double *in, int n) {
  MPI_Status status;
  MPI_File_read(file, in, n, MPI_BYTE, &status);
  MPI_Get_elements(&status, MPI_DOUBLE, &n);
  // CHECK: :[[@LINE+1]]:3: warning: the items are counted as MPI_INT, but were transferred as MPI_BYTE
  MPI_Get_elements(&status, MPI_INT, &n);
  return n;
}

void ring_waits_first(MPI_Comm comm, double *out, double *in) {
  RING;
  // CHECK: :[[@LINE+2]]:3: warning: this receive never completes: every rank waits for the message before it sends its own [mpilint-deadlock]
  // CHECK: :[[@LINE+2]]:3: note: its peer gets to the send only after its own wait
  MPI_Recv(in, 1, MPI_DOUBLE, left, 75, comm, IGNORE);
  MPI_Send(out, 1, MPI_DOUBLE, right, 75, comm);
}

void start_the_token(MPI_Comm comm, int *token) { MPI_Send(token, 1, MPI_INT, 1, 76, comm); }
void pass_the_token(MPI_Comm comm, int *token) {
  RING;
  MPI_Recv(token, 1, MPI_INT, left, 76, comm, IGNORE);
  MPI_Send(token, 1, MPI_INT, right, 76, comm);
}

void receives_from_the_last_step(MPI_Comm comm, double *out, double *in, int steps) {
  RING;
  MPI_Request request = MPI_REQUEST_NULL;
  for (int step = 0; step <= steps; step++) {
    if (step > 0)
      MPI_Recv(in, 1, MPI_DOUBLE, left, 77, comm, IGNORE);
    MPI_Wait(&request, IGNORE);
    if (step < steps)
      MPI_Isend(out, 1, MPI_DOUBLE, right, 77, comm, &request);
  }
  MPI_Wait(&request, IGNORE);
}

void pipeline_from_tables(MPI_Comm comm, const char *needs, const char *feeds, double *data) {
  RING;
  if (needs[left])
    MPI_Recv(data, 1, MPI_DOUBLE, left, 78, comm, IGNORE);
  if (feeds[right])
    MPI_Send(data, 1, MPI_DOUBLE, right, 78, comm);
}

void waits_before_it_serves(MPI_Comm comm, const char *asks, const char *serves, int *own, int *theirs) {
  RING;
  MPI_Request question = MPI_REQUEST_NULL, reply;
  if (serves[left])
    MPI_Irecv(theirs, 1, MPI_INT, left, 79, comm, &question);
  if (asks[right]) {
    // CHECK: :[[@LINE+2]]:5: warning: this receive never completes
    // CHECK: :[[@LINE+3]]:5: note: each rank waits for it here
    MPI_Irecv(own + 1, 1, MPI_INT, right, 80, comm, &reply);
    MPI_Send(own, 1, MPI_INT, right, 79, comm);
    MPI_Wait(&reply, IGNORE);
  }
  MPI_Wait(&question, IGNORE);
  if (serves[left])
    MPI_Send(theirs, 1, MPI_INT, left, 80, comm);
}

void serves_before_it_waits(MPI_Comm comm, int *own, int *theirs) {
  RING;
  MPI_Request question, reply;
  MPI_Irecv(theirs, 1, MPI_INT, left, 81, comm, &question);
  MPI_Irecv(own + 1, 1, MPI_INT, right, 82, comm, &reply);
  MPI_Send(own, 1, MPI_INT, right, 81, comm);
  MPI_Wait(&question, IGNORE);
  MPI_Send(theirs, 1, MPI_INT, left, 82, comm);
  MPI_Wait(&reply, IGNORE);
}

void waits_for_the_last_pass(MPI_Comm comm, double *out, double *in, int steps) {
  RING;
  MPI_Request request = MPI_REQUEST_NULL;
  for (int step = 0; step < steps; step++) {
    MPI_Wait(&request, IGNORE);
    MPI_Irecv(in, 1, MPI_DOUBLE, left, 83, comm, &request);
    MPI_Send(out, 1, MPI_DOUBLE, right, 83, comm);
  }
  MPI_Wait(&request, IGNORE);
}

void waits_for_a_cancelled_receive(MPI_Comm comm, double *out, double *in) {
  RING;
  MPI_Request request;
  MPI_Irecv(in, 1, MPI_DOUBLE, left, 84, comm, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, IGNORE);
  MPI_Send(out, 1, MPI_DOUBLE, right, 84, comm);
}

void each_side_has_a_thread(MPI_Comm comm, double *out, double *in) {
  RING;
#pragma omp parallel sections
  {
#pragma omp section
    MPI_Recv(in, 1, MPI_DOUBLE, left, 85, comm, IGNORE);
#pragma omp section
    MPI_Send(out, 1, MPI_DOUBLE, right, 85, comm);
  }
}

struct channel { double *in; MPI_Request request; };
void posts_the_next_receive(MPI_Comm comm, struct channel *own, double *out, int n) {
  RING;
  MPI_Send(out, n, MPI_DOUBLE, right, 86, comm);
  MPI_Wait(&own->request, IGNORE);
  MPI_Irecv(own->in, n, MPI_DOUBLE, left, 86, comm, &own->request);
}

void posts_this_receive_late(MPI_Comm comm, struct channel *own, double *out, int n) {
  RING;
  MPI_Wait(&own->request, IGNORE);
  // CHECK: :[[@LINE+1]]:3: warning: every rank sends before it receives
  MPI_Send(out, n, MPI_DOUBLE, right, 87, comm);
  MPI_Irecv(own->in, n, MPI_DOUBLE, left, 87, comm, &own->request);
}

void passes_a_name(MPI_Comm comm, char *name) {
  RING;
  if (rank == 0) {
    MPI_Send(name, 16, MPI_CHAR, 1, 88, comm);
    MPI_Send(name, 17, MPI_CHAR, 1, 89, comm);
  } else if (rank == 1) {
    MPI_Recv(name, 17, MPI_CHAR, 0, 88, comm, IGNORE);
    // CHECK: :[[@LINE+2]]:5: warning: the message has 17 MPI_CHAR, but the receive has room for only 16 MPI_CHAR [mpilint-message-mismatch]
    // CHECK: :[[@LINE-4]]:5: note: it is sent here
    MPI_Recv(name, 16, MPI_CHAR, 0, 89, comm, IGNORE);
  }
}
