! Clauses, explicit and implicit, on each kind of dummy argument (BND-7, BND-9, PRES-5).
module kernels
  implicit none
  type :: base
    integer :: k = 2
  end type
  type, extends(base) :: child
    integer :: extra = 5
  end type
contains
  subroutine optionals(a, b, c, d, s)
    integer, intent(inout) :: a(:)
    integer, intent(in), optional :: b(:), c(4), s
    integer, allocatable, optional :: d(:)
    integer :: i
    !$acc data copy(a) copyin(b, c(1:4), d)
    !$acc update device(b, c, d)
    !$acc parallel loop present(b)
    do i = 1, size(a)
      if (present(b)) a(i) = a(i) + b(i)
      if (present(c)) a(i) = a(i) + c(i)
      if (present(d)) a(i) = a(i) + d(i)
      if (present(s)) a(i) = a(i) + s
    end do
    !$acc end data
    !$acc kernels
    if (present(b)) a = a + b
    if (present(c)) a = a + c
    if (present(d)) a = a + d
    if (present(s)) a = a + s
    !$acc end kernels
  end subroutine

  subroutine assumed_size(a, m, n)
    integer, intent(in) :: m, n
    integer :: a(m, *), i, j
    !$acc data copy(a(:, 2:n))
    !$acc parallel loop collapse(2)
    do j = 2, n
      do i = 1, m
        a(i, j) = 10 * j + i
      end do
    end do
    call already_there(a(1, 2), m)
    !$acc end data
  end subroutine

  subroutine already_there(a, n)
    integer :: a(*), n, i
    !$acc parallel loop present(a(1:n))
    do i = 1, n
      a(i) = -a(i)
    end do
    !$acc parallel loop default(present)
    do i = 1, n
      a(i) = a(i) - 100
    end do
  end subroutine

  subroutine enter_any(a)
    integer :: a(..)
    !$acc enter data copyin(a)
  end subroutine

  subroutine exit_any(a)
    integer :: a(..)
    !$acc exit data copyout(a)
  end subroutine

  subroutine shaped(a)
    integer :: a(0:, -1:)
    integer :: j
    !$acc parallel loop present(a)
    do j = -1, ubound(a, 2)
      a(0, j) = j
    end do
  end subroutine

  subroutine strided(a)
    integer :: a(:), i
    !$acc parallel loop
    do i = 1, size(a)
      a(i) = a(i) + i
    end do
  end subroutine

  subroutine contiguous_and_value(a, n, step)
    integer, contiguous :: a(:)
    integer, value :: n, step
    integer :: i
    !$acc parallel loop copy(a(2:n))
    do i = 2, n
      a(i) = a(i) + step
    end do
  end subroutine

  subroutine polymorphic(x, out)
    class(base), intent(inout) :: x
    integer, intent(out) :: out(2)
    integer :: i
    !$acc parallel loop copyin(x) copyout(out)
    do i = 1, 2
      out(i) = x%k * i
    end do
    !$acc serial
    x%k = 9
    !$acc end serial
  end subroutine

  subroutine text(line, blanks)
    character(*), intent(in) :: line
    integer, intent(out) :: blanks
    integer :: i
    blanks = 0
    !$acc parallel loop reduction(+:blanks)
    do i = 1, len(line)
      if (line(i:i) == ' ') blanks = blanks + 1
    end do
  end subroutine

  function doubled(a) result(b)
    integer, intent(in) :: a(:)
    integer :: b(size(a)), i
    !$acc parallel loop
    do i = 1, size(a)
      b(i) = 2 * a(i)
    end do
  end function

  subroutine read_only(a, n, total)
    integer, intent(in) :: n, a(n)
    integer, intent(out) :: total
    integer :: i
    total = 0
    !$acc parallel loop copyin(a, n) reduction(+:total)
    do i = 1, n
      total = total + a(i)
    end do
    !$acc kernels loop reduction(+:total)
    do i = 1, n
      total = total + a(i)
    end do
    !$acc parallel loop copy(a) reduction(+:total)
    do i = 1, n
      total = total + a(i)
    end do
  end subroutine
end module

program dummies
  use kernels
  implicit none
  integer, parameter :: fixed(3) = [1, 2, 3]
  integer :: a(4), b(4), m(2, 3), out(2), n, empty(0)
  integer, allocatable :: d(:)
  type(child) :: c

  a = 0
  b = [1, 2, 3, 4]
  d = 100 * b
  call optionals(a)
  call optionals(a, b=b, s=1000)
  call optionals(a, c=10 * b, d=d)
  print '(a, *(1x, i0))', 'optional', a
  m = 0
  call assumed_size(m, 2, 3)
  print '(a, *(1x, i0))', 'assumed size', m
  call enter_any(m)
  call shaped(m)
  call strided(m(2, :))
  call strided(m(2, 3:1:-1))
  call exit_any(m)
  print '(a, *(1x, i0))', 'assumed rank and shape', m
  call strided(b(4:1:-2))
  call strided(empty)
  print '(a, *(1x, i0))', 'strided', b
  call contiguous_and_value(b, 3, 10)
  print '(a, *(1x, i0))', 'contiguous', b
  call polymorphic(c, out)
  print '(a, *(1x, i0))', 'polymorphic', out, c
  call text('a b  c', n)
  print '(a, *(1x, i0))', 'text', n
  print '(a, *(1x, i0))', 'result', doubled(fixed), doubled(doubled(b))
  call read_only(fixed, 3, n)
  print '(a, *(1x, i0))', 'constants', n
end program
