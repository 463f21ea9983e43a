program namelist_output
  implicit none
  type cell
    integer :: id = 1
    real :: corners(2) = 2
    character(3) :: tag = 'ab'
  end type
  type(cell) :: one, two(2)
  integer :: counts(30) = 123456
  complex :: z = (1, 2)
  logical :: on = .true.
  character(10) :: title = "it's"
  real(8), allocatable :: grown(:)
  namelist /state/ one, two, counts, z, on, title, grown
  grown = [0.5d0, 1d-9]
  write (*, state)
  write (*, nml=state, delim='apostrophe', decimal='comma')
end program
