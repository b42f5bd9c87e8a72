// Keys that reach a consumer, from every kind of source.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s

#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define STRIPES "striping_" "facter"
static const char *const Nodes = "cb_node";
static const char Buffer[] = "cb_bufer_size";
static const char *Chosen = "not_chosen_yet";

void choose(const char *key) { Chosen = key; }

void spelling(MPI_File file, int reading) {
  MPI_Info info;
  char local[] = "romio_ds_raed";
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: no known library reads info key 'striping_facter'; did you mean 'striping_factor'? [mpilint-unread-info-key]
  MPI_Info_set(info, STRIPES, "4");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'cb_node'; did you mean 'cb_nodes'?
  MPI_Info_set(info, Nodes, "4");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'cb_bufer_size'; did you mean 'cb_buffer_size'?
  MPI_Info_set(info, Buffer, "4");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'romio_ds_raed'; did you mean 'romio_ds_read'?
  MPI_Info_set(info, local, "enable");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'romio_cb_writ'; did you mean
  MPI_Info_set(info, reading ? "romio_cb_read" : "romio_cb_writ", "enable");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} did you mean 'cb_nodes'? (keys are case-sensitive)
  MPI_Info_set(info, "CB_NODES", "4");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} did you mean 'cb_nodes'? (spaces are part of a key)
  MPI_Info_set(info, "cb_nodes ", "4");
  // CHECK: :[[@LINE+1]]:3: warning: no known library reads info key 'go_faster' [
  MPI_Info_set(info, "go_faster", "please");
  // CHECK: :[[@LINE+1]]:3: warning: info key 'no_locks' is for windows, but the info is only used for files
  MPI_Info_set(info, "no_locks", "true");
  // CHECK-NEXT: :[[@LINE+1]]:3: note: the info is given to MPI_File_set_info
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

void portable(MPI_File file, MPI_Win window) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "no_locks", "true");
  MPI_Info_set(info, "stripe_width", "4");
  MPI_Info_set(info, "romio_cb_write", "enable");
  MPI_Info_set(info, "IBM_largeblock_io", "true");
  MPI_Info_set(info, "cray_cb_write_lock_mode", "2");
  MPI_Info_set(info, "nc_var_align_size", "512");
  MPI_File_set_info(file, info);
  MPI_Win_set_info(window, info);
  MPI_Info_free(&info);
}

void computed(MPI_File file, const char *given, int n) {
  MPI_Info info;
  char printed[32] = "unset", joined[32] = "romio_cb_", patched[] = "cb_nodeX";
  MPI_Info_create(&info);
  snprintf(printed, sizeof printed, "key%d", n);
  strcat(joined, given);
  patched[7] = 's';
  MPI_Info_set(info, given, "1");
  MPI_Info_set(info, printed, "1");
  MPI_Info_set(info, joined, "1");
  MPI_Info_set(info, patched, "1");
  MPI_Info_set(info, Chosen, "1");
  MPI_Info_set(info, &"--cb_nodes"[2], "1");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

struct hint {
  const char *key, *value;
};

static const struct hint Hints[] = {{"cb_nodes", "2"},
                                    {"romio_cb_read", "enable"},
                                    {"striping_unt", "65536"},
                                    {"cb_buffer_size", "16M"},
                                    {NULL, NULL}};

void tables(MPI_File file) {
  const char *flat[] = {"cb_nodes", "2", "romio_ds_read", "disable"};
  const char *keys[] = {"ind_rd_buffer_size", "ind_wt_buffer_size"};
  MPI_Info info;
  MPI_Info_create(&info);
  for (const struct hint *each = Hints; each->key; ++each)
    // CHECK-DAG: :[[@LINE+2]]:5: warning: {{.*}} 'striping_unt'; did you mean
    // CHECK-DAG: :[[@LINE+1]]:5: warning: info key 'cb_buffer_size' takes an integer, not '16M'
    MPI_Info_set(info, each->key, each->value);
  MPI_File_set_info(file, info);
  for (int i = 0; i < 4; i += 2)
    MPI_Info_set(info, flat[i], flat[i + 1]);
  for (unsigned i = 0; i < sizeof keys / sizeof *keys; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: {{.*}} 'ind_wt_buffer_size'; did you mean
    MPI_Info_set(info, keys[i], "4096");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

void table_of_unknown_length(MPI_File file, int count) {
  const char *flat[] = {"cb_nodes", "2", "romio_ds_read", "disable"};
  MPI_Info info;
  MPI_Info_create(&info);
  for (int i = 0; i < count; i += 2)
    MPI_Info_set(info, flat[i], flat[i + 1]);
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

void paired_on_branches(MPI_File file, int nodes) {
  const char *key = nodes ? "cb_nodes" : "romio_cb_read";
  const char *value = nodes ? "4" : "enable";
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

int own_keys(void) {
  MPI_Info info;
  int length, found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "app_verbose", "1");
  // CHECK: :[[@LINE+1]]:3: warning: nothing reads info key 'app_colour'; did you mean 'app_color', which the program reads?
  MPI_Info_set(info, "app_colour", "red");
  MPI_Info_get_valuelen(info, "app_verbose", &length, &found);
  MPI_Info_get_valuelen(info, "app_color", &length, &found);
  MPI_Info_free(&info);
  return found;
}

int walked_or_asked_for_by_a_computed_key(const char *key) {
  MPI_Info walked, asked;
  int count, found;
  MPI_Info_create(&walked);
  MPI_Info_create(&asked);
  MPI_Info_set(walked, "anything", "1");
  MPI_Info_set(asked, "anything", "1");
  MPI_Info_get_nkeys(walked, &count);
  MPI_Info_get_valuelen(asked, key, &count, &found);
  MPI_Info_free(&walked);
  MPI_Info_free(&asked);
  return count;
}

int asked_back_from_the_library(MPI_Comm comm) {
  MPI_Info info;
  int length, found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "solver_stage", "coarse");
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} 'mpi_assert_no_any_tags'; did you mean
  MPI_Info_set(info, "mpi_assert_no_any_tags", "true");
  MPI_Comm_set_info(comm, info);
  MPI_Info_free(&info);
  MPI_Comm_get_info(comm, &info);
  MPI_Info_get_valuelen(info, "solver_stage", &length, &found);
  MPI_Info_get_valuelen(info, "mpi_assert_no_any_tags", &length, &found);
  MPI_Info_free(&info);
  return found;
}
