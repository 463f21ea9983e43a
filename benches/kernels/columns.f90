! Implicit vertical diffusion: a tridiagonal solve in each column, through routines with automatic arrays.
module diffusion
  implicit none
contains
  pure real(8) function mixing(height, shear)
    !$acc routine seq
    real(8), intent(in) :: height, shear
    mixing = 0.4d0 * height / (1 + 0.01d0 * height) * sqrt(abs(shear) + 1d-3)
  end function

  pure subroutine solve(levels, lower, diagonal, upper, x)
    !$acc routine seq
    integer, intent(in) :: levels
    real(8), intent(in) :: lower(levels), diagonal(levels), upper(levels)
    real(8), intent(inout) :: x(levels)
    real(8) :: factor(levels), pivot
    integer :: k
    pivot = diagonal(1)
    x(1) = x(1) / pivot
    do k = 2, levels
      factor(k) = upper(k - 1) / pivot
      pivot = diagonal(k) - lower(k) * factor(k)
      x(k) = (x(k) - lower(k) * x(k - 1)) / pivot
    end do
    do k = levels - 1, 1, -1
      x(k) = x(k) - factor(k + 1) * x(k + 1)
    end do
  end subroutine
end module

program columns
  use diffusion
  implicit none
  integer, parameter :: cells = 3000, levels = 32
  real(8), allocatable :: theta(:, :), shear(:, :)
  real(8) :: lower(levels), diagonal(levels), upper(levels), x(levels)
  integer :: i, k, step
  allocate(theta(cells, levels), shear(cells, levels))
  do k = 1, levels
    do i = 1, cells
      theta(i, k) = 290 + k + mod(i, 5)
      shear(i, k) = 1d-3 * mod(i + k, 9)
    end do
  end do
  !$acc data copy(theta) copyin(shear)
  do step = 1, 100
    !$acc parallel loop private(lower, diagonal, upper, x)
    do i = 1, cells
      x = theta(i, :)
      do k = 1, levels
        upper(k) = -mixing(10d0 * k, shear(i, k))
      end do
      upper(levels) = 0
      lower(1) = 0
      lower(2:) = upper(:levels - 1)
      diagonal = 1 - lower - upper
      call solve(levels, lower, diagonal, upper, x)
      theta(i, :) = x
    end do
  end do
  !$acc end data
  print '(F0.4)', theta(1, 1), theta(cells, levels)
end program
