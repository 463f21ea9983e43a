! No procedure is called: these findings need no execution.
module state
  implicit none
  integer :: table(4), scale, extent, in_common
  integer, allocatable :: cells(:)
  common /shared/ in_common
  type :: model
    integer :: order = 1
  contains
    procedure :: advance
  end type
  type(model) :: settings
contains
  subroutine advance(this)
    !$acc routine seq
    class(model) :: this
    this%order = settings%order  ! expect: missing-declare
  end subroutine

  subroutine use_globals(x)
    !$acc routine seq
    integer :: x
    integer :: counter = 0
    integer :: work(extent)  ! expect: missing-declare
    work(1) = table(x)  ! expect: missing-declare
    x = table(1) + work(1)
    x = x + size(cells)  ! expect: missing-declare
    x = x + in_common  ! expect: missing-declare
    counter = x  ! expect: missing-declare
    call scale_value(x)
  end subroutine

  subroutine scale_value(x)
    integer :: x
    x = x * scale  ! expect: missing-declare
    if (x < 0) error stop 'negative'  ! expect: nonportable
  end subroutine

  subroutine use_on_host(x)
    integer :: x, i
    !$acc loop vector
    do i = 1, 4
      x = table(i)
    end do
    if (x < 0) stop
  end subroutine
end module

module levels
  implicit none
  !$acc routine(named_without_level)  ! expect: nonportable
contains
  subroutine named_without_level
  end subroutine

  subroutine without_level
    !$acc routine  ! expect: nonportable
    call at_vector  ! expect: invalid-nesting
  end subroutine

  subroutine at_vector
    !$acc routine vector
    integer :: i
    !$acc loop worker  ! expect: invalid-nesting
    do i = 1, 2
    end do
    call at_worker  ! expect: invalid-nesting
  end subroutine

  subroutine at_worker
    !$acc routine worker
    integer :: i
    !$acc loop vector
    do i = 1, 2
      call at_vector  ! expect: invalid-nesting
    end do
    !$acc loop gang worker  ! expect: invalid-nesting
    do i = 1, 2
    end do
  end subroutine

  subroutine at_gang
    !$acc routine gang
    integer :: i
    !$acc loop gang(dim:2)  ! expect: invalid-nesting
    do i = 1, 2
    end do
  end subroutine

  subroutine with_implicit_directive
    integer :: i
    !$acc loop vector  ! expect: invalid-nesting
    do i = 1, 2
    end do
  end subroutine

  subroutine launch
    integer :: i, j
    !$acc parallel loop gang
    do i = 1, 2
      call with_implicit_directive
      do j = 1, 2
        call at_gang  ! expect: invalid-nesting
      end do
    end do
    !$acc serial loop gang worker
    do i = 1, 2
      call at_worker  ! expect: invalid-nesting
    end do
    !$acc kernels loop gang device_type(nvidia) vector
    do i = 1, 2
      call at_vector  ! expect: invalid-nesting
    end do
  end subroutine
end module

subroutine call_others(object, callback, x)
  use state
  implicit none
  class(model) :: object
  external callback, undefined
  procedure(scale_value), pointer :: selected
  integer :: x
  selected => scale_value
  !$acc serial
  call object%advance  ! expect: nonportable
  call callback  ! expect: nonportable
  call selected(x)  ! expect: nonportable
  call scale_value(x)  ! expect: nonportable
  call undefined  ! expect: missing-routine
  if (x < 0) stop 1  ! expect: nonportable
  !$acc end serial
  !$acc data copy(table)
  !$acc serial default(none) copy(x)
  x = table(1)
  x = x + scale  ! expect: missing-declare
  x = x + cells(1)  ! expect: missing-declare
  !$acc end serial
  !$acc end data
end subroutine

end
