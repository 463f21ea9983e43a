! In a kernel, rearranging a matrix with an undefined element is a plain copy. Computing with that element is not.
program undefined_through_intrinsics
  implicit none
  real :: a(2, 2), t(2, 2), r(2, 2), y(5, 40)
  integer :: i
  !$acc parallel loop private(a, t, r) copyout(y)
  do i = 1, 40
    a(:, 1) = i
    a(1, 2) = 1
    t = transpose(a)
    r(:, 1:1) = reshape(a(:, 2), [2, 1])
    y(1, i) = maxval(t(1, :)) + t(2, 1) + r(1, 1)
    y(2, i) = maxval(t(2, :)) ! expect: uninitialized
    y(3, i) = minloc(a(:, 2), 1) ! expect: uninitialized
    y(4:5, i) = matmul(t, a(:, 1)) ! expect: uninitialized
  end do
end program
