// RUN: %mpicc -g -pthread %s -o %t
// RUN: %mpiexec -n 1 mpilint run %t 2>&1 | %findings %s
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 150 };

static void *work(void *argument) {
  MPI_Comm base = *(MPI_Comm *)argument, comm;
  int rank, size, out[2] = {0}, in[2];
  MPI_Comm_rank(base, &rank);
  MPI_Comm_size(base, &size);
  MPI_Datatype type;
  for (int round = 0; round < ROUNDS; round++) {
    if (round % 50 == 0)
      MPI_Comm_split(base, 0, 0, &comm);
    MPI_Type_contiguous(2, MPI_INT, &type);
    // CHECK: threads.c:[[@LINE-1]]:5: warning: datatype (contiguous of 2 MPI_INT) is never freed (4 times, rank 0)
    // CHECK-NEXT: note: #0 in 'work'
    // CHECK-NEXT: mpilint: 1 finding on
    MPI_Type_commit(&type);
    MPI_Request requests[2];
    MPI_Irecv(in, 1, type, round % 2 ? MPI_ANY_SOURCE : (rank + size - 1) % size, round, comm, &requests[0]);
    MPI_Isend(out, 1, type, (rank + 1) % size, round, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (round != 77)
      MPI_Type_free(&type);
    MPI_Info info;
    int length, found;
    MPI_Info_create(&info);
    MPI_Info_set(info, "own", "1");
    MPI_Info_get_valuelen(info, "own", &length, &found);
    MPI_Info_free(&info);
    if (round % 50 == 49)
      MPI_Comm_free(&comm);
  }
  return NULL;
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  assert(level == MPI_THREAD_MULTIPLE);
  MPI_Comm comms[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, &comms[i]);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < THREADS; i++)
    MPI_Comm_free(&comms[i]);
  MPI_Finalize();
}
