// Keys that only seem to be set, beside one that is.
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX | %findings %s
#include <cstring>
#include <map>
#include <mpi.h>
#include <string>

static void open_with(MPI_Info hints) {
  MPI_File file;
  if (!MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_RDONLY, hints, &file))
    MPI_File_close(&file);
  MPI_Info_free(&hints);
}

void by_kind() {
  static const struct { bool of_files; const char *key, *value; } rows[] = {
      {true, "cb_nodes", "1"}, {false, "no_locks", "true"}, {true, "cb_nodez", "1"}};
  MPI_Info hints;
  MPI_Info_create(&hints);
  for (int i = 0; i < 3; i++)
    if (rows[i].of_files)
      // CHECK: :[[@LINE+1]]:7: warning: {{.*}}'cb_nodez'
      MPI_Info_set(hints, rows[i].key, rows[i].value);
  open_with(hints);
}

void without_placeholders() {
  static const struct { const char *key, *value; } rows[] = {{"cb_nodes", "auto"}, {"romio_cb_read", "enable"}};
  MPI_Info hints;
  MPI_Info_create(&hints);
  for (int i = 0; i < 2; i++)
    if (strcmp(rows[i].value, "auto") != 0)
      MPI_Info_set(hints, rows[i].key, rows[i].value);
  open_with(hints);
}

void without_its_own_setting() {
  const std::map<std::string, std::string> settings{{"path", "out"}, {"cb_nodes", "1"}};
  MPI_Info hints;
  MPI_Info_create(&hints);
  for (const auto &each : settings) {
    if (each.first == "path")
      continue;
    MPI_Info_set(hints, each.first.c_str(), each.second.c_str());
  }
  open_with(hints);
}

void with_a_suffix() {
  char key[32];
  MPI_Info hints;
  MPI_Info_create(&hints);
  strcpy(key, "romio_cb_");
  strcpy(key + strlen(key), "read");
  MPI_Info_set(hints, key, "enable");
  open_with(hints);
}
