      program collectives
      implicit none
      include 'mpif.h'
      integer ierror, a(3), b(5), request
      double precision x, y, start
      character*4 word
      call MPI_Init(ierror)
      start = MPI_Wtime()
      x = 2.5d0
      call MPI_Allreduce(x, y, 1, MPI_DOUBLE_PRECISION, MPI_SUM,
     &                   MPI_COMM_WORLD, ierror)
      call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION,
     &                   MPI_MAX, MPI_COMM_WORLD, ierror)
      if (x .ne. 2.5d0 .or. y .ne. 2.5d0) error stop 1
      word = 'word'
      call MPI_Bcast(x, 1, MPI_REAL8, 0, MPI_COMM_WORLD, ierror)
      call MPI_Bcast(word, 4, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
      a = [1, 2, 3]
      b = 0
      call MPI_Gatherv(a, 2, MPI_INTEGER, b, [2], [3], MPI_INTEGER, 0,
     &                 MPI_COMM_WORLD, ierror)
      call MPI_Scatterv(a, [1], [2], MPI_INTEGER, b, 1, MPI_INTEGER, 0,
     &                  MPI_COMM_WORLD, ierror)
      call MPI_Alltoallv(a, [1], [1], MPI_INTEGER, b, [1], [2],
     &                   MPI_INTEGER, MPI_COMM_WORLD, ierror)
      if (any(b .ne. [3, 0, 2, 1, 2])) error stop 2
      call MPI_Iallreduce(a, b, 3, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD,
     &                    request, ierror)
      call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
      call MPI_Barrier(MPI_COMM_WORLD, ierror)
      if (any(b(:3) .ne. a) .or. MPI_Wtime() .lt. start) error stop 3
      call MPI_Finalize(ierror)
      print '(a)', 'ok'
      end
