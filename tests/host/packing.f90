program packing
  implicit none
  integer :: a(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3]), field(2, 3) = -1
  real :: sparse(4)
  logical :: wanted(4) = [.true., .false., .true., .false.], yes = .true.
  print *, pack(a, a > 2), pack(a, yes), size(pack(a, .not. yes))
  print *, pack(a, mod(a, 2) == 0, [10, 20, 30, 40, 50])
  print *, unpack([7, 8, 9], a > 3, field), unpack([7, 8], a < 3, 0)
  print *, merge(a, field, a > 3)
  ! The elements that the mask leaves out are never defined.
  sparse(1) = 1.5
  sparse(3) = 2.5
  print *, pack(sparse, wanted), sum(sparse, wanted), maxval(sparse, wanted), minloc(sparse, wanted)
end program
