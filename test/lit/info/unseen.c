// Every way for an info to go out of sight keeps a strange key quiet.
// RUN: mpilint check %s -- %mpi_flags | count 0

#include <mpi.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>

struct settings {
  int level;
  MPI_Info info;
};

void take(MPI_Info info);
void take_settings(const struct settings *settings);
void take_copy(struct settings settings);
void watch(MPI_Info *place);
void go(void);
void *worker(void *argument);
MPI_Info borrow(void);
MPI_Info exported;
static MPI_Info kept;

static MPI_Info strange(void) {
  MPI_Info info;
  MPI_Info_create(&info);
  return info;
}

#define STRANGE(info) MPI_Info_set(info, "strange_key", "1")

void by_value(void) {
  MPI_Info info = strange();
  STRANGE(info);
  take(info);
  MPI_Info_free(&info);
}

void kept_by_the_callee(void) {
  MPI_Info info = strange();
  take(info);
  STRANGE(info);
  go();
  MPI_Info_free(&info);
}

void in_a_record(void) {
  struct settings one = {1, strange()}, two = {2, strange()};
  STRANGE(one.info);
  STRANGE(two.info);
  take_settings(&one);
  take_copy(two);
  MPI_Info_free(&one.info);
  MPI_Info_free(&two.info);
}

void in_a_place_that_is_watched(void) {
  MPI_Info info;
  watch(&info);
  MPI_Info_create(&info);
  STRANGE(info);
  go();
  MPI_Info_free(&info);
}

void copied_as_bytes(void) {
  struct settings one = {1, strange()}, two;
  STRANGE(one.info);
  memcpy(&two, &one, sizeof one);
  take_settings(&two);
  MPI_Info_free(&one.info);
}

void through_a_pointer(void (*use)(MPI_Info)) {
  MPI_Info info = strange();
  STRANGE(info);
  use(info);
  MPI_Info_free(&info);
}

void to_a_thread(void) {
  MPI_Info info = strange();
  pthread_t thread;
  STRANGE(info);
  pthread_create(&thread, 0, worker, &info);
  pthread_join(thread, 0);
  MPI_Info_free(&info);
}

static void forward(int count, ...) {
  va_list rest;
  va_start(rest, count);
  take(va_arg(rest, MPI_Info));
  va_end(rest);
}

void variadic(void) {
  MPI_Info info = strange();
  STRANGE(info);
  forward(1, info);
  MPI_Info_free(&info);
}

static void recurse(MPI_Info info, int depth) {
  if (depth == 0)
    return take(info);
  recurse(info, depth - 1);
  STRANGE(info);
}

void recursive(void) {
  MPI_Info info = strange();
  recurse(info, 3);
  MPI_Info_free(&info);
}

MPI_Fint to_fortran(void) {
  MPI_Info info = strange();
  STRANGE(info);
  return MPI_Info_c2f(info);
}

MPI_Info returned(void) {
  MPI_Info info = strange();
  STRANGE(info);
  return info;
}

void the_callers(MPI_Info info, struct settings *settings) {
  STRANGE(info);
  STRANGE(settings->info);
  STRANGE(borrow());
}

void in_globals(void) {
  MPI_Info_create(&exported);
  MPI_Info_create(&kept);
  STRANGE(exported);
  STRANGE(kept);
  go();
  MPI_Info_free(&exported);
  MPI_Info_free(&kept);
}

void called_back(void) { take(kept); }
