// A PMPI layer that shares no code with mpilint, and the main function that
// runs a batch of generated programs under it. For each program it prints
// "leaked SEED SITE" for every creation that some input leaves alive.
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct program {
  int seed;
  int (*run)(int, char **);
};

// The batch defines these. A program sets `site` before it creates a handle.
extern const struct program programs[];
extern const int program_count, switches, pass_counts[], pass_count_count;
int site;

enum kind {
  TYPE,
  COMM,
  GROUP,
  INFO,
  OP,
  HANDLER,
  KEYVAL,
  MEMORY,
  ACTIVE,
  IDLE
};
enum { MOST_LIVE = 1 << 16, MOST_SITES = 1 << 12 };

static struct entry {
  enum kind kind;
  intptr_t handle;
  int site;
} live[MOST_LIVE];
static int live_count;

static void fail(const char *why) {
  fprintf(stderr, "counting layer: %s\n", why);
  exit(3);
}

static void created(enum kind kind, intptr_t handle) {
  if (live_count == MOST_LIVE || site >= MOST_SITES)
    fail("too many handles");
  live[live_count++] = (struct entry){kind, handle, site};
  site = 0;
}

static void released(enum kind kind, intptr_t handle) {
  for (int i = live_count; i--;)
    if (live[i].kind == kind && live[i].handle == handle) {
      live[i] = live[--live_count];
      return;
    }
  fail("a handle that is not live was released");
}

#define CREATES(name, kind, handle, parameters, arguments)                     \
  int MPI_##name parameters {                                                  \
    int status = PMPI_##name arguments;                                        \
    created(kind, (intptr_t)(handle));                                         \
    return status;                                                             \
  }
#define RELEASES(name, kind, type)                                             \
  int MPI_##name(type *handle) {                                               \
    released(kind, (intptr_t)(*handle));                                       \
    return PMPI_##name(handle);                                                \
  }

// clang-format off
CREATES(Type_contiguous, TYPE, *out, (int n, MPI_Datatype t, MPI_Datatype *out), (n, t, out))
CREATES(Type_vector, TYPE, *out, (int n, int b, int s, MPI_Datatype t, MPI_Datatype *out), (n, b, s, t, out))
CREATES(Comm_dup, COMM, *out, (MPI_Comm c, MPI_Comm *out), (c, out))
CREATES(Comm_split, COMM, *out, (MPI_Comm c, int color, int key, MPI_Comm *out), (c, color, key, out))
CREATES(Comm_group, GROUP, *out, (MPI_Comm c, MPI_Group *out), (c, out))
CREATES(Group_incl, GROUP, *out, (MPI_Group g, int n, const int *ranks, MPI_Group *out), (g, n, ranks, out))
CREATES(Info_create, INFO, *out, (MPI_Info *out), (out))
CREATES(Op_create, OP, *out, (MPI_User_function *f, int commutes, MPI_Op *out), (f, commutes, out))
CREATES(Comm_create_errhandler, HANDLER, *out, (MPI_Comm_errhandler_function *f, MPI_Errhandler *out), (f, out))
CREATES(Comm_create_keyval, KEYVAL, *out, (MPI_Comm_copy_attr_function *c, MPI_Comm_delete_attr_function *d, int *out, void *s), (c, d, out, s))
CREATES(Alloc_mem, MEMORY, *(void **)out, (MPI_Aint n, MPI_Info i, void *out), (n, i, out))
CREATES(Irecv, ACTIVE, *out, (void *b, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Request *out), (b, n, t, from, tag, c, out))
CREATES(Recv_init, IDLE, *out, (void *b, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Request *out), (b, n, t, from, tag, c, out))
RELEASES(Type_free, TYPE, MPI_Datatype)
RELEASES(Comm_free, COMM, MPI_Comm)
RELEASES(Group_free, GROUP, MPI_Group)
RELEASES(Info_free, INFO, MPI_Info)
RELEASES(Op_free, OP, MPI_Op)
RELEASES(Errhandler_free, HANDLER, MPI_Errhandler)
RELEASES(Comm_free_keyval, KEYVAL, int)
RELEASES(Request_free, IDLE, MPI_Request)
// clang-format on

int MPI_Free_mem(void *memory) {
  released(MEMORY, (intptr_t)memory);
  return PMPI_Free_mem(memory);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
  released(ACTIVE, (intptr_t)*request);
  return PMPI_Wait(request, status);
}

// MPI is started once for the whole batch.
int MPI_Init(int *argc, char ***argv) { return MPI_SUCCESS; }
int MPI_Finalize(void) { return MPI_SUCCESS; }

// Keeps the batch from running out of handles.
static void sweep(struct entry left) {
#define SWEEP(kind, name, type)                                                \
  case kind:                                                                   \
    PMPI_##name(&(type){(type)left.handle});                                   \
    break;
  switch (left.kind) {
    SWEEP(TYPE, Type_free, MPI_Datatype)
    SWEEP(COMM, Comm_free, MPI_Comm)
    SWEEP(GROUP, Group_free, MPI_Group)
    SWEEP(INFO, Info_free, MPI_Info)
    SWEEP(OP, Op_free, MPI_Op)
    SWEEP(HANDLER, Errhandler_free, MPI_Errhandler)
    SWEEP(KEYVAL, Comm_free_keyval, int)
    SWEEP(IDLE, Request_free, MPI_Request)
  case MEMORY:
    PMPI_Free_mem((void *)left.handle);
    break;
  case ACTIVE:
    PMPI_Cancel(&(MPI_Request){(MPI_Request)left.handle});
    PMPI_Wait(&(MPI_Request){(MPI_Request)left.handle}, MPI_STATUS_IGNORE);
  }
}

static void run_on_every_input(const struct program *program) {
  char leaked[MOST_SITES] = {0};
  for (int mask = 0; mask < 1 << switches; mask++)
    for (int i = 0; i < pass_count_count; i++) {
      char first[16], second[16];
      snprintf(first, sizeof first, "%d", mask);
      snprintf(second, sizeof second, "%d", pass_counts[i]);
      program->run(3, (char *[]){"program", first, second, NULL});
      while (live_count) {
        leaked[live[--live_count].site] = 1;
        sweep(live[live_count]);
      }
    }
  for (int i = 0; i < MOST_SITES; i++)
    if (leaked[i])
      printf("leaked %d %d\n", program->seed, i);
  printf("ran %d\n", program->seed);
}

int main(int argc, char **argv) {
  PMPI_Init(&argc, &argv);
  for (int i = 0; i < program_count; i++)
    run_on_every_input(&programs[i]);
  return PMPI_Finalize();
}
