program optional_arguments
  implicit none
  integer, allocatable :: unset(:), set(:)
  integer, pointer :: nothing => null()
  integer :: grid(3, 3), i
  grid = reshape([(i*i, i=1, 9)], [3, 3])
  set = [4, 5, 6]
  call outer()
  call outer(label='x', values=set)
  call outer(unset, nothing)
  call outer(grid(2, :), 3, 'row', grid(:, 1) > 1)
  print *, bump(set), bump(set, 10), bump(1, set), grid
contains
  subroutine outer(values, scale, label, mask)
    integer, optional :: values(:)
    integer, optional, value :: scale
    character(*), optional :: label
    logical, optional :: mask(:)
    if (present(scale)) scale = scale*2
    call inner(values, scale)
    if (present(label)) print *, label, len(label), sum(values, mask=mask), max(1, 2, scale)
  end subroutine
  subroutine inner(values, scale)
    integer, optional :: values(3), scale
    print *, present(values), present(scale)
    if (present(values) .and. present(scale)) values = values*scale
  end subroutine
  elemental integer function bump(x, by)
    integer, intent(in) :: x
    integer, intent(in), optional :: by
    bump = x + 1
    if (present(by)) bump = x + by
  end function
end program
