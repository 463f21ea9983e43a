! `present` accepts a dummy argument with gaps. Another clause does not, and the run continues after it.
program noncontiguous_dummy
  implicit none
  integer :: grid(2, 3)
  grid = 1
  !$acc data copy(grid)
  call double_present(grid(1, :))
  !$acc end data
  call increment_copy(grid(2, :))
  print '(6i2)', grid
contains
  subroutine double_present(row)
    integer :: row(:)
    !$acc kernels present(row)
    row = 2 * row
    !$acc end kernels
  end subroutine

  subroutine increment_copy(row)
    integer :: row(:)
    !$acc kernels copy(row)  ! expect: invalid-data-section
    row = row + 2
    !$acc end kernels
  end subroutine
end program
