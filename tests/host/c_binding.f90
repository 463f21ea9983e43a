module callbacks
  use iso_c_binding
  implicit none
  interface
    type(c_ptr) function malloc(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine free(block) bind(c)
      import
      type(c_ptr), value :: block
    end subroutine
    integer(c_size_t) function strlen(text) bind(c)
      import
      character(kind=c_char) :: text(*)
    end function
    subroutine memcpy(to, from, bytes) bind(c)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
  end interface
contains
  integer(c_int) function triple(n) bind(c)
    integer(c_int), value :: n
    triple = 3*n
  end function
end module
program c_binding
  use callbacks
  implicit none
  real(c_double), target :: a(6) = [1, 2, 3, 4, 5, 6]
  real(c_double), pointer :: m(:, :)
  procedure(triple), pointer :: f
  type(c_ptr) :: block = c_null_ptr
  print *, c_associated(block), c_sizeof(a), strlen('four'//c_null_char)
  block = malloc(c_sizeof(a))
  call memcpy(block, c_loc(a), c_sizeof(a))
  call c_f_pointer(block, m, [2, 3])
  print *, m(2, :), c_associated(block, c_loc(m)), c_associated(block, c_loc(a))
  print *, transfer(c_loc(a(3)), 0_c_intptr_t) - transfer(c_loc(a(1)), 0_c_intptr_t)
  call free(block)
  call c_f_procpointer(c_funloc(triple), f)
  print *, f(5)
end program
