program pointer_views
  use iso_c_binding
  implicit none
  type cell
    real :: density, velocity(2)
    character(4) :: label
  end type
  type(cell), target :: cells(6)
  real, target :: pool(24)
  real, pointer :: column(:), plane(:, :), diagonal(:)
  real, pointer, contiguous :: flat(:)
  character(:), pointer :: initials(:)
  integer(c_int32_t), pointer :: bits(:, :)
  real :: alias(2)
  pointer(address, alias)
  integer :: i
  cells = [(cell(i, [i, -i]/2.0, achar(96 + i)//'xyz'), i=1, 6)]
  column(0:) => cells(::2)%velocity(2)
  column = column*10
  initials => cells%label(1:2)
  print *, column(1), lbound(column), cells(3), initials(5:)
  pool = [(i, i=1, 24)]
  plane(-1:2, 1:4) => pool(5:)
  flat(1:16) => pool(5:20)
  diagonal => flat(::5)
  diagonal = 0
  element(2) = -1
  call c_f_pointer(c_loc(pool(3)), bits, [2, 2])
  address = loc(pool(23))
  print '(4f5.0)', plane
  print '(2z9)', bits
  print *, alias, associated(diagonal, pool(5:20:5)), associated(column, cells%density), storage_size(cells)
contains
  function element(k)
    integer, intent(in) :: k
    real, pointer :: element
    element => pool(5 + k)
  end function
end program
