// Every call and predefined handle of the installed mpi.h is in the model, with
// the same parameters and kinds.

// RUN: %build/test/mpilint-print-model api > %t.table
// RUN: %mpicc -E -dD -DOMPI_OMIT_MPI1_COMPAT_DECLS=0 %s > %t.header
// RUN: %python %S/Inputs/compare_with_header.py %t.table %t.header | FileCheck %s
// CHECK: {{([89][0-9]{2}|[0-9]{4})}} prototypes, {{([7-9][0-9]|[0-9]{3})}} constants

// A table with mistakes does not pass.
// RUN: sed -e '/MPI_Comm_dup /d' -e '/MPI_Type_free /s/\*//' \
// RUN:   -e '/MPI_Barrier /s/$/ -/' -e '/MPI_DOUBLE /d' %t.table > %t.wrong
// RUN: %exits 1 %python %S/Inputs/compare_with_header.py %t.wrong %t.header \
// RUN:   | FileCheck %s --check-prefix=WRONG
// WRONG-DAG: MPI_Comm_dup is missing
// WRONG-DAG: MPI_Type_free: '{{.*}}' is modelled as 'MPI_Datatype'
// WRONG-DAG: MPI_Barrier has 1 parameters
// WRONG-DAG: MPI_DOUBLE is not known as a MPI_Datatype

#include <mpi.h>
