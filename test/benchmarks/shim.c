// Times MPI calls through the shim and past it, in turns, within one process.
// Run on two ranks under the shim; shim.py does that and reads the output.
//
//   shim time ROUNDS          a line per round: NAME BARE-NS SHIM-NS
//   shim memory MESSAGES PAIRS   resident kilobytes after each tenth

#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW = 64 };

#define CALLS(X)                                                               \
  X(Send) X(Recv) X(Isend) X(Irecv) X(Waitall) X(Type_contiguous) X(Type_free)

struct calls {
#define MEMBER(name) __typeof__(MPI_##name) *name;
  CALLS(MEMBER)
};

static int rank;

static void pingPong(const struct calls *mpi, int source, int times) {
  double value = 0;
  for (int i = 0; i < times; i += 2) {
    if (rank == 0)
      mpi->Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    mpi->Recv(&value, 1, MPI_DOUBLE, source, 0, MPI_COMM_WORLD,
              MPI_STATUS_IGNORE);
    if (rank == 1)
      mpi->Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
}

static void namedPingPong(const struct calls *mpi, int times) {
  pingPong(mpi, 1 - rank, times);
}

static void wildcardPingPong(const struct calls *mpi, int times) {
  pingPong(mpi, MPI_ANY_SOURCE, times);
}

// Windows of nonblocking messages, each acknowledged, as in the OSU benchmark.
static void stream(const struct calls *mpi, int times, int *nextTag) {
  double values[WINDOW] = {0};
  MPI_Request requests[WINDOW];
  for (int sent = 0; sent < times; sent += WINDOW) {
    for (int i = 0; i < WINDOW; i++) {
      int tag = nextTag ? ++*nextTag : 0;
      if (rank == 0)
        mpi->Isend(&values[i], 1, MPI_DOUBLE, 1, tag, MPI_COMM_WORLD,
                   &requests[i]);
      else
        mpi->Irecv(&values[i], 1, MPI_DOUBLE, 0, tag, MPI_COMM_WORLD,
                   &requests[i]);
    }
    mpi->Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
    if (rank == 0)
      mpi->Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
      mpi->Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
}

static void messageRate(const struct calls *mpi, int times) {
  stream(mpi, times, NULL);
}

static void createAndFree(const struct calls *mpi, int times) {
  for (int i = 0; i < times; i++) {
    MPI_Datatype type;
    mpi->Type_contiguous(2, MPI_INT, &type);
    mpi->Type_free(&type);
  }
}

static const struct {
  const char *name;
  void (*run)(const struct calls *, int);
  int times;
} workloads[] = {{"ping-pong", namedPingPong, 512},
                 {"wildcard-ping-pong", wildcardPingPong, 512},
                 {"message-rate", messageRate, 2048},
                 {"create-free", createAndFree, 1024}};

// Rounds are short, so that most escape being interrupted on a busy machine.
static void measureTime(const struct calls sides[2], int rounds) {
  for (size_t w = 0; w < sizeof workloads / sizeof *workloads; w++)
    for (int round = 0; round < rounds; round++) {
      double took[2];
      for (int turn = 0; turn < 2; turn++) {
        int side = (round + turn) % 2;
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        workloads[w].run(&sides[side], workloads[w].times);
        took[side] = (MPI_Wtime() - start) * 1e9 / workloads[w].times;
      }
      if (rank == 0)
        printf("%s %.2f %.2f\n", workloads[w].name, took[0], took[1]);
    }
}

static void printResident(const char *name) {
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  if (!status || fscanf(status, "%*d %ld", &pages) != 1)
    MPI_Abort(MPI_COMM_WORLD, 1);
  fclose(status);
  long own = pages * (sysconf(_SC_PAGESIZE) / 1024), most;
  MPI_Reduce(&own, &most, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%s %ld\n", name, most);
}

static void measureMemory(const struct calls *mpi, int messages, int pairs) {
  int tag = 0;
  for (int tenth = 0; tenth < 10; tenth++) {
    stream(mpi, messages / 10, &tag);
    printResident("messages");
  }
  for (int tenth = 0; tenth < 10; tenth++) {
    createAndFree(mpi, pairs / 10);
    printResident("pairs");
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // The shim does not define MPI_Comm_rank, so this finds the library itself.
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &library);
  void *bare = dlopen(library.dli_fname, RTLD_LAZY);
  struct calls sides[2];
#define FIND(name)                                                             \
  sides[0].name = dlsym(bare, "MPI_" #name);                                   \
  sides[1].name = dlsym(RTLD_DEFAULT, "MPI_" #name);
  CALLS(FIND)
  if (sides[0].Send == sides[1].Send) {
    fprintf(stderr, "the shim is not loaded\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (argc == 3 && !strcmp(argv[1], "time"))
    measureTime(sides, atoi(argv[2]));
  else if (argc == 4 && !strcmp(argv[1], "memory"))
    measureMemory(&sides[1], atoi(argv[2]), atoi(argv[3]));
  else
    MPI_Abort(MPI_COMM_WORLD, 2);
  MPI_Finalize();
  return 0;
}
