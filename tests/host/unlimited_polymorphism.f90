program unlimited_polymorphism
  implicit none
  type box
    integer :: n = 4
  end type
  class(*), allocatable :: anything, row(:)
  class(*), pointer :: p, view(:, :)
  real(8), target :: x = 2.5d0, six(6) = [1, 2, 3, 4, 5, 6]
  anything = 42
  call show(anything)
  anything = 'some text'
  call show(anything)
  anything = box()
  call show(anything)
  p => x
  call show(p)
  print *, same_type_as(p, anything), extends_type_of(anything, p)
  deallocate (anything)
  allocate (character(3) :: anything)
  select type (anything)
  type is (character(*))
    print *, len(anything)
  end select
  allocate (row, source=[(1.0, 2.0), (3.0, 4.0)])
  call show(row(2))
  view(1:2, 1:3) => six
  call show(view(2, 2))
contains
  subroutine show(item)
    class(*), intent(in) :: item
    select type (item)
    type is (integer)
      print *, 'integer', item
    type is (real(8))
      print *, 'double', item
    type is (complex)
      print *, 'complex', item
    type is (character(*))
      print *, 'text ', item
    type is (box)
      print *, 'box', item%n
    end select
  end subroutine
end program
