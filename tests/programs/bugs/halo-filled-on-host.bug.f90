! A type-bound procedure fills the halo on the host, while the field lives on the device.
module grid_mod
  implicit none
  type grid
    integer :: n
    real(8), allocatable :: u(:,:), v(:,:)
  contains
    procedure :: wrap, relax
  end type
contains
  subroutine wrap(g)
    class(grid), intent(inout) :: g
    g%u(0,:) = g%u(g%n,:)
    g%u(g%n+1,:) = g%u(1,:)
  end subroutine
  subroutine relax(g)
    class(grid), intent(inout) :: g
    integer :: i, j
    !$acc parallel loop collapse(2) default(present)
    do j = 1, g%n
      do i = 1, g%n
        g%v(i,j) = 0.5d0*(g%u(i-1,j) + g%u(i+1,j))  ! expect: stale-device
      end do
    end do
  end subroutine
end module
program main
  use grid_mod
  implicit none
  type(grid) :: g
  integer :: i
  g%n = 64
  allocate(g%u(0:65,64), g%v(64,64))
  g%u = 0
  do i = 1, 64
    g%u(i,:) = i
  end do
  !$acc enter data copyin(g, g%u) create(g%v)
  call g%wrap()
  call g%relax()
  !$acc exit data copyout(g%v) delete(g%u, g)
  print '(F0.2)', sum(g%v)
end program
