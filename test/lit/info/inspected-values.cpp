// A wrapper that looks into the value may keep it from MPI.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <cstring>
#include <mpi.h>
#include <string>

static void unlessAuto(MPI_Info info, const char *key, const char *value) {
  if (std::strcmp(value, "auto") != 0)
    MPI_Info_set(info, key, value);
}

static void unlessBlank(MPI_Info info, const char *key, const char *value) {
  if (value && value[0])
    MPI_Info_set(info, key, value);
}

static void unlessDefault(MPI_Info info, const char *key, const std::string &value) {
  if (value.empty() || value == "auto")
    return;
  MPI_Info_set(info, key, value.c_str());
}

static void unlessNull(MPI_Info info, const char *key, const char *value) {
  if (value)
    MPI_Info_set(info, key, value);
}

void open(MPI_File *file, int size) {
  MPI_Info info;
  MPI_Info_create(&info);
  unlessAuto(info, "striping_factor", size > 64 ? "16" : "auto");
  unlessBlank(info, "striping_unit", "");
  unlessDefault(info, "cb_nodes", "auto");
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}'cb_buffer_size'{{.*}}[mpilint-invalid-info-value]
  unlessNull(info, "cb_buffer_size", "large");
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}'romio_cb_raed'{{.*}}[mpilint-unread-info-key]
  unlessAuto(info, "romio_cb_raed", "enable");
  MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_RDONLY, info, file);
  MPI_Info_free(&info);
}
