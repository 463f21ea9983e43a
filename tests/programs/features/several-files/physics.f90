module physics
  use state
  implicit none
contains
  elemental real function clipped(x)
    !$acc routine seq
    real, intent(in) :: x
    clipped = min(max(x, bounds%low), bounds%high)
  end function

  subroutine advance(j)
    !$acc routine worker
    integer, intent(in) :: j
    integer :: i
    !$acc loop worker vector
    do i = 1, size(field, 1)
      field(i, j) = clipped(rate * field(i, j))
    end do
  end subroutine

  subroutine sweep()
    !$acc routine gang
    integer :: j
    !$acc loop
    do j = 1, size(field, 2)
      call advance(j)
    end do
  end subroutine
end module
