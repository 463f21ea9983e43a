! One parallel region with many gang loops, as in weather models that process blocks of columns level by level.
module physics
  implicit none
contains
  subroutine precipitate(t, q, p, flux, column_count, level_count)
    integer, intent(in) :: column_count, level_count
    real(8) :: t(:, :), q(:, :), p(:, :), flux(:, :), saturation
    integer :: i, k
    !$acc parallel default(present)
    !$acc loop gang(static:1) vector
    do i = 1, column_count
      flux(i, 1) = 0
    end do
    !$acc loop seq
    do k = 1, level_count
      !$acc loop gang(static:1) vector private(saturation)
      do i = 1, column_count
        saturation = 1d-5 * max(t(i, k) - 200, 0d0)**2 / p(i, k)
        flux(i, k+1) = 0.9d0 * flux(i, k) + 0.1d0 * max(q(i, k) - saturation, 0d0)
      end do
      !$acc loop gang(static:1) vector
      do i = 1, column_count
        q(i, k) = q(i, k) + 0.1d0 * (flux(i, k) - flux(i, k+1))
        t(i, k) = t(i, k) + 2.5d0 * (flux(i, k+1) - flux(i, k))
      end do
    end do
    !$acc end parallel
  end subroutine
end module

program gang_loops
  use physics
  implicit none
  integer, parameter :: nx = 128, nz = 60, block_count = 10
  real(8) :: t(nx, nz, block_count), q(nx, nz, block_count), p(nx, nz, block_count), flux(nx, nz+1)
  integer :: i, k, block, step
  do block = 1, block_count
    do k = 1, nz
      do i = 1, nx
        t(i, k, block) = 220 + k + mod(i * block, 9)
        q(i, k, block) = 0.02d0 * mod(i + k + block, 11)
        p(i, k, block) = 0.2d0 + k / 75d0
      end do
    end do
  end do
  !$acc data copy(t, q) copyin(p) create(flux)
  do step = 1, 150
    do block = 1, block_count
      call precipitate(t(:, :, block), q(:, :, block), p(:, :, block), flux, nx, nz)
    end do
  end do
  !$acc end data
  print '(2F16.3)', sum(t), sum(q)
end program
