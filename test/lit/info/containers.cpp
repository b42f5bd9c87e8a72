// Keys in containers and behind tables, computed keys, and other libraries.
// RUN: %exits 1 mpilint check %s -- -std=c++17 %mpi_flags | %findings %s
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <cstdlib>
#include <map>
#include <mpi.h>
#include <string>
#include <string_view>
#include <vector>

extern "C" {
int H5Pset_fapl_mpio(long list, MPI_Comm comm, MPI_Info info);
int ncmpi_create(MPI_Comm comm, const char *path, int mode, MPI_Info info, int *id);
void unlisted(MPI_Info info);
}

static MPI_Info fresh() {
  MPI_Info info;
  MPI_Info_create(&info);
  return info;
}

static void apply(MPI_File file, MPI_Info info) {
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
}

void in_a_vector(MPI_File file) {
  MPI_Info info = fresh();
  std::vector<std::string> keys = {"cb_nodes", "striping_facter"};
  for (const std::string &key : keys)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'striping_facter'; did you mean 'striping_factor'? [mpilint-unread-info-key]
    MPI_Info_set(info, key.c_str(), "4");
  apply(file, info);
}

void in_a_map(MPI_File file) {
  MPI_Info info = fresh();
  std::map<std::string, std::string> hints = {{"cb_nodes", "4"}, {"cb_bufer_size", "4096"}};
  for (const auto &[key, value] : hints)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'cb_bufer_size'; did you mean 'cb_buffer_size'? [mpilint-unread-info-key]
    MPI_Info_set(info, key.c_str(), value.c_str());
  apply(file, info);
}

void in_pairs(MPI_File file) {
  MPI_Info info = fresh();
  std::pair<const char *, const char *> wrong{"cb_node", "4"}, right{"cb_nodes", "4"};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'cb_node'; did you mean 'cb_nodes'? [mpilint-unread-info-key]
  MPI_Info_set(info, wrong.first, wrong.second);
  MPI_Info_set(info, right.first, right.second);
  apply(file, info);
}

void in_views(MPI_File file) {
  MPI_Info info = fresh();
  std::string_view wrong = "striping_units", right = "striping_unit";
  // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'striping_units'; did you mean 'striping_unit'? [mpilint-unread-info-key]
  MPI_Info_set(info, wrong.data(), "4096");
  MPI_Info_set(info, right.data(), "4096");
  apply(file, info);
}

static void tune(MPI_Info info) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'romio_cb_writ'; did you mean 'romio_cb_write'? [mpilint-unread-info-key]
  MPI_Info_set(info, "romio_cb_writ", "enable");
  MPI_Info_set(info, "romio_cb_read", "enable");
}
static const struct { void (*tune)(MPI_Info); } backend = {tune};

void behind_a_table(MPI_File file) {
  MPI_Info info = fresh();
  backend.tune(info);
  apply(file, info);
}

void computed_and_unused(const char *path, MPI_File *file) {
  MPI_Info info = fresh();
  // CHECK: :[[@LINE+2]]:{{.*}} warning: the info keys that are set here have no effect: the info reaches no call that takes hints afterwards [mpilint-unread-info-key]
  // CHECK: :[[@LINE+2]]:{{.*}} note: MPI_File_open is given MPI_INFO_NULL instead
  MPI_Info_set(info, getenv("HINT"), "1");
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, file);
  MPI_Info_free(&info);
}

void computed_and_used(MPI_File file) {
  MPI_Info info = fresh();
  MPI_Info_set(info, getenv("HINT"), "1");
  apply(file, info);
}

void for_hdf5(long list) {
  MPI_Info info = fresh();
  // CHECK: :[[@LINE+2]]:{{.*}} warning: no known library reads info key 'cb_nods'; did you mean 'cb_nodes'? [mpilint-unread-info-key]
  // CHECK: :[[@LINE+3]]:{{.*}} note: the info is given to H5Pset_fapl_mpio
  MPI_Info_set(info, "cb_nods", "4");
  MPI_Info_set(info, "cb_nodes", "4");
  H5Pset_fapl_mpio(list, MPI_COMM_WORLD, info);
  MPI_Info_free(&info);
}

void for_pnetcdf(const char *path, int *id) {
  MPI_Info info = fresh();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: no known library reads info key 'nc_var_align_sise'; did you mean 'nc_var_align_size'? [mpilint-unread-info-key]
  MPI_Info_set(info, "nc_var_align_sise", "512");
  MPI_Info_set(info, "nc_var_align_size", "512");
  ncmpi_create(MPI_COMM_WORLD, path, 0, info, id);
  MPI_Info_free(&info);
}

void for_another_library() {
  MPI_Info info = fresh();
  MPI_Info_set(info, "cb_nods", "4");
  unlisted(info);
  MPI_Info_free(&info);
}
