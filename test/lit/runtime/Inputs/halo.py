import threading

from mpi4py import MPI


def column() -> MPI.Datatype:
    return MPI.DOUBLE.Create_vector(4, 1, 4).Commit()
    # CHECK: halo.py:[[@LINE-1]]: warning: datatype (vector of 4 MPI_DOUBLE)
    # CHECK-SAME: is never freed (6 times, ranks 0-1) [mpilint-handle-leak]
    # CHECK-NEXT: halo.py:[[@LINE-3]]: note: #0 in 'column'


column().Free()
for _ in range(3):
    column()
    # CHECK-NEXT: halo.py:[[@LINE-1]]: note: #1 in '<module>'


def report() -> None:
    MPI.COMM_WORLD.Send(bytearray(3), dest=1, tag=7)
    # CHECK-NEXT: halo.py:[[@LINE-1]]: warning: message of 3 bytes from rank 0
    # CHECK-NEXT: note: #0 in 'report'
    # CHECK: mpilint: 2 findings


if MPI.COMM_WORLD.rank == 0:
    worker = threading.Thread(target=report)
    worker.start()
    worker.join()
