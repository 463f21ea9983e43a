! Every form of `atomic`, from several gangs (FL-17).
program atomics
  implicit none
  type :: tally
    integer :: hits(2)
  end type
  type(tally) :: t
  integer :: bins(3), next, slot, order(8), bits, top, i, old, flag
  integer, allocatable :: heap(:)
  real(8) :: total, seen(8)
  logical :: any_odd

  bins = 0
  t%hits = 0
  next = 0
  bits = 0
  top = 0
  total = 0
  flag = 3
  any_odd = .false.
  allocate (heap(2), source=1)
  !$acc parallel loop num_gangs(3) copy(next, bits, top, total, any_odd) copyin(flag) copyout(order, seen) private(slot)
  do i = 1, 8
    !$acc atomic update
    bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + 1
    !$acc atomic
    t%hits(1 + mod(i, 2)) = i + t%hits(1 + mod(i, 2))
    !$acc atomic
    heap(1 + mod(i, 2)) = heap(1 + mod(i, 2)) * 2
    !$acc atomic
    bits = ior(bits, 2**i)
    !$acc atomic
    top = max(top, i, 3)
    !$acc atomic
    total = total + i
    !$acc atomic
    any_odd = any_odd .or. mod(i, 2) == 1
    !$acc atomic capture
    next = next + 1
    slot = next
    !$acc end atomic
    order(slot) = i
    !$acc atomic read
    seen(i) = flag
  end do
  print '(*(i0, :, 1x))', bins, t%hits, heap, bits, top, int(total), next, sum(order), int(sum(seen))
  print '(l1)', any_odd

  !$acc parallel loop copy(flag, top) copyout(order)
  do i = 1, 8
    !$acc atomic capture
    old = flag
    flag = i
    !$acc end atomic
    order(i) = old
    !$acc atomic write
    top = i
  end do
  print '(i0, l2)', sum(order) + flag, top >= 1 .and. top <= 8
end program
