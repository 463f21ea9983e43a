! Recursion and data-dependent loops, which no batch can hold.
program scalar
  implicit none
  integer, parameter :: n = 300000
  integer, allocatable :: a(:)
  integer :: i
  integer(8) :: s
  allocate(a(n))
  s = 1
  do i = 1, n
    s = mod(s * 48271, 2147483647_8)
    a(i) = int(s)
  end do
  call sort(1, n)
  print '(I0)', a(n/2), fib(27)
contains
  recursive subroutine sort(lo, hi)
    integer, intent(in) :: lo, hi
    integer :: p, i, j, t
    if (lo >= hi) return
    p = a((lo + hi) / 2); i = lo; j = hi
    do while (i <= j)
      do while (a(i) < p); i = i + 1; end do
      do while (a(j) > p); j = j - 1; end do
      if (i <= j) then
        t = a(i); a(i) = a(j); a(j) = t; i = i + 1; j = j - 1
      end if
    end do
    call sort(lo, j); call sort(i, hi)
  end subroutine
  recursive integer function fib(k) result(r)
    integer, intent(in) :: k
    if (k < 2) then
      r = k
    else
      r = fib(k-1) + fib(k-2)
    end if
  end function
end
