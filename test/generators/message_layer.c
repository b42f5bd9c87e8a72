/* Runs many generated programs in one MPI job, and reports the site of every
 * send that is never received and of every receive that would hang.
 *
 * The library carries and matches the messages. A log in shared memory only
 * says whether a receive can complete, so that a hang is seen without a time
 * limit: when no rank can move, one starving receive gives up. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_RANKS = 6, MAX_MESSAGES = 8192, MAX_COMMS = 16 };
enum state { RUNNING, RECEIVING, MEETING };

struct envelope {
  int comm, peer, tag, site, taken;
};

static struct board {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  int met, meetings;
  struct inbox {
    enum state state;
    struct envelope wanted, log[MAX_MESSAGES];
    int first, count;
  } of[MAX_RANKS];
} *board;

int site;
static FILE *report;
static int seed, me, ranks, comm_count;
static MPI_Comm comms[MAX_COMMS];
/* The programs have one request at a time. */
static struct envelope planned, posted;
static int receiving;

static int number_of(MPI_Comm comm) {
  int index = 0;
  while (comms[index] != comm)
    index++;
  return index;
}

static int world_rank(int comm, int rank) {
  MPI_Group own, world;
  PMPI_Comm_group(comms[comm], &own);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  int result;
  PMPI_Group_translate_ranks(own, 1, &rank, world, &result);
  PMPI_Group_free(&own);
  PMPI_Group_free(&world);
  return result;
}

static struct envelope *find(struct inbox *in, struct envelope wanted) {
  while (in->first < in->count && in->log[in->first].taken)
    in->first++;
  for (struct envelope *e = in->log + in->first; e < in->log + in->count; e++)
    if (!e->taken && e->comm == wanted.comm &&
        (wanted.peer == MPI_ANY_SOURCE || wanted.peer == e->peer) &&
        (wanted.tag == MPI_ANY_TAG || wanted.tag == e->tag))
      return e;
  return NULL;
}

/* Sleeps briefly, and lets the library take in what others send. */
static void doze(void) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += 5000000;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  if (!pthread_cond_timedwait(&board->changed, &board->lock, &until))
    return;
  pthread_mutex_unlock(&board->lock);
  int flag;
  PMPI_Iprobe(MPI_ANY_SOURCE, 9999, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  pthread_mutex_lock(&board->lock);
}

/* Whether no rank can move. A receive from a rank that is itself starving waits
 * for that one to give up first, unless they form a cycle. */
static int must_give_up(struct envelope wanted, int patience) {
  for (struct inbox *in = board->of; in < board->of + ranks; in++)
    if (in->state == RUNNING ||
        (in->state == RECEIVING && find(in, in->wanted)))
      return 0;
  return wanted.peer == MPI_ANY_SOURCE || patience > 3 ||
         board->of[world_rank(wanted.comm, wanted.peer)].state == MEETING;
}

/* False if nothing will ever come. */
static int await(struct envelope wanted) {
  if (wanted.peer == MPI_PROC_NULL)
    return 1;
  struct inbox *in = &board->of[me];
  pthread_mutex_lock(&board->lock);
  in->state = RECEIVING;
  in->wanted = wanted;
  if (!find(in, wanted))
    pthread_cond_broadcast(&board->changed);
  for (int patience = 0;
       !find(in, wanted) && !must_give_up(wanted, patience);) {
    patience = must_give_up(wanted, 4) ? patience + 1 : 0;
    doze();
  }
  int found = find(in, wanted) != NULL;
  in->state = RUNNING;
  pthread_mutex_unlock(&board->lock);
  if (!found)
    fprintf(report, "unmatched-recv %d %d\n", seed, wanted.site);
  return found;
}

static void took(struct envelope wanted, const MPI_Status *status) {
  if (wanted.peer == MPI_PROC_NULL)
    return;
  wanted.peer = status->MPI_SOURCE;
  wanted.tag = status->MPI_TAG;
  pthread_mutex_lock(&board->lock);
  find(&board->of[me], wanted)->taken = 1;
  pthread_mutex_unlock(&board->lock);
}

static void announce(struct envelope sent) {
  if (sent.peer == MPI_PROC_NULL)
    return;
  struct inbox *in = &board->of[world_rank(sent.comm, sent.peer)];
  PMPI_Comm_rank(comms[sent.comm], &sent.peer);
  pthread_mutex_lock(&board->lock);
  if (in->count == MAX_MESSAGES)
    abort();
  in->log[in->count++] = sent;
  pthread_cond_broadcast(&board->changed);
  pthread_mutex_unlock(&board->lock);
}

/* Precedes each collective call, all of which are on the world. */
static void meet(void) {
  pthread_mutex_lock(&board->lock);
  board->of[me].state = MEETING;
  int turn = board->meetings;
  if (++board->met == ranks) {
    board->met = 0;
    board->meetings++;
    for (int rank = 0; rank < ranks; rank++)
      board->of[rank].state = RUNNING;
  }
  pthread_cond_broadcast(&board->changed);
  while (board->meetings == turn)
    doze();
  pthread_mutex_unlock(&board->lock);
}

