module grid
  implicit none
  real, allocatable :: temperature(:), next(:)
contains
  subroutine create_grid(cells)
    integer, intent(in) :: cells
    allocate(temperature(0:cells + 1), next(cells))
    temperature = 0
    temperature(0) = 100
    !$acc enter data copyin(temperature) create(next)
  end subroutine

  subroutine destroy_grid()
    !$acc exit data delete(temperature, next)
    deallocate(temperature, next)
  end subroutine
end module
