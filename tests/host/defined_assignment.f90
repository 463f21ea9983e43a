module counted
  implicit none
  type handle
    integer :: copies = 0
  contains
    procedure :: assign
    generic :: assignment(=) => assign
  end type
  type holder
    type(handle) :: one, two(2)
    type(handle), allocatable :: extra
    integer :: n = 0
  end type
contains
  elemental subroutine assign(to, from)
    class(handle), intent(inout) :: to
    type(handle), intent(in) :: from
    to%copies = from%copies + 1
  end subroutine
end module
program defined_assignment
  use counted
  implicit none
  type(holder) :: a, b, c(2)
  allocate (a%extra)
  a%n = 5
  b = a
  c = b
  print *, b%one, b%two, b%extra, b%n
  print *, c(2)%one, c(2)%two, c(2)%extra, c(2)%n
  inquire (iolength=a%n) a%one, a%two
  print *, a%n
end program