#define ENVELOPE ((struct envelope){number_of(c), peer, tag, site, 0})
#define TRANSFER int n, MPI_Datatype t, int peer, int tag, MPI_Comm c

/* Sends are buffered, since MPICH blocks in one that a rank makes to itself. */
int MPI_Send(const void *b, TRANSFER) {
  announce(ENVELOPE);
  return PMPI_Bsend(b, n, t, peer, tag, c);
}

int MPI_Isend(const void *b, TRANSFER, MPI_Request *q) {
  announce(ENVELOPE);
  return PMPI_Ibsend(b, n, t, peer, tag, c, q);
}

int MPI_Send_init(const void *b, TRANSFER, MPI_Request *q) {
  planned = ENVELOPE;
  return PMPI_Bsend_init(b, n, t, peer, tag, c, q);
}

int MPI_Start(MPI_Request *q) {
  announce(planned);
  return PMPI_Start(q);
}

int MPI_Irecv(void *b, TRANSFER, MPI_Request *q) {
  posted = ENVELOPE;
  receiving = 1;
  return PMPI_Irecv(b, n, t, peer, tag, c, q);
}

int MPI_Wait(MPI_Request *q, MPI_Status *out) {
  MPI_Status status;
  int starved = receiving && !await(posted);
  if (starved)
    PMPI_Cancel(q);
  PMPI_Wait(q, &status);
  if (receiving && !starved)
    took(posted, &status);
  receiving = 0;
  if (out != MPI_STATUS_IGNORE)
    *out = status;
  return MPI_SUCCESS;
}

int MPI_Recv(void *b, TRANSFER, MPI_Status *status) {
  MPI_Request q;
  MPI_Irecv(b, n, t, peer, tag, c, &q);
  return MPI_Wait(&q, status);
}

int MPI_Bcast(void *b, int n, MPI_Datatype t, int root, MPI_Comm c) {
  meet();
  return PMPI_Bcast(b, n, t, root, c);
}

#define CREATES(name, parameters, arguments)                                   \
  int MPI_##name parameters {                                                  \
    meet();                                                                    \
    PMPI_##name arguments;                                                     \
    comms[comm_count++] = *out;                                                \
    return MPI_SUCCESS;                                                        \
  }

CREATES(Comm_dup, (MPI_Comm c, MPI_Comm *out), (c, out))
CREATES(Comm_split, (MPI_Comm c, int color, int key, MPI_Comm *out),
        (c, color, key, out))
CREATES(Cart_create,
        (MPI_Comm c, int n, const int *d, const int *p, int r, MPI_Comm *out),
        (c, n, d, p, r, out))

/* Communicators live until what was left on them has been received. */
int MPI_Comm_free(MPI_Comm *c) {
  *c = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

void judge(int number, void (*program)(void)) {
  seed = number;
  program();
  meet();
  struct inbox *in = &board->of[me];
  for (int index = 0, last = 0, value; index < in->count; index++) {
    struct envelope left = in->log[index];
    if (left.taken)
      continue;
    PMPI_Recv(&value, 1, MPI_INT, left.peer, left.tag, comms[left.comm],
              MPI_STATUS_IGNORE);
    if (left.site != last)
      fprintf(report, "unmatched-send %d %d\n", seed, last = left.site);
  }
  pthread_mutex_lock(&board->lock);
  in->first = in->count = 0;
  pthread_mutex_unlock(&board->lock);
  meet();
  while (comm_count > 1)
    PMPI_Comm_free(&comms[--comm_count]);
}

void judge_all(int size);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  /* Lines appended to a file stay whole, and those sent through mpiexec do not.
   */
  report = fopen(argv[1], "a");
  setvbuf(report, NULL, _IOLBF, 4096);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  comms[comm_count++] = MPI_COMM_WORLD;
  MPI_Win window;
  MPI_Aint bytes = me == 0 ? sizeof *board + 64 : 0;
  int unit;
  char *memory;
  MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                          &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &memory);
  board = (struct board *)(memory + -(size_t)memory % 64);
  if (me == 0) {
    memset(board, 0, sizeof *board);
    pthread_mutexattr_t lock;
    pthread_mutexattr_init(&lock);
    pthread_mutexattr_setpshared(&lock, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&board->lock, &lock);
    pthread_condattr_t changed;
    pthread_condattr_init(&changed);
    pthread_condattr_setpshared(&changed, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&board->changed, &changed);
  }
  static char buffer[MAX_RANKS * MAX_MESSAGES * (MPI_BSEND_OVERHEAD + 8)];
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Barrier(MPI_COMM_WORLD);
  judge_all(ranks);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
