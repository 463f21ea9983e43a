! Code outside a gang loop runs once in each gang, and each iteration of a gang loop runs once (EXE-1, EXE-4).
module work
  implicit none
contains
  subroutine scale(a, n)
    !$acc routine gang
    integer, intent(in) :: n
    integer, intent(inout) :: a(n)
    integer :: i
    !$acc loop
    do i = 1, n
      a(i) = 2 * a(i)
    end do
  end subroutine

  subroutine shift(row, n, total)
    !$acc routine vector
    integer, value :: n
    integer, intent(inout) :: row(n)
    integer, intent(out) :: total
    integer :: i, s
    s = 0
    !$acc loop vector reduction(+:s)
    do i = 1, n
      row(i) = row(i) + i
      s = s + row(i)
    end do
    total = s
  end subroutine

  subroutine column(a, n)
    !$acc routine gang(dim:1)
    integer, intent(in) :: n
    integer, intent(inout) :: a(n)
    integer :: i
    !$acc loop gang(dim:1)
    do i = 1, n
      a(i) = a(i) + 1
    end do
  end subroutine

  integer function on_device(x)
    !$acc routine seq
    integer, intent(in) :: x
    on_device = x + 100
  end function

  integer function either(x)
    !$acc routine seq bind(on_device)
    integer, intent(in) :: x
    either = x
  end function
end module

program gangs
  use work
  implicit none
  integer :: a(7), m(5, 3), t(3), c(2, 3, 4), runs, i, j, k, s

  runs = 0
  a = 1
  !$acc parallel num_gangs(3) copy(runs)
  !$acc atomic
  runs = runs + 1
  !$acc loop vector
  do i = 7, 1, -1
    a(i) = a(i) + i
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'implied gang', runs, a

  !$acc parallel num_gangs(10)
  call scale(a, 7)
  !$acc end parallel
  print '(a, *(1x, i0))', 'gang routine', a

  m = 0
  !$acc parallel loop num_gangs(2) copyout(t)
  do j = 1, 3
    call shift(m(:, j), 5, t(j))
  end do
  print '(a, *(1x, i0))', 'vector routine', t

  c = 0
  !$acc parallel num_gangs(2, 2, 3)
  !$acc loop gang(dim:3)
  do k = 1, 4
    !$acc loop gang(dim:2)
    do j = 1, 3
      !$acc loop gang(dim:1)
      do i = 1, 2
        c(i, j, k) = c(i, j, k) + 1
      end do
    end do
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'three dimensions', minval(c), maxval(c)

  m = 0
  !$acc parallel loop gang(dim:2) num_gangs(2, 2)
  do j = 1, 3
    call column(m(:, j), 5)
  end do
  print '(a, *(1x, i0))', 'routine in a dimension', minval(m), maxval(m)

  m = 0
  !$acc parallel num_gangs(4)
  do k = 1, 3
    !$acc loop gang collapse(2)
    do j = 1, 3
      do i = 1, 5
        m(i, j) = m(i, j) + k ! expect: nonportable
      end do
    end do
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'gang loop in a plain loop', minval(m), maxval(m)

  s = 10
  !$acc parallel num_gangs(4) reduction(+:s)
  s = s + 1
  !$acc end parallel
  print '(a, *(1x, i0))', 'one for each gang', s

  s = 0
  !$acc parallel num_gangs(3) reduction(+:s)
  !$acc loop gang reduction(+:s)
  do i = 1, 10
    s = s + i
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'on both construct and loop', s

  s = 0
  !$acc parallel reduction(+:s) num_gangs(2) device_type(nvidia) num_gangs(5) device_type(radeon) num_gangs(9)
  s = s + 1
  !$acc end parallel
  print '(a, *(1x, i0))', 'device type', s

  a = 0
  !$acc kernels num_gangs(4)
  a(1) = a(1) + 1
  !$acc loop gang(3) independent
  do i = 1, 7
    a(i) = a(i) + 1
  end do
  !$acc end kernels
  print '(a, *(1x, i0))', 'kernels', a

  k = 0
  !$acc parallel loop num_gangs((k + 127) / 128)
  do i = 1, k
    a(i) = 0
  end do

  !$acc serial copyout(s)
  s = either(1)
  !$acc end serial
  print '(a, *(1x, i0))', 'bind', s, either(1)
end program
