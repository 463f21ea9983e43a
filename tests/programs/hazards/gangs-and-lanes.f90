! Races and undefined values that come from how work is shared out (EXE-1 to EXE-7).
module lanes
  implicit none
contains
  subroutine total(a, s)
    !$acc routine vector
    integer :: a(4), s, i
    !$acc loop vector
    do i = 1, 4
      s = s + a(i) ! expect: loop-race
    end do
  end subroutine
end module

program races
  use lanes
  implicit none
  integer :: a(4), m(4, 4), work(2), bins(2), i, j, s, top, last

  a = [1, 2, 3, 4]
  m = 1
  bins = 0
  !$acc parallel loop gang private(work)
  do j = 1, 4
    !$acc loop vector
    do i = 1, 4
      work(1) = i ! expect: loop-race
    end do
  end do

  !$acc parallel loop gang
  do j = 1, 4
    call total(a, m(1, j))
  end do

  !$acc parallel loop gang private(s)
  do j = 1, 4
    s = 0
    !$acc loop vector
    do i = 1, 4
      s = s + m(i, j) ! expect: loop-race
    end do
    a(j) = s
  end do

  !$acc parallel loop collapse(2)
  do j = 1, 4
    do i = 1, 4
      a(j) = a(j) + m(i, j) ! expect: loop-race
    end do
  end do

  !$acc parallel loop
  do i = 1, 3
    if (a(1) < 0) stop 1 ! expect: nonportable
    m(i + 1, 1) = m(i, 1) + 1 ! expect: loop-race
  end do

  !$acc kernels loop independent
  do i = 1, 4
    bins(1 + mod(i, 2)) = bins(1 + mod(i, 2)) + i ! expect: loop-race
  end do

  !$acc parallel num_gangs(2)
  !$acc loop gang
  do i = 1, 4
    a(i) = i ! expect: gang-race
  end do
  !$acc loop gang
  do i = 1, 4
    m(i, 2) = a(5 - i) ! expect: gang-race
  end do
  !$acc end parallel

  top = 0
  !$acc parallel loop copy(top)
  do i = 1, 4
    if (a(i) > top) top = a(i) ! expect: loop-race
  end do

  s = 1
  !$acc parallel loop private(s)
  do i = 1, 4
    a(i) = s + i ! expect: uninitialized
  end do

  last = 0
  !$acc parallel loop
  do i = 1, 4
    if (i == 3) last = i
  end do
  print *, last ! expect: lost-write
end program
