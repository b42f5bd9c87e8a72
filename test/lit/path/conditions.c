// A free under the same condition as its creation is no leak, however little
// the analyzer knows about that condition.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <string.h>

struct options { int split; double ratio; const char *mode; };
extern int verbose;
int is_root(void);
int is_derived(MPI_Datatype type);
void work(struct options *);

#define PAIRED(name, first, second)                                            \
  void name(struct options *o, MPI_Comm parent, unsigned bits) {               \
    MPI_Comm comm;                                                             \
    if (first) {                                                               \
      work(o);                                                                 \
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);                                     \
    }                                                                          \
    work(o);                                                                   \
    if (second)                                                                \
      MPI_Comm_free(&comm);                                                    \
  }
PAIRED(field, o->split, o->split != 0)
PAIRED(global, verbose > 1, !(verbose <= 1))
PAIRED(call, is_root(), is_root())
PAIRED(real, o->ratio > 0.5, o->ratio > 0.5)
PAIRED(text, !strcmp(o->mode, "dup"), strcmp(o->mode, "dup") == 0)
PAIRED(mask, bits & 4, (bits & 4) != 0)
PAIRED(handle, parent != MPI_COMM_NULL, parent != MPI_COMM_NULL)
PAIRED(both, verbose && is_root(), verbose && is_root())
// CHECK: conditions.c:[[@LINE+1]]:1: warning: communicator 'comm' is not freed on every path
PAIRED(different, bits > 1, bits > 2)

void local_structure(int n) {
  struct options o = {n > 1};
  MPI_Info hints;
  if (o.split)
    MPI_Info_create(&hints);
  work(&o);
  if (!o.split)
    return;
  MPI_Info_free(&hints);
}

void rank_asked_twice(void) {
  int rank, again;
  MPI_Info hints;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    MPI_Info_create(&hints);
  MPI_Comm_rank(MPI_COMM_WORLD, &again);
  if (again == 0)
    MPI_Info_free(&hints);
}

void predefined_or_derived(int n, MPI_Datatype given) {
  MPI_Datatype a = MPI_BYTE, b = given, c = MPI_INT;
  int ints, addresses, types, combiner;
  if (n > 1) {
    MPI_Type_contiguous(n, MPI_BYTE, &a);
    MPI_Type_contiguous(n, given, &b);
    MPI_Type_contiguous(n, MPI_INT, &c);
  }
  if (a != MPI_BYTE)
    MPI_Type_free(&a);
  if (b != given)
    MPI_Type_free(&b);
  MPI_Type_get_envelope(c, &ints, &addresses, &types, &combiner);
  if (combiner != MPI_COMBINER_NAMED)
    MPI_Type_free(&c);
}

void asks_another_file(int n) {
  MPI_Datatype type = MPI_INT;
  if (n > 1)
    MPI_Type_contiguous(n, MPI_INT, &type);
  if (is_derived(type))
    MPI_Type_free(&type);
}

void only_members_free(MPI_Group members, int rank, int count) {
  MPI_Comm a, b, c;
  MPI_Comm_create(MPI_COMM_WORLD, members, &a);
  if (rank < count)
    MPI_Comm_free(&a);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2 ? MPI_UNDEFINED : 0, 0, &b);
  if (!(rank & 1))
    MPI_Comm_free(&b);
  MPI_Comm_create(MPI_COMM_WORLD, members, &c);
  if (c == MPI_COMM_NULL)
    return;
  MPI_Comm_free(&c);
}

static void join(int takes_part, MPI_Comm *out) {
  MPI_Group members = MPI_GROUP_EMPTY;
  if (takes_part)
    MPI_Comm_group(MPI_COMM_SELF, &members);
  MPI_Comm_create(MPI_COMM_WORLD, members, out);
  MPI_Group_free(&members);
}

void membership_decided_earlier(int rows, MPI_Comm *kept) {
  MPI_Comm comm;
  join(rows, &comm);
  if (rows)
    *kept = comm;
}

enum { ONLY_A_WARNING = -40 };
int read_format(void);

int harmless_error_code(MPI_Comm *out) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int status = read_format();
  if (status >= 0) {
    *out = comm;
    status = 0;
  }
  if (status != 0 && status != ONLY_A_WARNING)
    MPI_Comm_free(&comm);
  return status;
}

void others_forget_the_group(MPI_Group some) {
  MPI_Group all;
  MPI_Comm comm;
  // CHECK: conditions.c:[[@LINE+1]]:3: warning: group 'all' is not freed on every path
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Comm_create(MPI_COMM_WORLD, some, &comm);
  // CHECK: note: assuming that 'comm == MPI_COMM_NULL' is true
  if (comm == MPI_COMM_NULL)
    return;
  MPI_Group_free(&all);
  MPI_Comm_free(&comm);
}

static int peers_of(MPI_Comm comm, const int *given) {
  int size;
  MPI_Comm_size(comm, &size);
  if (given)
    size = *given;
  return size;
}

void callee_joins_between_tests(int root, const int *given, int *cell) {
  MPI_Datatype first, other, whole, part;
  if (root)
    *cell = 1;
  int peers = peers_of(MPI_COMM_WORLD, given);
  if (root) {
    // CHECK: conditions.c:[[@LINE+1]]:5: warning: datatype 'first' is not freed on every path
    MPI_Type_contiguous(peers, MPI_INT, &first);
    MPI_Type_contiguous(peers, MPI_INT, &whole);
    MPI_Type_free(&whole);
    if (*given)
      MPI_Type_free(&first);
  } else {
    // CHECK: conditions.c:[[@LINE+1]]:5: warning: datatype 'other' is not freed on every path
    MPI_Type_contiguous(peers, MPI_INT, &other);
    MPI_Type_contiguous(peers, MPI_INT, &part);
    MPI_Type_free(&part);
    if (*cell)
      MPI_Type_free(&other);
  }
}
