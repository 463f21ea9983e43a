! The program around the snippets of the other files. The part between the `!!` lines is repeated for each snippet.
module support
  implicit none
  type base
    integer :: v(2)
  end type
  type, extends(base) :: derived
    integer :: extra
  end type
  integer, parameter :: table(3) = [5, 6, 7]
contains
  elemental integer function twice(v)
    !$acc routine seq
    integer, intent(in) :: v
    twice = 2 * v
  end

  pure subroutine increment(v, amount)
    !$acc routine seq
    integer, intent(inout) :: v
    integer, intent(in) :: amount
    v = v + amount
  end

  integer function get_or_default(v)
    !$acc routine seq
    integer, optional :: v
    get_or_default = 100
    if (present(v)) get_or_default = v
  end

  function make_array(v)
    !$acc routine seq
    integer :: v, make_array(3)
    make_array = v
  end

  subroutine fill(v, n)
    !$acc routine seq
    integer :: n, v(n)
    v = n
  end
!!
  subroutine @NAME@(a, b, m, n, c, o, r, absent, given, absent_array, p, h, s, by_value, d, z)
    @ROUTINE@
    integer :: a(8, 2), b(8), n, r(..), s(:), i, j, k, g, w2(0:2)
    logical :: m(8)
    character(4) :: c
    class(base) :: o
    integer, optional :: absent, given, absent_array(:)
    integer, pointer :: p(:)
    integer, allocatable :: h(:)
    integer, value :: by_value
    type(base) :: d(3)
    complex :: z
    integer(1) :: i1
    integer(8) :: i8, address
    real :: x
    integer :: e1(2), e2, c1, c2(2), view(8), scale_by_n, add_i, argument
    equivalence (e1(2), e2)
    common /shared/ c1, c2
    pointer (address, view)
    scale_by_n(argument) = argument * n
    add_i(argument) = argument + i
    i1 = 0
    e1 = [3, 4]
    address = loc(b)
    @BODY@
  end
!!
end module

program main
  use support
  integer :: a(8, 2), b(8), n, given, c1, c2(2), r(3), s(8)
  logical :: m(8)
  integer, pointer :: p(:)
  integer, allocatable :: h(:)
  type(base) :: d(3)
  type(derived) :: o
  character(4) :: c
  complex :: z
  common /shared/ c1, c2
  allocate(p(2:5), h(0:2))
!!
  call reset_variables()
  @BEFORE_CALL@
  call @NAME@(a, b, m, n, c, o, r, given=given, p=p, h=h, s=s(1:4), by_value=9, d=d, z=z)
  @AFTER_CALL@
  print '(a, *(1x, i0))', '@NAME@', a
!!
contains
  subroutine reset_variables()
    a = 0
    b = [(10 * i, i = 1, 8)]
    s = b
    n = 4
    given = 4
    m = mod(b, 3) /= 0
    p = [1, 2, 3, 4]
    h = [7, 8, 9]
    d = [(base([i, -i]), i = 1, 3)]
    o = derived([1, 2], 3)
    c = 'abc'
    z = (1, 2)
    c1 = 1
    c2 = 2
    r = [4, 5, 6]
  end
end
