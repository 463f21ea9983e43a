! A stream compaction: each iteration takes the next place from a shared counter, so no batch can hold it.
program compact
  implicit none
  integer, parameter :: n = 500000
  integer, allocatable :: a(:), o(:)
  integer :: i, c, p, it
  allocate(a(n), o(n)); do i = 1, n; a(i) = mod(i*37, 101); end do
  !$acc data copyin(a) create(o)
  do it = 1, 10
  c = 0
  !$acc parallel loop copy(c)
  do i = 1, n
    if (a(i) > 40 + it) then
      !$acc atomic capture
      c = c + 1
      p = c
      !$acc end atomic
      o(p) = i
    end if
  end do
  end do
  !$acc end data
  print '(I0)', c
end
