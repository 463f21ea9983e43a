program point_to_point
  use mpi
  implicit none
  integer :: ierror, rank, ranks, count, index, requests(3), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 3)
  integer :: a(4), b(4), round
  real(8) :: x, y
  character(5) :: word
  logical :: flag
  call MPI_Initialized(flag, ierror)
  if (flag) error stop 1
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(comm=MPI_COMM_WORLD, size=ranks, ierror=ierror)
  if (rank /= 0 .or. ranks /= 1 .or. ierror /= MPI_SUCCESS) error stop 2

  ! Tags choose among messages, and equal tags keep their order.
  call MPI_Irecv(b(1), 2, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, requests(1), ierror)
  call MPI_Irecv(b(3), 2, MPI_INTEGER, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, requests(2), ierror)
  call MPI_Test(requests(1), flag, MPI_STATUS_IGNORE, ierror)
  if (flag) error stop 3
  a = [1, 2, 3, 4]
  call MPI_Isend('hello', 5, MPI_CHARACTER, 0, 8, MPI_COMM_WORLD, requests(3), ierror)
  call MPI_Send(a(3:), 2, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, ierror)
  call MPI_Send(a, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, ierror)
  call MPI_Waitall(2, requests, statuses, ierror)
  call MPI_Get_count(statuses(:, 2), MPI_INTEGER, count, ierror)
  if (any(b(:3) /= [3, 4, 1]) .or. count /= 1 .or. any(requests(:2) /= MPI_REQUEST_NULL)) error stop 4
  call MPI_Iprobe(0, 7, MPI_COMM_WORLD, flag, status, ierror)
  if (flag) error stop 5
  call MPI_Probe(0, MPI_ANY_TAG, MPI_COMM_WORLD, status, ierror)
  call MPI_Recv(word, 5, MPI_CHARACTER, 0, status(MPI_TAG), MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  call MPI_Wait(requests(3), MPI_STATUS_IGNORE, ierror)
  if (word /= 'hello' .or. status(MPI_TAG) /= 8) error stop 6

  x = 1.5
  y = 0
  call MPI_Sendrecv(x, 1, MPI_REAL8, MPI_PROC_NULL, 0, y, 1, MPI_REAL8, MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, ierror)
  if (y /= 0 .or. status(MPI_SOURCE) /= MPI_PROC_NULL) error stop 7
  call MPI_Sendrecv(x, 1, MPI_REAL8, 0, 0, y, 1, MPI_REAL8, 0, 0, MPI_COMM_SELF, status, ierror)
  if (y /= 1.5) error stop 8

  call MPI_Recv_init(b, 4, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, requests(1), ierror)
  call MPI_Send_init(a, 4, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, requests(2), ierror)
  do round = 1, 2
    a = round
    call MPI_Startall(2, requests, ierror)
    call MPI_Waitany(2, requests, index, status, ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    if (any(b /= round) .or. index /= 1) error stop 9
  end do
  call MPI_Request_free(requests(1), ierror)
  call MPI_Finalize(ierror)
  print '(a)', 'ok'
end program
