! Short independent loops inside a long one, whole derived types copied, and a STOP that is never reached.
program small_independent_loops
  implicit none
  type particle
    real(8) :: x(3)
    integer :: id
  end type
  integer, parameter :: n = 200
  type(particle) :: p(n), own
  real(8) :: force(3, n), scaled(3)
  integer :: i, c
  do i = 1, n
    p(i) = particle([i, 2 * i, 3 * i], i)
  end do
  !$acc parallel loop gang private(own, scaled) copy(p) copyout(force)
  do i = 1, n
    own = p(i)
    if (own%id /= i) stop 3  ! accsim: allow(nonportable)
    !$acc loop vector
    do c = 1, 3
      scaled(c) = 2 * own%x(c)
      force(c, i) = -own%x(c)
    end do
    own%x = scaled
    p(i) = own
  end do
  print '(I0)', nint(sum(force)), nint(p(n)%x), p(n)%id
end program
