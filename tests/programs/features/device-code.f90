! What device routines do besides arithmetic: temporaries, derived types, characters, recursion and dispatch.
module things
  implicit none
  type :: vector
    real :: c(2) = [1, 2]
  contains
    procedure :: length
  end type
  type :: particle
    type(vector) :: x, v
    character(3) :: tag = 'new'
    logical :: alive = .true.
  end type
  type(vector), parameter :: unit = vector([1, 1])
  character(3), parameter :: tags(2) = ['odd', 'eve']
  interface operator(+)
    module procedure add
  end interface
contains
  pure real function length(self)
    !$acc routine seq
    class(vector), intent(in) :: self
    length = sum(abs(self%c))
  end function

  pure type(vector) function add(a, b)
    !$acc routine seq
    type(vector), intent(in) :: a, b
    add%c = a%c + b%c
  end function

  recursive integer function factorial(n) result(f)
    !$acc routine seq
    integer, intent(in) :: n
    f = 1
    if (n > 1) f = n * factorial(n - 1)
  end function

  pure function pair(x)
    !$acc routine seq
    real, intent(in) :: x
    real :: pair(2)
    pair = [x, -x]
  end function

  subroutine sort(n, row, low, high)
    !$acc routine seq
    integer, intent(in) :: n
    real, intent(inout) :: row(n)
    real, intent(out) :: low
    real, intent(out), optional :: high
    real :: copy(n)
    copy = row(n:1:-1)
    row = copy
    low = minval(row)
    if (present(high)) high = maxval(row)
  end subroutine

  real function first(a)
    !$acc routine seq
    real, intent(in) :: a(:)
    first = a(1) + size(a)
  end function
end module

program code
  use things
  implicit none
  type(particle) :: swarm(3)
  type(vector) :: pull
  real :: m(3, 2), out(3), low, high, twice, y
  complex :: z(3), shift
  character(4) :: names(3), prefix
  character(:), allocatable :: text
  integer :: i
  twice(y) = 2 * y

  pull = vector([0, -1])
  !$acc parallel loop gang vector
  do i = 1, 3
    swarm(i)%v = swarm(i)%v + pull + unit + vector(pair(real(i)))
    swarm(i)%tag = tags(2 - mod(i, 2))
    associate (p => swarm(i))
      p%alive = p%v%length() > 3 + pull%length()
    end associate
    if (.not. swarm(i)%alive) swarm(i) = particle(unit, unit)
  end do
  print '(*(2f5.1, 1x, a, l2))', (swarm(i)%v%c, swarm(i)%tag, swarm(i)%alive, i = 1, 3)

  m = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  !$acc parallel loop gang vector
  do i = 1, 3
    call sort(2, m(i, :), low, high)
    out(i) = factorial(i + 1) + twice(high - low) + first(m(i, :)) + first([low, high] * 2)
  end do
  print '(*(f6.1))', m, out
  !$acc kernels loop independent
  do i = 1, 3
    call sort(2, m(i, :), low)
    out(i) = low + twice(real(i)) + first(pair(low))
  end do
  print '(*(f6.1))', m, out

  prefix = 'ab'
  text = 'xyz'
  shift = (0, 1)
  !$acc parallel loop copyout(names) copy(text)
  do i = 1, 3
    names(i) = trim(prefix) // text(i:i) // achar(48 + i)
    text(i:i) = '-'
    z(i) = conjg(shift * i)
    z(i)%re = i
  end do
  print '(4(a, 1x), *(f5.1))', names, text, z
end program
