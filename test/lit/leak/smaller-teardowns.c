// A teardown may do less because its objects own less.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DALL_LEAD | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct link { MPI_Comm comm; MPI_Datatype type; MPI_Group group; };

void typed_open(struct link *own) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->comm);
  MPI_Type_dup(MPI_INT, &own->type);
}
void grouped_open(struct link *own) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->comm);
  MPI_Comm_group(own->comm, &own->group);
}
void typed_close(struct link *own) { MPI_Type_free(&own->type); MPI_Comm_free(&own->comm); free(own); }
void grouped_close(struct link *own) { MPI_Group_free(&own->group); MPI_Comm_free(&own->comm); free(own); }

struct matrix { MPI_Comm comm; MPI_Datatype row; };

void matrix_open(struct matrix *own) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->comm);
  MPI_Type_dup(MPI_INT, &own->row);
}
void view_open(struct matrix *view, const struct matrix *whole) {
  *view = *whole;
  MPI_Type_dup(MPI_INT, &view->row);
}
void matrix_close(struct matrix *own) { MPI_Comm_free(&own->comm); MPI_Type_free(&own->row); free(own); }
void view_close(struct matrix *own) { MPI_Type_free(&own->row); free(own); }

struct team { MPI_Comm all, leaders; MPI_Info hints; };

void team_open(struct team *own, int leads) {
  MPI_Comm_dup(MPI_COMM_WORLD, &own->all);
  MPI_Comm_split(MPI_COMM_WORLD, leads ? 0 : MPI_UNDEFINED, 0, &own->leaders);
#ifndef ALL_LEAD
  if (leads)
#endif
    // CHECK: :[[@LINE+1]]:5: warning: info 'own->hints' is not freed by 'worker_close'
    MPI_Info_create(&own->hints);
}
void leader_close(struct team *own) {
  MPI_Info_free(&own->hints);
  MPI_Comm_free(&own->leaders);
  MPI_Comm_free(&own->all);
  free(own);
}
void worker_close(struct team *own) { MPI_Comm_free(&own->all); free(own); }

struct staged { MPI_Comm comm; MPI_Datatype type; };

void staged_open(struct staged *own) { MPI_Comm_dup(MPI_COMM_WORLD, &own->comm); }
void staged_set_up(struct staged *own) { MPI_Type_dup(MPI_INT, &own->type); }
void staged_discard(struct staged *own) { MPI_Comm_free(&own->comm); free(own); }
void staged_close(struct staged *own) { MPI_Type_free(&own->type); MPI_Comm_free(&own->comm); free(own); }
