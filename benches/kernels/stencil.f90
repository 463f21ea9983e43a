! The wave equation in three dimensions, to fourth order, with three time levels that pointers rotate.
program stencil
  implicit none
  integer, parameter :: n = 64
  real, allocatable, target :: levels(:, :, :, :)
  real, pointer, contiguous :: old(:, :, :), now(:, :, :), new(:, :, :), spare(:, :, :)
  integer :: i, j, k, step
  allocate(levels(n, n, n, 3), source=0.0)
  old => levels(:, :, :, 1); now => levels(:, :, :, 2); new => levels(:, :, :, 3)
  now(20:40, 20:40, 20:40) = 1
  old = now
  !$acc data copy(levels)
  do step = 1, 60
    !$acc kernels present(old, now, new)
    !$acc loop independent gang
    do k = 3, n - 2
      !$acc loop independent worker
      do j = 3, n - 2
        !$acc loop independent vector
        do i = 3, n - 2
          new(i, j, k) = 2 * now(i, j, k) - old(i, j, k) + 0.01 * (-90 * now(i, j, k) &
            + 16 * (now(i - 1, j, k) + now(i + 1, j, k) + now(i, j - 1, k) + now(i, j + 1, k) &
                    + now(i, j, k - 1) + now(i, j, k + 1)) &
            - (now(i - 2, j, k) + now(i + 2, j, k) + now(i, j - 2, k) + now(i, j + 2, k) &
               + now(i, j, k - 2) + now(i, j, k + 2)))
        end do
      end do
    end do
    !$acc end kernels
    spare => old; old => now; now => new; new => spare
  end do
  !$acc end data
  print '(F0.2)', maxval(now)
end program
