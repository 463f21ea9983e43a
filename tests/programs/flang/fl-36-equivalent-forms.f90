! as written: expected OpenACC directive
program equivalent_forms
  implicit none
  type :: row
    integer :: values(2)
  end type
  integer, parameter :: depth = 3
  type(row) :: rows(2)
  integer :: a(2, 2), total, i, j, k, m
  rows = [row([1, 2]), row([3, 4])]
  total = 100
  !$acc parallel loop reduction(-:total)
  do k = 1, 2
    !$acc cache(rows(k)%values)
    total = total - sum(rows(k)%values)
  end do
  !$acc compare(total)
  !$acc parallel loop tile(2, 2) copyout(a)
  do j = 1, 2
    !dir$ ivdep
    do i = 1, 2
      a(i, j) = i + 2 * j
    end do
  end do
  !$acc parallel loop collapse(force:depth)
  do j = 1, 2
    m = 10 * j
    do i = 1, 2
      do k = 1, 1
        a(i, j) = a(i, j) + m
      end do
    end do
  end do
  print '(5i3)', total, a
  do k = 1, 2
    block
      integer :: scratch(2)
      !$acc declare create(scratch)
      integer :: first
      !$acc kernels present(scratch)
      scratch = k
      !$acc end kernels
      first = scratch(1) + 1  ! expect: stale-host
    end block
  end do
end program
