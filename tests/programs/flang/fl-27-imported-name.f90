! as written: use 4 4
module first
  integer :: n = 7, other = 8
  integer, parameter :: limit = 9
  !$acc declare copyin(n, other)
end module

module second
  use first
end module

integer :: a(2), b(3), c(2), d(3), n, limit, total
n = 4
limit = 5
total = 6
!$acc serial
block
  use first
  a(1) = n
end block
a(2) = n
block
  use second, only: limit, n => other
  b(1) = n
  b(2) = limit
  block
    use second, total => other
    b(3) = 10 * n + total
  end block
end block
block
  integer :: n
  n = 1
  block
    use first, only: n
    c(1) = n
  end block
  c(2) = n
end block
block
  parameter (limit = 2)
  target n
  n = 3
  d(1) = 10 * n + limit
end block
d(2) = n
d(3) = limit
!$acc end serial
print '(a, *(1x, i0))', 'use', a
print '(a, *(1x, i0))', 'rename', b
print '(a, *(1x, i0))', 'nested', c
print '(a, *(1x, i0))', 'attribute', d
end
