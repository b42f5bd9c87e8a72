// A teardown is still held against its twin if a third function frees the
// field to set it up anew, or if it lends the handle before it drops it.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DCAREFUL | count 0
#include <mpi.h>
#include <stdlib.h>

struct stream { MPI_Comm comm; char *name, *buffer; };
static struct stream *streams[8];

void stream_connect(int id) {
  // CHECK: :[[@LINE+1]]:3: warning: communicator {{.*}} is not freed by 'stream_abort'
  MPI_Comm_dup(MPI_COMM_WORLD, &streams[id]->comm);
}

void stream_reset(int id) {
  MPI_Comm_free(&streams[id]->comm);
  stream_connect(id);
}

void stream_close(int id) {
  struct stream *s = streams[id];
  MPI_Comm_free(&s->comm);
  free(s->name);
  free(s->buffer);
  free(s);
}

void stream_abort(int id) {
  struct stream *s = streams[id];
#ifdef CAREFUL
  MPI_Comm_free(&s->comm);
#endif
  free(s->name);
  free(s->buffer);
  free(s);
}

// Quiet: this free makes no new handle, so it may run before either teardown.
struct pipe { MPI_Comm comm; char *name, *buffer; };
static struct pipe *pipes[8];

void pipe_connect(int id) { MPI_Comm_dup(MPI_COMM_WORLD, &pipes[id]->comm); }

void pipe_disconnect(int id) { MPI_Comm_free(&pipes[id]->comm); }

void pipe_close(int id) {
  struct pipe *p = pipes[id];
  MPI_Comm_free(&p->comm);
  free(p->name);
  free(p->buffer);
  free(p);
}

void pipe_abort(int id) {
  struct pipe *p = pipes[id];
  free(p->name);
  free(p->buffer);
  free(p);
}

struct team { MPI_Comm comm; };

void team_open(struct team *own) {
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'own->comm' is not freed by 'team_abort'
  MPI_Comm_dup(MPI_COMM_WORLD, &own->comm);
}

void team_close(struct team *own) {
  MPI_Comm_free(&own->comm);
  free(own);
}

void team_abort(struct team *own) {
  MPI_Barrier(own->comm);
#ifdef CAREFUL
  MPI_Comm_free(&own->comm);
#endif
  free(own);
}

// Quiet: unknown code gets the handle, and may free it.
struct crew { MPI_Comm comm; };
void retire(MPI_Comm *comm);

void crew_open(struct crew *own) { MPI_Comm_dup(MPI_COMM_WORLD, &own->comm); }

void crew_close(struct crew *own) {
  MPI_Comm_free(&own->comm);
  free(own);
}

void crew_abort(struct crew *own) {
  retire(&own->comm);
  free(own);
}
