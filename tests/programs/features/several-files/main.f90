! Declared data and routines of modules in other files (FL-10).
program main
  use physics, only: sweep, grid => field, steps
  implicit none
  integer :: k

  allocate (grid(2, 2), source=reshape([0.25, 0.5, 1.0, 2.0], [2, 2]))
  steps = 0
  !$acc update device(grid, steps)
  do k = 1, 2
    !$acc parallel num_gangs(3)
    call sweep()
    !$acc end parallel
    !$acc serial
    steps = steps + 1
    !$acc end serial
  end do
  !$acc update self(grid, steps)
  print '(i0, *(f5.1))', steps, grid
  deallocate (grid)
end program
