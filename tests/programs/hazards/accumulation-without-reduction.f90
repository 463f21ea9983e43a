! No data clause fixes these, so each report proposes a `reduction`.
program accumulation
  implicit none
  integer :: a(4), total, product, balance, i
  a = 2
  total = 0
  product = 1
  balance = 0
  !$acc parallel loop private(total)
  do i = 1, 4
    total = a(i) + total  ! expect: uninitialized
  end do
  !$acc parallel loop gang copyin(product)
  do i = 1, 4
    product = product * a(i)  ! expect: loop-race
  end do
  print *, product  ! expect: stale-host
  !$acc parallel loop gang
  do i = 1, 4
    balance = balance - a(i) + 1
  end do
  print *, balance  ! expect: lost-write
end program
