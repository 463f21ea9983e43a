! In large arrays of bytes, a single byte is raced on, never written, or stale.
program one_byte_of_many
  implicit none
  integer, parameter :: n = 5001
  integer(1) :: a(n), b(n)
  integer :: i
  a = 1
  !$acc parallel loop copy(a)
  do i = 1, n - 1
    a(merge(3, i, i == 4002)) = int(2 + mod(i, 2), 1) ! expect: loop-race
  end do

  do i = 1, n
    if (i /= 2999) b(i) = 1
  end do
  print *, b(2998) + b(3000)
  print *, b(2999) + 1 ! expect: uninitialized

  !$acc data copyin(a)
  !$acc serial
  a(1234) = 9
  !$acc end serial
  !$acc end data
  print *, a(1233) + a(1235)
  print *, a(1234) + 1 ! expect: stale-host
end program
