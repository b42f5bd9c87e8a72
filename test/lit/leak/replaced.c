// A free that only makes room for the next handle leaves the last one, and so
// does a second destructor that frees the array and not its handles.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct solver { int rows, *cells; MPI_Datatype row, column, face; };

void set_rows(struct solver *own, int rows) {
  if (own->row != MPI_DATATYPE_NULL)
    MPI_Type_free(&own->row);
  // CHECK: :[[@LINE+1]]:3: warning: datatype 'own->row' is never freed
  MPI_Type_contiguous(rows, MPI_INT, &own->row);
}

void set_columns(struct solver *own, int columns) {
  if (own->column != MPI_DATATYPE_NULL)
    MPI_Type_free(&own->column);
  if (columns > 0)
    MPI_Type_contiguous(columns, MPI_INT, &own->column);
}

void use_face(struct solver *own, int rounds) {
  for (int i = 0; i < rounds; i++) {
    MPI_Type_contiguous(own->rows, MPI_INT, &own->face);
    MPI_Type_free(&own->face);
  }
}

// CHECK: :[[@LINE+2]]:6: note: 'solver_delete' does not release 'row'
// CHECK: note: 'set_rows' does so only to make a new one
void solver_delete(struct solver *own) {
  free(own->cells);
  free(own);
}

void solver_end(struct solver *own) {
  set_columns(own, 0);
  solver_delete(own);
}

struct exchange { int count; MPI_Request *requests; };

void exchange_start(struct exchange *own, const int *cells) {
  for (int i = 0; i < own->count; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'own->requests[i]' is not completed by 'block_exchange_end'
    MPI_Isend(cells, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &own->requests[i]);
}

void exchange_end(struct exchange *own) {
  MPI_Waitall(own->count, own->requests, MPI_STATUSES_IGNORE);
  free(own->requests);
  free(own);
}

void block_exchange_end(struct exchange *own) {
  free(own->requests);
  free(own);
}

struct transfer { int count; MPI_Request *requests; };

void transfer_start(struct transfer *own, const int *cells) {
  for (int i = 0; i < own->count; i++)
    MPI_Isend(cells, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &own->requests[i]);
}

void transfer_wait(struct transfer *own) {
  MPI_Waitall(own->count, own->requests, MPI_STATUSES_IGNORE);
}

void transfer_delete(struct transfer *own) {
  free(own->requests);
  free(own);
}

struct team { MPI_Comm comm; int *members; };

void team_start(struct team *own) { MPI_Comm_dup(MPI_COMM_WORLD, &own->comm); }

void team_end(struct team *own) {
  MPI_Comm_free(&own->comm);
  free(own->members);
  free(own);
}

void team_hand_over(struct team *heir, struct team *own) {
  MPI_Comm comm = own->comm;
  heir->comm = comm;
  free(own->members);
  free(own);
}

struct file { MPI_Comm comm; MPI_Info hints; int flushed; void *inner; void (*stop)(void *); };

void file_open(struct file *own) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->comm);
  // CHECK: :[[@LINE+1]]:3: warning: info 'own->hints' is not freed by 'file_abort'
  MPI_Info_create(&own->hints);
}

void file_close(struct file *own) {
  own->flushed = 1;
  MPI_Comm_free(&own->comm);
  MPI_Info_free(&own->hints);
  free(own);
}

void file_drop(struct file *own) {
  own->stop(own);
  MPI_Comm_free(&own->comm);
  free(own);
}

void file_abort(struct file *own) {
  own->stop(own->inner);
  MPI_Comm_free(&own->comm);
  free(own);
}

struct node { MPI_Comm all, servers; int *table; };

void client_start(struct node *own) { MPI_Comm_dup(MPI_COMM_WORLD, &own->all); }

void server_start(struct node *own) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->all);
  MPI_Comm_dup(MPI_COMM_SELF, &own->servers);
}

void client_end(struct node *own, void (*done)(void)) {
  done();
  MPI_Comm_free(&own->all);
  free(own);
}

void server_end(struct node *own) {
  MPI_Comm_free(&own->all);
  MPI_Comm_free(&own->servers);
  free(own->table);
  free(own);
}
