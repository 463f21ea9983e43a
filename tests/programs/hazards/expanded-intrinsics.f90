! Calls and copies that the optimizer turns into loops have the findings of the runtime's routines.
program main
  implicit none
  type :: pair
    real :: first, second
  end type pair
  type(pair) :: pairs(2), copies(3)
  real :: vector(4), other(4), matrix(2, 2), product(2, 2), unset(4), results(3)
  integer :: positions(1), step
  logical :: mask(4)
  vector = 1
  matrix = 1
  mask = .true.
  pairs = pair(1, 2)
  !$acc enter data copyin(vector, matrix, mask, pairs)
  !$acc serial present(vector, matrix, mask, pairs)
  vector = 2
  matrix = 2
  mask = .false.
  pairs(1)%first = 3
  pairs(1)%second = 4
  !$acc end serial
  do step = 1, command_argument_count() + 3
    results(step) = sum(vector)  ! expect: stale-host
    results(step) = maxval(vector(2:4))  ! expect: stale-host
    results(step) = norm2(vector(1:4:2))  ! expect: stale-host
    results(step) = dot_product(vector, vector)  ! expect: stale-host
    results(step) = count(mask)  ! expect: stale-host
    positions = maxloc(vector)  ! expect: stale-host
    product = matmul(matrix, matrix)  ! expect: stale-host
    product = transpose(matrix)  ! expect: stale-host
    product = reshape(vector, [2, 2])  ! expect: stale-host
    other = vector  ! expect: stale-host
    copies(step) = pairs(1)  ! expect: stale-host
    results(step) = sum(unset)  ! expect: uninitialized
    positions = minloc(unset)  ! expect: uninitialized
    other = unset
    results(step) = other(2) + 1  ! expect: uninitialized
  end do
  !$acc exit data delete(vector, matrix, mask, pairs)
end program main
