program logical_reductions
  implicit none
  logical :: m(2, 3) = reshape([.true., .false., .true., .true., .false., .false.], [2, 3])
  logical(1) :: small(3) = [.true., .true., .true.]
  integer :: bits(2, 2) = reshape([12, 10, 6, 15], [2, 2])
  print *, any(m), all(m), count(m), parity(m), all(small), parity(small), any(m(:, 1:0)), all(m(:, 1:0))
  print *, any(m, 1), all(m, 1), count(m, 1), parity(m, 2), count(m, 2, kind=1), count(small, 1)
  print *, iall(bits), iany(bits), iparity(bits), iall(bits, bits > 99)
  print *, iall(bits, 1), iany(bits, 2, bits < 12), iparity(bits, 2)
end program
