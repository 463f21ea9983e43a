! Jumps into the middle of loops, in loops that are long enough to be batched.
program jumps
  implicit none
  integer :: i, j, k, x, a(300), total
  a = 0
  x = 0
  ! The cycle has two ways in, and on one of them `x` is what an earlier iteration left.
  do i = 1, 300
    k = 0
    if (mod(i, 7) /= 0) goto 30
    x = i
20  a(i) = a(i) + x
30  k = k + 1
    if (k < 3) goto 20
  end do
  print *, sum(a), x
  do i = 1, 300
    k = 0
    if (mod(i, 7) == 0) goto 45
    goto 50
45  x = i
40  a(i) = a(i) + x
50  k = k + 1
    if (k < 3) goto 40
  end do
  print *, sum(a), x
  ! Both loops end on one label, to which the outer one jumps.
  total = 0
  do 10 i = 1, 50
    if (mod(i, 2) == 0) goto 10
    do 10 j = 1, 40
      if (j == 7) goto 10
      total = total + i*j
10 continue
  print *, total, i
end program
