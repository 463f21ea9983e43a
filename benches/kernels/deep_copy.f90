! A deep copy of many small members, entered, updated and left one by one.
program deep_copy
  implicit none
  type cell
    real(8), allocatable :: v(:)
    integer :: n
  end type
  integer, parameter :: n = 20000
  type(cell), allocatable :: c(:)
  integer :: i, r
  real(8) :: s
  allocate(c(n))
  do i = 1, n
    allocate(c(i)%v(10 + mod(i, 30))); c(i)%v = i; c(i)%n = size(c(i)%v)
  end do
  do r = 1, 8
    !$acc enter data copyin(c)
    do i = 1, n
      !$acc enter data copyin(c(i)%v)
    end do
    do i = 1, n
      c(i)%v(2) = r
      !$acc update device(c(i)%v(2:2))
    end do
    do i = n, 1, -1
      !$acc exit data copyout(c(i)%v)
    end do
    !$acc exit data delete(c)
  end do
  s = 0
  do i = 1, n
    s = s + sum(c(i)%v)
  end do
  print '(F20.1)', s
end
