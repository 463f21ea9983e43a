use mpi
integer :: values(2) = [3, 4], copy(2), requests(2), ierror
call MPI_Init(ierror)
call MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
call MPI_Irecv(copy, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, requests(1), ierror)
call MPI_Isend(values, 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2), ierror)
call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
print '(i0, 1x, i0)', copy
call MPI_Finalize(ierror)
end
