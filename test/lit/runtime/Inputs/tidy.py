"""Uses the parts of mpi4py that keep handles of their own."""

from mpi4py import MPI

comm = MPI.COMM_WORLD.Dup()
request = comm.isend({"step": 1}, dest=comm.rank)
assert comm.recv() == {"step": 1}
request.wait()
assert comm.allreduce(1) == MPI.COMM_WORLD.allreduce(1) == comm.size
assert comm.bcast("text") == "text"
comm.Free()
