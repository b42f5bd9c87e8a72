// A key that is set, and then never given to anything that takes hints.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s

#include <mpi.h>
#include <string.h>

#define OPEN(hints) MPI_File_open(MPI_COMM_SELF, "f", MPI_MODE_RDONLY, hints, f)

void null_instead(MPI_File *f) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' has no effect: the info never reaches a call that takes hints [mpilint-unread-info-key]
  MPI_Info_set(info, "cb_nodes", "1");
  // CHECK-NEXT: :[[@LINE+1]]:3: note: MPI_File_open is given MPI_INFO_NULL instead
  OPEN(MPI_INFO_NULL);
  MPI_Info_free(&info);
}

void another_instead(MPI_File *f, MPI_Comm *comm) {
  MPI_Info info, other;
  MPI_Info_create(&info);
  MPI_Info_create(&other);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' has no effect
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_Info_set(other, "cb_nodes", "2");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, comm);
  // CHECK-NEXT: :[[@LINE+1]]:3: note: MPI_File_open is given 'other', which does not hold the key
  OPEN(other);
  MPI_Info_free(&info);
  MPI_Info_free(&other);
}

static void open_with(MPI_Info info, MPI_File *f) {
  OPEN(MPI_INFO_NULL);
  MPI_File_set_info(*f, info);
}

void null_to_a_helper(MPI_File *f) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' has no effect
  MPI_Info_set(info, "cb_nodes", "1");
  // CHECK-NEXT: :[[@LINE+1]]:3: note: this call is given MPI_INFO_NULL instead
  open_with(MPI_INFO_NULL, f);
  MPI_Info_free(&info);
}

void on_one_branch(MPI_File *f, int tuned) {
  MPI_Info info = MPI_INFO_NULL;
  if (tuned)
    MPI_Info_create(&info);
  if (tuned)
    MPI_Info_set(info, "cb_nodes", "1");
  OPEN(tuned > 1 ? info : MPI_INFO_NULL);
  if (info != MPI_INFO_NULL)
    MPI_Info_free(&info);
}

void too_late(MPI_File *f) {
  MPI_Info info;
  MPI_Info_create(&info);
  OPEN(info);
  // CHECK: :[[@LINE+2]]:3: warning: info key 'cb_nodes' is set after the last use of the info
  // CHECK-NEXT: :[[@LINE-2]]:3: note: this call has already read the info
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_Info_free(&info);
}

void in_time_for_the_next_pass(MPI_File *f, int passes) {
  MPI_Info info;
  MPI_Info_create(&info);
  for (int pass = 0; pass < passes; ++pass) {
    MPI_File_set_info(*f, info);
    MPI_Info_set(info, "cb_nodes", "1");
  }
  MPI_Info_free(&info);
}

void a_new_info_on_each_pass(MPI_File *f, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_File_set_info(*f, info);
    // CHECK: :[[@LINE+1]]:5: warning: info key 'cb_nodes' is set after the last use
    MPI_Info_set(info, "cb_nodes", "1");
    MPI_Info_free(&info);
  }
}

void overwritten_on_every_path(MPI_File *f, int large) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' is overwritten before any use
  MPI_Info_set(info, "cb_nodes", "1");
  if (large)
    // CHECK-NEXT: :[[@LINE+1]]:5: note: the key is set again here
    MPI_Info_set(info, "cb_nodes", "8");
  else
    MPI_Info_set(info, "cb_nodes", "2");
  OPEN(info);
  MPI_Info_free(&info);
}

void a_default(MPI_File *f, int large) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_Info_set(info, "cb_buffer_size", "4096");
  if (large) {
    MPI_Info_set(info, "cb_nodes", "8");
    MPI_Info_delete(info, "cb_buffer_size");
  }
  OPEN(info);
  MPI_Info_free(&info);
}

void deleted(MPI_File *f) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' is deleted before any use
  MPI_Info_set(info, "cb_nodes", "1");
  // CHECK-NEXT: :[[@LINE+1]]:3: note: the key is deleted here
  MPI_Info_delete(info, "cb_nodes");
  OPEN(info);
  MPI_Info_free(&info);
}

void overwritten_on_one_of_two(MPI_File *f, int which) {
  MPI_Info infos[2];
  MPI_Info_create(&infos[0]);
  MPI_Info_create(&infos[1]);
  MPI_Info_set(infos[0], "cb_nodes", "1");
  MPI_Info_set(infos[which], "cb_nodes", "2");
  OPEN(infos[0]);
  MPI_Info_free(&infos[0]);
  MPI_Info_free(&infos[1]);
}

void duplicates(MPI_File *f) {
  MPI_Info info, copy;
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_Info_dup(info, &copy);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_buffer_size' is set after the last use
  MPI_Info_set(info, "cb_buffer_size", "4096");
  MPI_Info_set(info, "cb_nodes", "2");
  MPI_Info_delete(info, "cb_nodes");
  // CHECK: :[[@LINE-2]]:3: warning: info key 'cb_nodes' is
  OPEN(copy);
  MPI_Info_free(&copy);
  MPI_Info_free(&info);
}

void one_variable_twice(MPI_File *f) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' has no effect
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_Info_free(&info);
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_nodes", "2");
  OPEN(info);
  MPI_Info_free(&info);
}

void changed_and_not_put_back(MPI_File file) {
  MPI_Info info;
  MPI_File_get_info(file, &info);
  MPI_Info_set(info, "cb_nodes", "1");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
  MPI_File_get_info(file, &info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_nodes' has no effect
  MPI_Info_set(info, "cb_nodes", "2");
  MPI_Info_free(&info);
}

void spawn_several(char **commands, int *counts, MPI_Comm *children) {
  MPI_Info infos[4];
  for (int i = 0; i < 4; ++i) {
    MPI_Info_create(&infos[i]);
    MPI_Info_set(infos[i], "wdir", "/tmp");
    // CHECK: :[[@LINE+1]]:5: warning: no known library reads info key 'hots'; did you mean 'host'?
    MPI_Info_set(infos[i], "hots", "node1");
  }
  MPI_Comm_spawn_multiple(4, commands, MPI_ARGVS_NULL, counts, infos, 0,
                          MPI_COMM_SELF, children, MPI_ERRCODES_IGNORE);
  for (int i = 0; i < 4; ++i)
    MPI_Info_free(&infos[i]);
}

void copied_keys(MPI_File file, const char *suffix) {
  char key[MPI_MAX_INFO_KEY];
  MPI_Info info;
  MPI_Info_create(&info);
  strcpy(key, "cb_buffer_size");
  MPI_Info_set(info, key, "4096");
  strcpy(key, "cb_nodez");
  // CHECK: :[[@LINE+1]]:3: warning: no known library reads info key 'cb_nodez'
  MPI_Info_set(info, key, "4");
  strcpy(key, "cb_");
  strcat(key, suffix);
  MPI_Info_set(info, key, "4");
  strcpy(key, "cb_nodez");
  strcpy(key + 7, "s");
  MPI_Info_set(info, key, "4");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}
