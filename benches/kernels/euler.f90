! The Euler equations in one dimension: array-valued and elemental functions of short vectors.
module phys
  implicit none
  real(8), parameter :: g = 1.4d0
contains
  pure function flux(q) result(f)
    !$acc routine seq
    real(8), intent(in) :: q(3)
    real(8) :: f(3), p
    p = (g-1)*(q(3) - 0.5d0*q(2)**2/q(1))
    f = [q(2), q(2)**2/q(1) + p, (q(3)+p)*q(2)/q(1)]
  end function
  elemental real(8) function minmod(a, b)
    !$acc routine seq
    real(8), intent(in) :: a, b
    minmod = 0.5d0*(sign(1d0,a)+sign(1d0,b))*min(abs(a),abs(b))
  end function
end module
program euler
  use phys
  implicit none
  integer, parameter :: n = 20000
  real(8), allocatable :: q(:,:), f(:,:)
  real(8) :: l(3), r(3)
  integer :: i, it
  allocate(q(3,-1:n+2), f(3,0:n)); q(1,:) = 1; q(2,:) = 0; q(3,:) = 2.5; q(1,n/2:) = 0.125; q(3,n/2:) = 0.25
  !$acc data copy(q) create(f)
  do it = 1, 50
    !$acc parallel loop private(l, r)
    do i = 0, n
      l = q(:,i) + 0.5d0*minmod(q(:,i)-q(:,i-1), q(:,i+1)-q(:,i))
      r = q(:,i+1) - 0.5d0*minmod(q(:,i+1)-q(:,i), q(:,i+2)-q(:,i+1))
      f(:,i) = 0.5d0*(flux(l)+flux(r)) - (r-l)
    end do
    !$acc parallel loop
    do i = 1, n
      q(:,i) = q(:,i) - 0.2d0*(f(:,i)-f(:,i-1))
    end do
  end do
  !$acc end data
  print '(F16.4)', sum(q)
end
