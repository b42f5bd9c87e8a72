// Two teardowns that mirror each other, of objects that come from a table.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DCAREFUL | count 0
#include <mpi.h>
#include <stdlib.h>

struct stream {
  MPI_Comm comm;
  char *name, *buffer;
  void (*flush)(MPI_Comm);
};
static struct stream *table[8];

int stream_open(int id) {
  struct stream *s = table[id] = calloc(1, sizeof *s);
  // CHECK: twins.c:[[@LINE+1]]:3: warning: communicator 's->comm' is not freed by 'stream_abort'
  MPI_Comm_dup(MPI_COMM_WORLD, &s->comm);
  if ((s->buffer = malloc(100)))
    return 0;
  MPI_Comm_free(&s->comm);
  free(s);
  return 1;
}

void stream_close(int id) {
  struct stream *s = table[id];
  s->flush(s->comm);
  MPI_Comm_free(&s->comm);
  free(s->name);
  free(s->buffer);
  free(s);
}

void stream_abort(int id) {
  struct stream *s = table[id];
  s->flush(MPI_COMM_NULL);
#ifdef CAREFUL
  MPI_Comm_free(&s->comm);
#endif
  free(s->name);
  free(s->buffer);
  free(s);
}

// It does less than the others, so it may be for objects that own less.
void stream_drop_view(struct stream *view) {
  free(view->name);
  free(view);
}
