// The free with which a set-up undoes its failure is no teardown.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>
#include <stdlib.h>

struct entry { int open; MPI_Comm comm; MPI_Info info, scratch; MPI_File file; };
static struct entry table[16];

int entry_open(MPI_Comm comm, const char *path, int *id) {
  int k = 0;
  while (k < 16 && table[k].open)
    k++;
  if (k == 16)
    return -1;
  struct entry *own = &table[k];
  MPI_Comm_dup(comm, &own->comm);
  // CHECK: :[[@LINE+1]]:3: warning: info 'own->info' is never freed
  MPI_Info_create(&own->info);
  if (MPI_File_open(own->comm, path, MPI_MODE_RDONLY, own->info, &own->file)) {
    MPI_Info_free(&own->info);
    MPI_Comm_free(&own->comm);
    return -2;
  }
  own->open = 1;
  *id = k;
  return 0;
}

// Here the free is the usual way, and only an MPI error passes it.
int entry_advise(int id) {
  struct entry *own = &table[id];
  int error = MPI_Info_create(&own->scratch);
  if (error != MPI_SUCCESS)
    return error;
  MPI_File_set_info(own->file, own->scratch);
  MPI_Info_free(&own->scratch);
  return 0;
}

int entry_close(int id) {
  if (id < 0 || id >= 16 || !table[id].open)
    return -1;
  struct entry *own = &table[id];
  MPI_File_close(&own->file);
  MPI_Comm_free(&own->comm);
  own->open = 0;
  return 0;
}
