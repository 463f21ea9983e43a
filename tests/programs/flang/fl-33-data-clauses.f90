! as written: Could not parse
program data_clauses
  implicit none
  integer :: a(3), b(3), factor, i
  character(4) :: text
  complex :: z(2)
  common /state/ b, factor

  a = 0
  !$acc enter data copyin(readonly: a)
  a = [10, 20, 30]
  !$acc parallel loop copy(always, capture: a(1:2))
  do i = 1, 2
    a(i) = a(i) + 1
  end do
  print '(3i3)', a
  !$acc serial copy(alwaysin: a)
  a(1) = a(3)
  !$acc end serial
  i = a(1) + 1  ! expect: stale-host
  !$acc update self(a(1:3:2))
  print '(3i3)', a
  call update_string(text, a)
  !$acc exit data delete(a)

  !$acc serial copy(text(2:3)) copyin(a(3:2))
  text(2:3) = 'xy'
  !$acc end serial
  z = (1, 2)
  !$acc data copyin(z)
  !$acc kernels
  z = (3, 4)
  !$acc end kernels
  !$acc update self(z%im)
  !$acc end data
  print '(a, 2f4.1)', text, z%im
  i = nint(z(1)%re)  ! expect: stale-host

  factor = 2
  b = 1
  !$acc enter data copyin(/state/)
  !$acc parallel loop no_create(/state/)
  do i = 1, 3
    b(i) = factor * i
  end do
  !$acc update self(b)
  !$acc exit data delete(/state/)
  print '(3i2)', b
contains
  subroutine update_string(string, values)
    character(*) :: string
    integer :: values(3)
    !$acc declare copyout(string) copy(alwaysout: values)
    !$acc serial present(string)
    string = 'abcd'
    !$acc end serial
    i = iachar(string(1:1)) + 1  ! expect: stale-host
  end subroutine
end program
