! as written: Could not parse
program atomic_forms
  implicit none
  integer :: total, product, old, i
  logical :: is_atomic
  total = 0
  product = 1
  is_atomic = .true.
  !$acc parallel loop copy(total, product) private(old)
  do i = 1, 3
    !$acc atomic if(is_atomic) capture
    old = total
    total = total + 2 * i - 1
    !$acc end atomic
    !$acc atomic
    product = product * i * 2
  end do
  print '(2i3)', total, product
  !$acc parallel loop copy(total)
  do i = 1, 3
    !$acc atomic update if(.not. is_atomic)
    total = total + 1  ! expect: loop-race
  end do
end program
