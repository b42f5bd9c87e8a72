// One queue is freed in two places, and one of them skips a field.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DDIRECTLY
// RUN: mpilint check %s -- %mpi_flags -DIN_HELPER
// RUN: mpilint check %s -- %mpi_flags -DBEFOREHAND
// RUN: mpilint check %s -- %mpi_flags -DPUT_ASIDE
#include <mpi.h>
#include <stdlib.h>

struct read { MPI_Datatype memory, layout; };
struct queue { int count; struct read *reads; MPI_Datatype spare[8]; };

void post(struct queue *own, MPI_Datatype type, int stride) {
  own->reads = realloc(own->reads, (own->count + 1) * sizeof *own->reads);
  struct read *next = &own->reads[own->count++];
  MPI_Type_dup(type, &next->memory);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'next->layout' is not freed by 'cancel'
  MPI_Type_vector(4, 1, stride, type, &next->layout);
}

#if defined(IN_HELPER) || defined(BEFOREHAND)
void drop_layout(struct read *one) { MPI_Type_free(&one->layout); }
#endif

void cancel(struct queue *own) {
  for (int i = 0; i < own->count; i++) {
    MPI_Type_free(&own->reads[i].memory);
#if defined(DIRECTLY)
    MPI_Type_free(&own->reads[i].layout);
#elif defined(IN_HELPER)
    drop_layout(&own->reads[i]);
#elif defined(PUT_ASIDE)
    own->spare[i] = own->reads[i].layout;
#endif
  }
  // CHECK: :[[@LINE+1]]:3: note: the memory that holds it is freed here
  free(own->reads);
  own->reads = NULL;
  own->count = 0;
}

void commit(struct queue *own) {
  for (int i = 0; i < own->count; i++) {
    MPI_Type_free(&own->reads[i].memory);
    // CHECK: :[[@LINE+1]]:5: note: it is released here before the same memory is freed
    MPI_Type_free(&own->reads[i].layout);
  }
#ifdef PUT_ASIDE
  for (int i = 0; i < 8; i++)
    if (own->spare[i] != MPI_DATATYPE_NULL)
      MPI_Type_free(&own->spare[i]);
#endif
  free(own->reads);
  own->reads = NULL;
  own->count = 0;
}

struct channel { MPI_Request out, in; };
struct net { int count; struct channel *channels; };

void connect(struct net *own, int count, double *data) {
  for (int i = 0; i < own->count; i++) {
    MPI_Request_free(&own->channels[i].out);
#if defined(DIRECTLY) || defined(IN_HELPER) || defined(BEFOREHAND) || defined(PUT_ASIDE)
    MPI_Request_free(&own->channels[i].in);
#endif
  }
  free(own->channels);
  own->channels = calloc(own->count = count, sizeof *own->channels);
  for (int i = 0; i < count; i++) {
    if (MPI_Send_init(data, 1, MPI_DOUBLE, i, 0, MPI_COMM_WORLD, &own->channels[i].out))
      MPI_Abort(MPI_COMM_WORLD, 1);
    // CHECK: :[[@LINE+1]]:5: warning: request 'own->channels[i].in' is not freed by 'connect'
    MPI_Recv_init(data + 1 + i, 1, MPI_DOUBLE, i, 0, MPI_COMM_WORLD, &own->channels[i].in);
  }
}

void disconnect(struct net *own) {
  for (int i = 0; i < own->count; i++) {
    MPI_Request_free(&own->channels[i].out);
    MPI_Request_free(&own->channels[i].in);
  }
  free(own->channels);
}
