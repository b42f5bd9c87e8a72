! The same program in each of the three bindings.
! REQUIRES: fortran
! RUN: %mpifort -g -cpp -DHEADER -w -fallow-argument-mismatch %s -o %t.header
! RUN: %mpifort -g -cpp -DMODULE %s -o %t.module
! RUN: %mpifort -g -cpp -DF08 %s -o %t.f08
! RUN: %mpiexec -n 2 mpilint run %t.header 2>&1 | %findings %s
! RUN: %mpiexec -n 2 mpilint run %t.module 2>&1 | %findings %s
! RUN: %mpiexec -n 2 mpilint run %t.f08 2>&1 | %findings %s
program halo
#if defined(F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#if defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
  HANDLE(MPI_Datatype) :: kept, freed
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Info) :: info
  HANDLE(MPI_Request) :: requests(2)
  integer :: rank, got, e

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, e)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, comm, requests(1), e)
  call MPI_Isend(rank, 1, MPI_INTEGER, 1 - rank, 1, comm, requests(2), e)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  call MPI_Comm_free(comm, e)

  if (rank == 0) call MPI_Send(rank, 1, MPI_INTEGER, 1, 2, MPI_COMM_WORLD, e)
  ! CHECK: fortran.f90:[[@LINE-1]]:{{.*}} warning: message of 4 bytes from rank 0 to rank 1 with tag 2

  call MPI_Info_create(info, e)
  ! With an interface, gfortran 12 records no line for any of these.
  call MPI_Info_set(info, 'cb_nodes', '2', e)
  call MPI_Info_set(info, 'cb_nodes', '1', e)
  ! CHECK: fortran.f90:[[@LINE-1]]:{{.*}} warning: info key 'cb_nodes' is set, but no call takes it
  call MPI_Info_free(info, e)

  call build()
  call MPI_Type_free(freed, e)
  call MPI_Finalize(e)
contains
  subroutine build()
    call MPI_Type_vector(4, 1, 4, MPI_DOUBLE_PRECISION, kept, e)
    ! CHECK: fortran.f90:[[@LINE-1]]:{{.*}} warning: datatype (vector of 4 MPI_DOUBLE_PRECISION) is never freed
    ! CHECK-NEXT: note: #0 in 'build'
    ! CHECK-NEXT: fortran.f90:[[@LINE-8]]:{{.*}} note: #1 in 'halo'
    ! CHECK-NEXT: mpilint: 3 findings
    call MPI_Type_contiguous(2, MPI_INTEGER, freed, e)
  end subroutine
end program
