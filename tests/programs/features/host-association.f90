! Internal procedures, saved variables and the main program's `declare`.
module outer
  implicit none
contains
  subroutine solve(n, u)
    integer, intent(in) :: n
    real, intent(inout) :: u(n)
    real :: old(n), gain
    real, allocatable :: extra(:)
    integer :: i
    !$acc declare create(gain)
    gain = 2
    allocate (extra(n), source=1.0)
    !$acc data copy(u) create(old) copyin(extra)
    call set_gain()
    call step()
    !$acc parallel loop
    do i = 1, n
      u(i) = half(u(i)) + gain
    end do
    !$acc end data
  contains
    subroutine set_gain()
      !$acc serial
      gain = 3
      !$acc end serial
    end subroutine

    subroutine step()
      integer :: k
      !$acc kernels
      old = u
      !$acc end kernels
      !$acc parallel loop default(present)
      do k = 2, n
        u(k) = half(old(k - 1)) * gain + extra(k)
      end do
    end subroutine

    real function half(x)
      !$acc routine seq
      real, intent(in) :: x
      half = x / 2
    end function
  end subroutine

  integer function calls()
    integer, save :: count(1) = 0
    !$acc declare copyin(count)
    !$acc serial
    count = count + 1
    !$acc end serial
    !$acc update self(count)
    calls = count(1)
  end function

  integer function cached(n)
    integer, intent(in) :: n
    integer, allocatable, save :: buffer(:)
    integer :: i
    !$acc declare create(buffer)
    if (.not. allocated(buffer)) then
      allocate (buffer(n), source=0)
      !$acc update device(buffer)
    end if
    cached = 0
    !$acc parallel loop reduction(+:cached)
    do i = 1, n
      buffer(i) = buffer(i) + i
      cached = cached + buffer(i)
    end do
  end function
end module

program association
  use outer
  implicit none
  real :: u(4), large(100), scale
  integer, allocatable :: heap(:)
  integer :: i
  !$acc declare create(large, scale, heap)

  u = [2, 4, 6, 8]
  call solve(4, u)
  print '(a, *(f6.2))', 'internal', u
  do i = 1, 2
    print '(a, *(1x, i0))', 'saved', calls(), cached(3)
  end do
  allocate (heap(2))
  !$acc serial
  scale = 2
  !$acc end serial
  call fill()
  !$acc update self(large(100), heap)
  print '(a, f6.1, *(1x, i0))', 'main program', large(100), heap
contains
  subroutine fill()
    integer :: k
    !$acc parallel loop
    do k = 1, 100
      large(k) = scale * k
      if (k < 3) heap(k) = k
    end do
  end subroutine
end program
