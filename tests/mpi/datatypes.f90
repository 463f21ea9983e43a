program datatypes
  use mpi_f08
  implicit none
  type particle
    real(8) :: mass
    integer :: id
  end type
  type(MPI_Comm) :: grid
  type(MPI_Datatype) :: row, corner, record
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  type(particle) :: sent(2), received(2)
  integer :: a(3, 4), line(4), dims(2), lower, upper, i, bytes
  integer(MPI_ADDRESS_KIND) :: mass, id, lb, extent
  call MPI_Init()
  dims = 0
  call MPI_Dims_create(1, 2, dims)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, [.true., .false.], .false., grid)
  call MPI_Cart_shift(grid, 1, 1, lower, upper)
  if (lower /= MPI_PROC_NULL .or. grid == MPI_COMM_NULL .or. MPI_COMM_WORLD /= MPI_COMM_WORLD) error stop 1
  call MPI_Cart_shift(grid, 0, 1, lower, upper)

  a = reshape([(i, i=1, 12)], [3, 4])
  call MPI_Type_vector(4, 1, 3, MPI_INTEGER, row)
  call MPI_Type_commit(row)
  call MPI_Sendrecv(a(2, 1), 1, row, upper, 5, line, 4, MPI_INTEGER, lower, MPI_ANY_TAG, grid, status)
  if (any(line /= [2, 5, 8, 11]) .or. status%MPI_TAG /= 5) error stop 2
  call MPI_Type_create_subarray(2, [3, 4], [2, 2], [1, 2], MPI_ORDER_FORTRAN, MPI_INTEGER, corner)
  call MPI_Type_commit(corner)
  call MPI_Irecv(a(1, :), 4, MPI_INTEGER, 0, 0, grid, request)
  call MPI_Send(a, 1, corner, 0, 0, grid)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  if (any(a(1, :) /= [8, 9, 11, 12])) error stop 3

  call MPI_Get_address(sent(1)%mass, mass)
  call MPI_Get_address(sent(1)%id, id)
  call MPI_Type_create_struct(2, [1, 1], [mass, id] - mass, [MPI_REAL8, MPI_INTEGER], record)
  call MPI_Type_commit(record)
  call MPI_Type_size(record, bytes)
  call MPI_Type_get_extent(record, lb, extent)
  sent = [particle(1, 2), particle(3, 4)]
  call MPI_Allgather(sent, 2, record, received, 2, record, grid)
  if (bytes /= 12 .or. extent /= 16 .or. any(received%id /= [2, 4])) error stop 4
  call MPI_Allreduce(MPI_IN_PLACE, line, 4, MPI_INTEGER, MPI_SUM, grid)
  if (line(1) /= 2) error stop 5
  call MPI_Type_free(row)
  call MPI_Comm_free(grid)
  call MPI_Finalize()
  print '(a)', 'ok'
end program
