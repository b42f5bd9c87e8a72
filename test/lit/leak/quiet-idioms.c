// Correct ways to own a handle that real libraries use.
// RUN: mpilint check %s -- %mpi_flags | count 0
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static MPI_Datatype *registered[8];
static int registered_count;

MPI_Datatype cached_and_registered(void) {
  static MPI_Datatype cached = MPI_DATATYPE_NULL;
  if (cached == MPI_DATATYPE_NULL) {
    MPI_Type_contiguous(3, MPI_INT, &cached);
    registered[registered_count++] = &cached;
  }
  return cached;
}

void shut_down(void) {
  for (int i = 0; i < registered_count; i++)
    MPI_Type_free(registered[i]);
}

void owned_by_an_attribute(MPI_Comm outer, int key) {
  MPI_Comm *inner = malloc(sizeof *inner);
  MPI_Comm_dup(outer, inner);
  MPI_Comm_set_attr(outer, key, inner);
}

void predefined_or_derived(int n, int *data) {
  MPI_Datatype type = MPI_INT;
  if (n > 1) {
    MPI_Type_contiguous(n, MPI_INT, &type);
    MPI_Type_commit(&type);
  }
  MPI_Bcast(data, 1, type, 0, MPI_COMM_WORLD);
  if (type != MPI_INT)
    MPI_Type_free(&type);
}

void contents(MPI_Datatype outer) {
  int count, integers, addresses, types, combiner;
  MPI_Datatype inner;
  MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &inner);
  MPI_Type_get_envelope(inner, &integers, &addresses, &types, &combiner);
  if (combiner != MPI_COMBINER_NAMED)
    MPI_Type_free(&inner);
}

struct mesh {
  MPI_Comm comm, alias;
  unsigned owned : 1;
};

void mesh_init(struct mesh *mesh, MPI_Comm comm, int copy) {
  mesh->owned = copy;
  mesh->alias = comm;
  if (copy)
    MPI_Comm_dup(comm, &mesh->alias);
  mesh->comm = mesh->alias;
}

void mesh_clear(struct mesh *mesh) {
  if (mesh->owned)
    MPI_Comm_free(&mesh->comm);
}

void for_fortran(MPI_Fint *out) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  *out = MPI_Comm_c2f(copy);
}

void members_only(MPI_Group members) {
  MPI_Comm part;
  MPI_Comm_create(MPI_COMM_WORLD, members, &part);
  if (part != MPI_COMM_NULL)
    MPI_Comm_free(&part);
}

void other_library_open(MPI_Info info);

void given_to_another_library(void) {
  MPI_Info info;
  MPI_Info_create(&info);
  other_library_open(info);
}

void copied_as_bytes(void) {
  MPI_Comm made, copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &made);
  memcpy(&copy, &made, sizeof copy);
  MPI_Comm_free(&copy);
}

static void free_comm(MPI_Comm *comm) { MPI_Comm_free(comm); }

void freed_by_an_attribute_of_the_variable(void) {
  __attribute__((cleanup(free_comm))) MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
}

static int base_type(MPI_Datatype type, MPI_Datatype *base) {
  int integers, addresses, types, combiner, counts[3];
  MPI_Aint offsets[2];
  MPI_Datatype parts[1];
  MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  if (combiner == MPI_COMBINER_NAMED) {
    *base = type;
    return 0;
  }
  if (MPI_Type_get_contents(type, 3, 2, 1, counts, offsets, parts))
    return -1;
  if (base_type(parts[0], base))
    MPI_Type_free(&parts[0]);
  return 1;
}

int size_of_base(MPI_Datatype type) {
  MPI_Datatype base;
  int size;
  base_type(type, &base);
  MPI_Type_size(base, &size);
  return size;
}
