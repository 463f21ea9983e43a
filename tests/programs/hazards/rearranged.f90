! The device only moves values about in a copy that it was never given, and the host keeps the old order.
program rearranged
  implicit none
  integer :: a(2), t
  a = [1, 2]
  !$acc serial create(a)
  t = a(1)
  a(1) = a(2)
  a(2) = t
  !$acc end serial
  print *, a(1) ! expect: uninitialized
end program
