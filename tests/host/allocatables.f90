program allocatables
  implicit none
  real, allocatable :: a(:), b(:), m(:, :), scalar
  character(:), allocatable :: text
  character(40) :: message = ''
  integer :: status
  allocate (a(-2:2), source=1.5)
  allocate (b, mold=a)
  print *, lbound(b), ubound(b), allocated(m)
  allocate (a(3), stat=status, errmsg=message)
  print *, status, message
  deallocate (m, stat=status, errmsg=message)
  print *, status, message
  b = [1.0, 2.0]
  print *, lbound(b), b
  b = a
  print *, lbound(b), b
  call move_alloc(b, a)
  print *, allocated(b), lbound(a)
  m = spread(a(:-1), 2, 2)
  scalar = sum(m)
  print *, shape(m), scalar
  allocate (character(5) :: text)
  text(:) = 'ab'
  print *, text, len(text)
  deallocate (a)
  allocate (a(5:1), stat=status)
  print *, status, size(a), lbound(a), ubound(a)
end program
