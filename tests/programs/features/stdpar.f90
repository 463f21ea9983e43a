! flags: -X -stdpar=gpu
program stdpar
  implicit none
  integer :: i, j, scratch, offset, total, found, passes, grid(3, 2), sums(2)
  grid = 0
  offset = 10
  scratch = -1
  total = 100
  passes = 0
  !$acc enter data copyin(grid)
1 do concurrent (i = 1:3, j = 1:2, i /= j) local(scratch) local_init(offset)
    scratch = i * j
    offset = offset + scratch
    grid(i, j) = grid(i, j) + offset
  end do
  passes = passes + 1
  if (passes < 2) goto 1
  ! The loops update the device's copy, so this compute construct reads nothing stale.
  !$acc parallel loop
  do concurrent (j = 1:2)
    grid(j, j) = grid(3, j)
  end do
  rows: do concurrent (j = 1:2) reduce(+:total) shared(found, grid)
    scratch = 0
    do concurrent (i = 1:3) reduce(+:scratch)
      scratch = scratch + grid(i, j)
    end do
    sums(j) = scratch + triple(j)
    total = total + scratch
    if (j == 2) found = grid(1, j)
  end do rows
  do concurrent (j = 1:2) local(scratch)
    scratch = sums(j)
    do concurrent (i = 1:3) reduce(max:scratch)
      scratch = max(scratch, 3 * grid(i, j))
    end do
    sums(j) = scratch
  end do
  !$acc exit data copyout(grid)
  print '(*(i0, :, 1x))', grid, sums, total, found, offset
contains
  pure integer function triple(value)
    !$acc routine seq
    integer, intent(in) :: value
    integer :: k, copies(3)
    do concurrent (k = 1:3)
      copies(k) = value
    end do
    triple = sum(copies)
  end function
end
