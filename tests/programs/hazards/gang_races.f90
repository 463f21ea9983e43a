! Each region is right with one gang and one lane, and wrong with more.
module shared_state
  integer :: scratch
contains
  subroutine fill(values)
    !$acc routine gang
    integer, intent(out) :: values(300)
    integer :: i
    !$acc loop gang
    do i = 1, 300
      values(i) = i
    end do
  end subroutine
end module

program gang_races
  use shared_state
  implicit none
  integer, parameter :: n = 300, m = 4
  integer :: a(n), b(n), copy(n, m), rows(m), single(1), i, j, k, counter, temporary
  integer, target :: grid(n, m)
  integer, pointer :: column(:)

  a = [(i, i = 1, n)]
  grid = 1
  !$acc parallel
  !$acc loop
  do i = 1, n
    b(i) = a(i)
  end do
  !$acc loop
  do i = 1, n
    a(i) = b(merge(i - 1, i, i == 290))  ! expect: gang-race
  end do
  !$acc end parallel

  !$acc parallel num_gangs(2)
  b = 0
  !$acc loop gang
  do i = 1, 1
    b(i) = 5  ! expect: gang-race
  end do
  !$acc end parallel

  !$acc parallel
  !$acc loop collapse(2)
  do j = 1, m
    do i = 1, n
      copy(i, j) = grid(i, j)
    end do
  end do
  !$acc loop collapse(2)
  do j = 1, m
    do i = 1, n
      rows(1) = copy(n + 1 - i, j)  ! expect: gang-race
    end do
  end do
  !$acc end parallel

  !$acc parallel
  call fill(b)
  rows(1) = b(7)  ! expect: gang-race
  !$acc end parallel

  !$acc parallel
  !$acc loop gang(static:1)
  do i = 1, n
    b(i) = -i
  end do
  !$acc loop gang(static:2)
  do i = 1, n
    a(i) = b(i)  ! expect: gang-race
  end do
  !$acc end parallel

  !$acc parallel
  do k = 1, 3
    !$acc loop
    do i = 1, n
      a(i) = a(i) + k  ! expect: nonportable
    end do
  end do
  !$acc end parallel

  !$acc parallel
  do i = 1, n
    a(i) = a(i) + 1  ! expect: nonportable
  end do
  !$acc end parallel

  counter = 0
  !$acc parallel copy(counter)
  !$acc loop
  do i = 1, n
    !$acc atomic update
    counter = counter + 1
  end do
  rows(2) = counter  ! expect: gang-race
  !$acc end parallel

  !$acc parallel copy(counter) reduction(+:k)
  !$acc atomic update
  counter = counter + a(1)  ! expect: gang-race
  k = k + 1  ! expect: gang-race
  !$acc loop
  do i = 1, n
    b(i) = i
  end do
  !$acc end parallel

  !$acc parallel loop copy(counter)
  do i = 1, n
    !$acc atomic update
    counter = counter + 1
    if (i == n) b(1) = counter  ! expect: loop-race
  end do

  !$acc parallel loop
  do i = 1, n
    single(1) = i  ! expect: loop-race
  end do

  !$acc kernels loop independent
  do i = 1, n
    scratch = a(i)  ! expect: loop-race
    b(i) = scratch
  end do

  !$acc parallel loop
  do i = 1, n
    scratch = a(i)  ! expect: loop-race
    b(i) = scratch
  end do

  nullify(column)
  !$acc parallel loop
  do j = 1, m
    column => grid(:, j)  ! expect: loop-race
    rows(j) = column(1)
  end do

  k = 0
  !$acc parallel loop gang
  do i = 1, n
    k = k + 1  ! expect: loop-race
    b(k) = i
  end do

  !$acc parallel loop gang private(temporary)
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      temporary = grid(i, j) + i  ! expect: nonportable
      copy(i, j) = temporary
    end do
  end do

  !$acc parallel loop gang private(temporary)
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      temporary = grid(i, j) + i
      copy(i, j) = temporary
    end do
    rows(j) = temporary  ! expect: loop-race
  end do
end program
