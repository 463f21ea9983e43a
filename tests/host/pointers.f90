program pointers
  implicit none
  type pair
    integer :: key
    real :: value
  end type
  integer, target :: a(12)
  type(pair), target :: pairs(3) = [pair(1, 0.5), pair(2, 1.5), pair(3, 2.5)]
  integer, pointer :: p(:) => null(), q(:), m(:, :), s
  real, pointer :: values(:)
  integer :: i, status
  a = [(i, i=1, 12)]
  print *, associated(p), associated(p, a)
  p => a(2:10:2)
  q(0:) => p
  print *, associated(p, a), associated(p, a(2:10:2)), associated(p, q), lbound(q), q(1)
  m(0:2, 1:4) => a
  print *, m(1, :), is_contiguous(m(:, 2)), is_contiguous(p)
  s => a(3)
  print *, associated(s, a(3)), associated(s, a(4))
  values => pairs%value
  values = values*2
  print *, pairs
  allocate (p(4), source=[4, 3, 2, 1])
  q => p(2:3)
  deallocate (q, stat=status)
  print *, status
  q => p
  deallocate (q, stat=status)
  print *, status, associated(q)
  deallocate (q, stat=status)
  print *, status
end program
