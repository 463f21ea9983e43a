! Device code that resembles what compilers reject, and is valid.
module settings
  implicit none
  logical, parameter :: is_debugging = .false.
  integer, parameter :: weights(3) = [1, 2, 3]
  integer :: offset = 10, in_common, scratch, counter, host_only(3), factor = 2
  common /shared/ in_common
  !$acc declare copyin(offset)
  !$acc declare create(/shared/)
  type :: cell
    integer :: mass = 4
  contains
    procedure, nopass :: negate
  end type
  interface
    module subroutine fill(a)
      !$acc routine vector
      integer :: a(3)
    end subroutine
  end interface
contains
  integer function negate(x)
    !$acc routine seq
    integer, value :: x
    negate = -x
  end function

  integer function weigh(i)
    !$acc routine seq
    use openacc
    integer, value :: i
    type(cell) :: local
    weigh = weights(i) + size(host_only) + in_common + local%negate(local%mass) + add_offset(0)
    if (is_debugging) stop 1
    if (is_debugging .and. i > 1) weigh = host_only(i)
    if (acc_on_device(acc_device_host)) weigh = host_only(i)
    if (.not. acc_on_device(acc_device_not_host)) weigh = host_only(i)
  end function

  integer function add_offset(x) bind(c)
    integer, value :: x
    add_offset = x + offset
  end function

  subroutine fill_plane(a)
    !$acc routine gang
    integer :: a(3, 2), j
    !$acc loop gang worker private(scratch)
    do j = 1, 2
      scratch = j
      call fill(a(:, scratch))
    end do
  end subroutine
end module

submodule (settings) filling
contains
  module procedure fill
    integer :: i
    !$acc loop vector
    do i = 1, 3
      a(i) = weigh(i)
    end do
  end procedure
end submodule

!$acc routine(double) vector
subroutine double(a)
  integer :: a(3), i
  !$acc loop vector
  do i = 1, 3
    a(i) = 2 * a(i)
  end do
end subroutine

program main
  use settings
  implicit none
  external double, unreached
  !$acc routine(double) vector
  !$acc routine(unreached) seq
  integer :: a(3, 2, 2), j, k
  integer :: increments(2) = [100, 200]
  in_common = 1
  !$acc update device(in_common)
  !$acc parallel loop gang(dim:2) copyout(a)
  do k = 1, 2
    call fill_plane(a(:, :, k))
  end do
  !$acc parallel loop vector device_type(nvidia) seq
  do k = 1, 2
    if (k > 2) call unreached
    if (k > 2) call double(a(:, 1, k))
  end do
  !$acc parallel loop
  do j = 1, 2
    call double(a(:, j, 1))
  end do
  !$acc data copy(a)
  !$acc serial default(none) firstprivate(factor)
  do counter = 1, 3
    if (counter > 2) exit
    a(counter, 1, 2) = factor * offset + weights(counter)
  end do
  !$acc end serial
  !$acc end data
  print '(i0)', a(:, 1, :)
contains
  integer function get_increment(i)
    !$acc routine seq
    integer, value :: i
    get_increment = increments(i)
  end function
end program
