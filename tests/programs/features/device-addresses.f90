! `host_data`, `deviceptr` and memory that the program maps itself (HD-1, CL-11, MAP-1 to MAP-4).
module library
  implicit none
contains
  subroutine axpy(n, a, x, y)
    integer, intent(in) :: n
    real, intent(in) :: a, x(n)
    real, intent(inout) :: y(n)
    integer :: i
    !$acc parallel loop deviceptr(x, y)
    do i = 1, n
      y(i) = y(i) + a * x(i)
    end do
  end subroutine

  subroutine negate(x)
    real :: x(:)
    !$acc data deviceptr(x)
    !$acc kernels
    x = -x
    !$acc end kernels
    !$acc end data
  end subroutine

  subroutine fill(x, n)
    integer :: n, i
    real :: x(*)
    !$acc declare deviceptr(x)
    !$acc parallel loop
    do i = 1, n
      x(i) = i
    end do
  end subroutine
end module

program addresses
  use library
  use openacc
  use iso_c_binding
  implicit none
  type :: holder
    real, allocatable :: v(:)
  end type
  type(holder) :: h
  real, target :: x(4), m(2, 3)
  real, allocatable :: y(:)
  real, pointer :: raw(:)
  type(c_ptr) :: memory

  x = [1, 2, 3, 4]
  y = 10 * x
  h%v = x
  m = 1
  !$acc data copyin(x) copy(y, h%v, m(:, 2:3))
  !$acc host_data use_device(x, y)
  call axpy(4, 2.0, x, y)
  call negate(y(2:3))
  !$acc end host_data
  !$acc host_data use_device(h%v)
  call negate(h%v)
  !$acc end host_data
  !$acc host_data use_device(m)
  call fill(m(1, 3), 2)
  !$acc end host_data
  !$acc end data
  print '(a, *(f6.1))', 'use_device', y, h%v, m

  !$acc host_data use_device(x) if_present
  x(1) = 5
  !$acc end host_data
  !$acc host_data use_device(x) if(x(1) < 0)
  x(2) = 6
  !$acc end host_data
  print '(a, *(f6.1))', 'host address', x

  memory = acc_malloc(16_c_size_t)
  call c_f_pointer(memory, raw, [4])
  call fill(raw, 4)
  call acc_map_data(x, memory, 16_c_size_t)
  !$acc kernels present(x)
  x = x * x
  !$acc end kernels
  !$acc update self(x)
  call acc_unmap_data(x)
  call acc_free(memory)
  print '(a, *(f6.1))', 'mapped by hand', x
end program
