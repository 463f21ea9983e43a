program device_buffers
  use mpi
  implicit none
  real :: edge(4), halo(4), on_host(4), total
  integer :: i, ierror, request
  call MPI_Init(ierror)
  edge = 0
  halo = 0
  total = 0
  !$acc data copyin(edge, halo)
  !$acc parallel loop
  do i = 1, 4
    edge(i) = i
  end do
  !$acc host_data use_device(edge, halo)
  call MPI_Irecv(halo, 4, MPI_REAL, 0, 0, MPI_COMM_WORLD, request, ierror)
  call MPI_Send(edge, 4, MPI_REAL, 0, 0, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(edge, on_host, 4, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, ierror)
  !$acc end host_data
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  !$acc parallel loop reduction(+:total)
  do i = 1, 4
    total = total + halo(i)
  end do
  !$acc end data
  if (total /= 10 .or. sum(on_host) /= 10) error stop 1
  call MPI_Finalize(ierror)
  print '(a)', 'ok'
end program
