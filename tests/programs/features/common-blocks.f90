! Common blocks, whole and by member, and storage that EQUIVALENCE shares (FL-19).
subroutine bump(n)
  implicit none
  integer :: n, i
  real :: u(4), v(4), gain
  common /state/ u, v, gain
  !$acc parallel loop present(u, v)
  do i = 1, n
    v(i) = v(i) + gain * u(i)
  end do
end subroutine

real function weighted(x)
  !$acc routine seq
  real :: x, weight
  integer :: power
  common /constants/ weight, power
  !$acc declare create(/constants/)
  weighted = weight * x**power
end function

program blocks
  implicit none
  real :: u(4), v(4), gain, weight, flat(4), square(2, 2)
  integer :: power, i
  real, external :: weighted
  !$acc routine(weighted) seq
  common /state/ u, v, gain
  common /constants/ weight, power
  !$acc declare create(/constants/)
  equivalence (flat, square)

  u = [1, 2, 3, 4]
  v = 0
  gain = 2
  !$acc data copy(/state/)
  call bump(4)
  !$acc serial
  gain = 3
  !$acc end serial
  !$acc end data
  print '(a, *(f6.1))', 'whole', v, gain

  !$acc data copyin(u) copy(v)
  call bump(2)
  !$acc end data
  print '(a, *(f6.1))', 'members', v

  weight = 0.5
  power = 2
  !$acc update device(/constants/)
  !$acc parallel loop
  do i = 1, 4
    v(i) = weighted(u(i)) + weight
  end do
  print '(a, *(f6.1))', 'declared', v

  !$acc parallel loop private(gain) copy(v)
  do i = 1, 4
    gain = u(i)
    v(i) = gain
  end do
  print '(a, *(f6.1))', 'private member', v

  flat = 1
  !$acc serial
  flat(2) = 5
  square(1, 2) = square(2, 1) + 1
  !$acc end serial
  print '(a, *(f6.1))', 'equivalence', flat
end program
