! Asserts the conventions in which the Fortran bindings differ from C's. It passes with Open MPI too.
! flags: --ranks 3
module modern
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
contains
  subroutine append_digits(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    if (datatype /= MPI_INTEGER) error stop 1
    call c_f_pointer(invec, left, [len])
    call c_f_pointer(inoutvec, right, [len])
    right = left * merge(100, 10, right > 9) + right
  end subroutine

  subroutine check_modern_binding(rank)
    integer :: rank, joined, values(6), received(3)
    integer, pointer :: memory(:)
    type(MPI_Op) :: operation
    type(MPI_Status) :: status
    type(MPI_Win) :: window
    type(c_ptr) :: address
    call MPI_Op_create(append_digits, .false., operation)
    call MPI_Allreduce(rank + 1, joined, 1, MPI_INTEGER, operation, MPI_COMM_WORLD)
    if (joined /= 123) error stop 2
    values = 10 * rank + [1, 2, 3, 4, 5, 6]
    call MPI_Sendrecv(values(::2), 3, MPI_INTEGER, mod(rank + 1, 3), 4, received, 3, MPI_INTEGER, MPI_ANY_SOURCE, &
                      MPI_ANY_TAG, MPI_COMM_WORLD, status)
    if (any(received /= 10 * status%MPI_SOURCE + [1, 3, 5]) .or. status%MPI_TAG /= 4) error stop 3
    call MPI_Win_allocate(4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window)
    call c_f_pointer(address, memory, [1])
    memory = 0
    call MPI_Win_fence(0, window)
    call MPI_Accumulate(values, 1, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    if (rank == 0 .and. memory(1) /= 33) error stop 4
    call MPI_Win_free(window)
  end subroutine
end module

subroutine check_include_file(rank)
  implicit none
  include 'mpif.h'
  integer :: rank, keyval, comm, length, class, ierror
  integer(MPI_ADDRESS_KIND) :: value
  character(MPI_MAX_OBJECT_NAME) :: name
  logical :: flag
  value = 0
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, value, ierror)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, 2_MPI_ADDRESS_KIND**40, ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
  call MPI_Comm_get_attr(comm, keyval, value, flag, ierror)
  if (.not. flag .or. value /= 2_MPI_ADDRESS_KIND**40) error stop 5
  call MPI_Comm_set_name(comm, 'copy  ', ierror)
  call MPI_Comm_get_name(comm, name, length, ierror)
  if (name /= 'copy' .or. length /= 4) error stop 6
  call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN, ierror)
  call MPI_Bcast(length, 1, MPI_INTEGER, 3, comm, class)
  if (class == MPI_SUCCESS) error stop 7
  call MPI_Error_class((class), class, ierror)
  if (class /= MPI_ERR_ROOT) error stop 8
  length = rank
  call MPI_Allreduce(MPI_IN_PLACE, length, 1, MPI_INTEGER, MPI_MAX, comm, ierror)
  if (length /= 2) error stop 9
  call MPI_Comm_free(comm, ierror)
end subroutine

program bindings
  use mpi
  use modern, only: check_modern_binding
  implicit none
  integer :: rank, field(2, 3), ierror
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  field = rank
  call exchange_elements(field, MPI_STATUS_IGNORE)
  call check_modern_binding(rank)
  call check_include_file(rank)
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'ok'
contains
  subroutine exchange_elements(field, status)
    integer :: field(:, :), requests(2), indices(2), count
    integer, intent(inout) :: status(MPI_STATUS_SIZE)
    call MPI_Sizeof(field, count, ierror)
    if (count /= 4) error stop 11
    ! A section is packed, and an element is the start of a buffer.
    call MPI_Allgather(rank + 1, 1, MPI_INTEGER, field(1, :), 1, MPI_INTEGER, MPI_COMM_WORLD, ierror)
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(field(1, 3), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2), ierror)
    call MPI_Send(field(1, 1), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
    call MPI_Waitsome(2, requests, count, indices, MPI_STATUSES_IGNORE, ierror)
    call MPI_Wait(requests(2), status, ierror)
    if (count /= 1 .or. indices(1) /= 2 .or. any([field] /= [1, rank, 2, rank, 1, rank])) error stop 10
  end subroutine
end program
