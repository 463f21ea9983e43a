! The game of life on bytes, in rows of an odd length, so that iterations share words and none shares a byte.
program small_numbers
  implicit none
  integer, parameter :: n = 61
  integer(1) :: old(0:n + 1, 0:n + 1), new(0:n + 1, 0:n + 1)
  integer :: i, j, step, near
  old = 0
  old(1:n, 1:n) = reshape([((merge(1_1, 0_1, mod(i * i + 31 * j + i * j, 7) < 3), i = 1, n), j = 1, n)], [n, n])
  !$acc data copy(old) create(new)
  do step = 1, 3
    !$acc parallel loop gang
    do j = 1, n
      !$acc loop vector
      do i = 1, n
        near = sum(old(i - 1:i + 1, j - 1:j + 1)) - old(i, j)
        new(i, j) = merge(1_1, 0_1, near == 3 .or. near == 2 .and. old(i, j) == 1)
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 1, n
      do i = 1, n
        old(i, j) = new(i, j)
      end do
    end do
  end do
  !$acc end data
  print '(I0)', count(old == 1), count(old(:, 30) == 1)
end program
