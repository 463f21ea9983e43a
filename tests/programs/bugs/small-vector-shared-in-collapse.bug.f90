! A vector of three elements is scratch for every pair of points.
program main
  implicit none
  integer, parameter :: n = 50
  real(8) :: pos(3,n), d(3), dist(n,n)
  integer :: i, j
  pos = reshape([(mod(7*i, 11), i = 1, 3*n)], [3, n])
  !$acc parallel loop collapse(2) copyin(pos) copyout(dist)
  do j = 1, n
    do i = 1, n
      d = pos(:,i) - pos(:,j)  ! expect: loop-race
      dist(i,j) = norm2(d)
    end do
  end do
  print '(F0.3)', sum(dist)
end program
