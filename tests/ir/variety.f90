! Makes flang emit as many kinds of operation and clause as it can. It is compiled, and never run.
module shapes
  implicit none
  type, abstract :: shape
    integer :: id(2:3) = 1
  contains
    procedure(area_of), deferred :: area
  end type
  type, extends(shape) :: square
    real :: side
  contains
    procedure :: area => square_area
  end type
  abstract interface
    real function area_of(s)
      import
      class(shape), intent(in) :: s
    end function
  end interface
  real :: table(4,2) = 1.5
  character(kind=4, len=2) :: wide = 4_"ab"
  character(3) :: names(4) = "abc"
contains
  real function square_area(s)
    class(square), intent(in) :: s
    square_area = s%side**2
  end function
  function twice(a) result(b)
    real, intent(in) :: a(:)
    real :: b(size(a))
    b = 2*a
  end function
  subroutine r1(a)
    !$acc routine gang(dim:2) bind(r2) nohost
    real :: a(*)
  end subroutine
  subroutine r2(a)
    !$acc routine device_type(nvidia) vector bind("x") device_type(host) seq
    real :: a(*)
  end subroutine
  subroutine control(s, a, r, c, z, o, q)
    class(shape) :: s
    type(square) :: q(3), u
    real :: a(:,:), r(..), t, w(8)
    character(*) :: c
    character(kind=4, len=4) :: c4
    complex :: z
    integer, optional :: o
    integer :: i, j
    real(10) :: e
    procedure(square_area), pointer :: p
    p => square_area
    t = s%area() + p(u)
    u = q(2)
    e = 0.1_10 + anint(t)
    w(1:3) = q%side
    c4 = c
    select type (s)
    type is (square)
      t = 1
    class is (shape)
      t = 2
    end select
    select rank (r)
    rank (1)
      t = 3
    rank default
      t = size(r)
    end select
    select case (i)
    case (:0)
      t = 4
    case (1, 3:4)
      t = 5
    case (9:)
      t = 6
    end select
    go to (10, 20) i
10  if (z == (1, 2) .and. present(o)) z = -z*z/(z + z) - z**2 + abs(z)
20  w = twice(a(1:8:2, 1))
    call r1(a)
    c(1:2) = c // "x"
    do concurrent (i = 1:2, j = 1:3) local(t) local_init(z) reduce(+:e)
      a(i, j) = (t + 1)
    end do
    do concurrent (i = 1:2)
      a(i, 1) = t**i
    end do
    !dir$ unroll 2
    do i = 1, 2
      !dir$ prefetch w
      t = max(t, a(i, i))
    end do
    read (*, *, iostat=j) (w(i), i = 1, 3)
    if (is_contiguous(a)) stop 1
  end subroutine
end module
program clauses
  use shapes, only: table, sq => square
  integer :: i, j, n
  logical :: l
  real :: a(8), s
  real, allocatable :: b(:)
  !$acc declare create(a)
  !$acc init device_type(host) device_num(1) if(l)
  !$acc set default_async(1) device_type(host)
  !$acc enter data copyin(b(1:2)) async(1) wait(devnum:1: queues:2, 3)
  !$acc parallel firstprivate(s) num_gangs(1, 2) wait(devnum:0: queues:1) async device_type(nvidia) num_workers(2) async(3) wait vector_length(4)
  !$acc loop private(b) gang(dim:1, static:*) worker device_type(nvidia) worker(2) vector(8) gang tile(2, *)
  do i = 1, 2
    do j = 1, 2
      !$acc cache(a(1:2))
      !$acc atomic capture
      n = n + 1
      s = n
      !$acc end atomic
      !$acc atomic write
      n = 1
    end do
  end do
  !$acc end parallel
  !$acc serial loop wait self(l) default(present) reduction(max:s)
  do i = 1, 2
    s = max(s, a(i))
  end do
  !$acc serial
  !$acc loop seq
  do i = 1, 2
    if (l) exit
  end do
  !$acc end serial
  !$acc host_data use_device(a) if_present
  call r1(a)
  !$acc end host_data
  !$acc update self(a) device(s) async wait(1) if_present
  !$acc wait(1) async
  !$acc exit data copyout(b) finalize async wait
  !$acc shutdown
end program
