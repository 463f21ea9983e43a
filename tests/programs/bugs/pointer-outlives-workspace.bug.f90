! A pointer into a workspace is mapped after the workspace has been replaced.
program main
  implicit none
  real, allocatable, target :: work(:)
  real, pointer :: p(:)
  integer :: i
  allocate(work(200), source=1.0)
  p => work(1:100)
  deallocate(work)
  allocate(work(400), source=2.0)
  !$acc parallel loop copy(p)  ! expect: use-after-free
  do i = 1, 100
    p(i) = p(i) + i
  end do
  print '(F0.1)', sum(work)
end program
