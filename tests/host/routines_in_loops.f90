! Loops that are long enough to be batched, and call the runtime's functions of numbers and descriptors.
program routines_in_loops
  implicit none
  integer, parameter :: n = 300
  real(8) :: x(n), columns(3, n), total
  complex(8) :: z(n)
  integer :: i, k(n)
  x = [(i / 7d0, i = 1, n)]
  do i = 1, n
    z(i) = cmplx(x(i), 1, 8) / cmplx(2, -i, 8) + cmplx(1, x(3), 8)**2
    if (mod(i, 3) == 0) x(i) = modulo(-x(i), 1.5d0) + mod(x(i), 0.4d0)
    k(i) = exponent(x(i))
    columns(:, i) = [x(i), 1d0, fraction(x(i))]
  end do
  ! This one reads its argument from memory.
  do i = 1, n
    k(i) = k(i) + selected_int_kind(k(i))
  end do
  print *, sum(z), sum(x), sum(k)
  total = 0
  call add(columns)
  call add(columns(3:1:-1, :))
  print *, total
contains
  subroutine add(a)
    real(8) :: a(:, :), firsts(n)
    integer :: j
    do j = 1, n
      firsts(j) = first(a(:, j))
    end do
    total = total + sum(firsts)
  end subroutine
  real(8) function first(column)
    real(8) :: column(3)
    first = column(1) - column(2) / 4
  end function
end program
