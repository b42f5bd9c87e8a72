// RUN: %exits 1 mpilint check %s -- %mpi_flags \
// RUN:   | %findings %s --check-prefixes=CHECK,%library --allow-unused-prefixes

#include <mpi.h>

#define TIMES4(text) text text text text
#define TIMES64(text) TIMES4(TIMES4(TIMES4(text)))

static void set_buffer(MPI_Info info, const char *size) {
  MPI_Info_set(info, "cb_buffer_size", size);
}

void file_values(MPI_File file, const char *given) {
  MPI_Info info;
  MPI_Info_create(&info);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'striping_unit' takes an integer, not '4M'; ROMIO and OMPIO read it as 4 [mpilint-invalid-info-value]
  MPI_Info_set(info, "striping_unit", "4M");
  // CHECK: :[[@LINE+1]]:3: warning: info key 'romio_cb_read' takes 'enable', 'disable', 'automatic' or 'requested', not 'true'; ROMIO ignores it
  MPI_Info_set(info, "romio_cb_read", "true");
  MPI_Info_set(info, "romio_cb_write", "ENABLE");
  MPI_Info_set(info, "cb_nodes", given);
  // CHECK: :[[@LINE+1]]:3: warning: info key 'cb_buffer_size' takes an integer, not '16k'
  set_buffer(info, "16k");
  MPI_File_set_info(file, info);
  set_buffer(info, "16384");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

void on_a_callers_info(MPI_Info info) {
  // CHECK: :[[@LINE+1]]:3: warning: info key 'no_locks' takes 'true' or 'false', not 'yes'; MPICH ignores it; Open MPI reads it as true
  MPI_Info_set(info, "no_locks", "yes");
  MPI_Info_set(info, "same_size", "true");
  MPI_Info_set(info, "timeout", "soon");
}

void lengths(MPI_Info info) {
  // CHECK: :[[@LINE+1]]:3: warning: info key 'key_key_{{.*}}...' has 256 characters; MPI_Info_set fails beyond 255 in MPICH and 35 in Open MPI
  MPI_Info_set(info, TIMES64("key_"), "1");
  // CHECK: :[[@LINE+1]]:3: warning: the value of info key 'host' has 1088 characters
  MPI_Info_set(info, "host", TIMES64("node-0123456789a,"));
  // openmpi: :[[@LINE+1]]:3: warning: the value of info key 'host' has 384 characters
  MPI_Info_set(info, "host", TIMES64("node1,"));
  MPI_Info_set(info, "host", TIMES64("n1,"));
}

int the_programs_own_reading(void) {
  MPI_Info info;
  char value[16];
  int found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_buffer_size", "4M");
  MPI_Info_get(info, "cb_buffer_size", 15, value, &found);
  MPI_Info_free(&info);
  return found;
}
