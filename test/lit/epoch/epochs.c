// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

static int cells[4], value;
#define CREATE(win) \
  MPI_Win win;      \
  MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win)
#define PUT(target, win) MPI_Put(&value, 1, MPI_INT, target, 0, 1, MPI_INT, win)
#define LOCK(target, win) MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win)

void no_epoch(void) {
  CREATE(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is accessed outside any epoch [mpilint-rma-epoch]
  PUT(1, win);
  MPI_Win_free(&win);
}

void after_the_last_fence(MPI_Win win) {
  MPI_Win_fence(0, win);
  PUT(1, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is accessed outside any epoch [mpilint-rma-epoch]
  PUT(1, win);
}

void other_target(void) {
  CREATE(win);
  LOCK(1, win);
  PUT(1, win);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: window 'win' is accessed at a target that is not locked [mpilint-rma-epoch]
  // CHECK: :[[@LINE-3]]:{{.*}} note: an epoch is opened here
  PUT(2, win);
  MPI_Win_unlock(1, win);
  MPI_Win_free(&win);
}

void unlock_without_lock(void) {
  CREATE(win);
  LOCK(1, win);
  MPI_Win_unlock(1, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is unlocked at a target that is not locked [mpilint-rma-epoch]
  MPI_Win_unlock(1, win);
  MPI_Win_free(&win);
}

void unlock_all_without_lock_all(MPI_Win win) {
  MPI_Win_unlock_all(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is unlocked without MPI_Win_lock_all [mpilint-rma-epoch]
  MPI_Win_unlock_all(win);
}

void flush_without_lock(MPI_Win win) {
  MPI_Win_lock_all(0, win);
  MPI_Win_flush(1, win);
  MPI_Win_unlock_all(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is flushed at a target that is not locked [mpilint-rma-epoch]
  MPI_Win_flush(1, win);
}

void flush_all_without_lock(MPI_Win win) {
  MPI_Win_lock_all(0, win);
  MPI_Win_flush_all(win);
  MPI_Win_unlock_all(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is flushed while it is not locked [mpilint-rma-epoch]
  MPI_Win_flush_all(win);
}

void complete_without_start(MPI_Group peers) {
  CREATE(win);
  MPI_Win_start(peers, 0, win);
  MPI_Win_complete(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is completed without MPI_Win_start [mpilint-rma-epoch]
  MPI_Win_complete(win);
  MPI_Win_free(&win);
}

void wait_without_post(MPI_Group peers) {
  CREATE(win);
  MPI_Win_post(peers, 0, win);
  MPI_Win_wait(win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is waited for without MPI_Win_post [mpilint-rma-epoch]
  MPI_Win_wait(win);
  MPI_Win_free(&win);
}

void locked_twice(MPI_Win win) {
  LOCK(1, win);
  LOCK(2, win);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: window 'win' is locked twice at one target [mpilint-rma-epoch]
  // CHECK: :[[@LINE-3]]:{{.*}} note: an epoch is opened here
  LOCK(1, win);
}

void fence_in_a_lock(MPI_Win win) {
  MPI_Win_fence(0, win);
  LOCK(1, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is fenced while an epoch is open [mpilint-rma-epoch]
  MPI_Win_fence(0, win);
}

void lock_in_a_lock_of_all(MPI_Win win) {
  MPI_Win_lock_all(0, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is locked while an epoch is open [mpilint-rma-epoch]
  LOCK(1, win);
}

void lock_before_the_closing_fence(MPI_Win win) {
  MPI_Win_fence(0, win);
  PUT(1, win);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: window 'win' is locked while an access awaits its fence [mpilint-rma-epoch]
  // CHECK: :[[@LINE-2]]:{{.*}} note: the access is here
  MPI_Win_lock_all(0, win);
}

void started_twice(MPI_Win win, MPI_Group peers) {
  MPI_Win_start(peers, 0, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' gets an access epoch while an epoch is open [mpilint-rma-epoch]
  MPI_Win_start(peers, 0, win);
}

void posted_twice(MPI_Win win, MPI_Group peers) {
  MPI_Win_post(peers, 0, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' gets an exposure epoch while an epoch is open [mpilint-rma-epoch]
  MPI_Win_post(peers, 0, win);
}

void freed_while_locked(void) {
  CREATE(win);
  MPI_Win_lock_all(0, win);
  // CHECK: :[[@LINE+2]]:{{.*}} warning: window 'win' is freed while an epoch is open [mpilint-rma-epoch]
  // CHECK: :[[@LINE-2]]:{{.*}} note: an epoch is opened here
  MPI_Win_free(&win);
}

void freed_before_the_closing_fence(void) {
  CREATE(win);
  MPI_Win_fence(0, win);
  PUT(1, win);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is freed while an access awaits its fence [mpilint-rma-epoch]
  MPI_Win_free(&win);
}

void still_locked_in_the_second_pass(MPI_Win win) {
  for (int step = 0; step < 2; step++)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: window 'win' is locked while an epoch is open [mpilint-rma-epoch]
    MPI_Win_lock_all(0, win);
}

static void store(MPI_Win win) {
  // CHECK: :[[@LINE+2]]:{{.*}} warning: window 'win' is accessed outside any epoch [mpilint-rma-epoch]
  // CHECK: :[[@LINE+6]]:{{.*}} note: 'store' is called here
  PUT(1, win);
}

void in_a_helper(void) {
  CREATE(win);
  store(win);
  MPI_Win_free(&win);
}

void one_mode_after_another(MPI_Group peers) {
  CREATE(win);
  MPI_Win_fence(0, win);
  PUT(1, win);
  MPI_Win_fence(0, win);
  for (int step = 0; step < 10; step++) {
    MPI_Win_lock_all(0, win);
    PUT(1, win);
    MPI_Win_unlock_all(win);
  }
  MPI_Win_post(peers, 0, win);
  MPI_Win_start(peers, 0, win);
  PUT(1, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  MPI_Win_free(&win);
}

void window_from_elsewhere(MPI_Win win) {
  PUT(1, win);
  MPI_Win_flush(1, win);
  MPI_Win_unlock(1, win);
}

void mode_chosen_at_run_time(int passive, int active) {
  CREATE(win);
  if (passive)
    LOCK(1, win);
  if (active)
    MPI_Win_fence(0, win);
  PUT(1, win);
  if (active)
    MPI_Win_fence(0, win);
  if (passive)
    MPI_Win_unlock(1, win);
  MPI_Win_free(&win);
}

void locks_in_a_loop(int size) {
  CREATE(win);
  for (int target = 0; target < size; target++)
    LOCK(target, win);
  PUT(size - 1, win);
  for (int target = 0; target < size; target++)
    MPI_Win_unlock(target, win);
  MPI_Win_free(&win);
}

void open_epoch(MPI_Win win);

void opened_by_unseen_code(void) {
  CREATE(win);
  open_epoch(win);
  PUT(1, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}
