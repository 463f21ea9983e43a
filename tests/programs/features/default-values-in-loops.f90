! Default initialization and TRANSFER in loops, where they are expanded to loads and stores.
module vectors
  implicit none
  type vector
    real(8) :: x = 1, y = 2
  end type
  type, extends(vector) :: weighted
    integer :: unset
    real :: weights(2) = [3, 4]
    type(vector) :: inner
    type(vector) :: overridden = vector(5, 6)
  end type
contains
  pure type(vector) function add_x(a, b)
    !$acc routine seq
    type(vector), intent(in) :: a, b
    add_x%x = a%x + b%x
  end function

  subroutine reset(item)
    !$acc routine seq
    type(weighted), intent(out) :: item
    item%unset = 7
  end subroutine
end module

program default_values
  use vectors
  implicit none
  integer, parameter :: n = 40
  type(vector) :: sums(n)
  type(weighted) :: item
  real(8) :: totals(n)
  integer :: bits(n), i
  !$acc parallel loop copyout(sums)
  do i = 1, n
    sums(i) = add_x(vector(x=i), vector(y=0))
  end do
  !$acc parallel loop private(item) copyout(totals)
  do i = 1, n
    call reset(item)
    totals(i) = i * item%x + item%y + item%unset + item%weights(2) + item%inner%y + 100 * item%overridden%x
  end do
  !$acc parallel loop copyout(bits)
  do i = 1, n
    bits(i) = transfer(-real(i), 0) / 65536 + int(transfer(transfer(-real(i), 0), 0.0) + transfer(transfer(2d0 * i, 0_8), 0d0))
  end do
  print '(3F10.1, I10)', sum(sums%x), sum(sums%y), sum(totals), sum(bits)
end program
