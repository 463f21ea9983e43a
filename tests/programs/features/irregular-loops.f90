! Loops that are batched although their iterations capture counters, diverge, or declare a large workspace.
module kernels
  implicit none
  type sample
    integer :: count
    real(8) :: total
  end type
contains
  ! Each call leaves the outer loop after its own number of steps, and has inner loops with their own counters.
  integer function count_steps(seed)
    !$acc routine seq
    integer, value :: seed
    integer :: workspace(100000), row, column, last
    type(sample) :: samples(2)
    samples%count = 0
    samples%total = 0
    last = 0
    count_steps = 0
    do while (seed > 1)
      do row = 1, 5
        workspace(row) = mod(seed*row, 7)
        do column = 1, row - 1
          workspace(1:row - column) = workspace(2:row - column + 1) + workspace(1:row - column)
        end do
        if (workspace(row) > 4) last = row
      end do
      samples(1 + mod(seed, 2))%count = samples(1 + mod(seed, 2))%count + last
      samples(2)%total = samples(2)%total + workspace(1)
      seed = seed/3
      count_steps = count_steps + row
    end do
    count_steps = count_steps + samples(1)%count - samples(2)%count + nint(samples(2)%total)
  end function
end module

use kernels
implicit none
integer, parameter :: n = 400
integer :: steps(n), list(n), cell_lists(n, 3), cell_counts(3), list_len, slot, cell, i
list_len = 0
cell_counts = 0
cell_lists = 0
!$acc parallel loop copyout(steps)
do i = 1, n
  steps(i) = count_steps(i)
end do
!$acc parallel loop copyin(steps) copy(list_len, cell_counts, cell_lists) copyout(list) private(slot, cell)
do i = 1, n
  if (mod(steps(i), 5) == 0) then
    !$acc atomic capture
    list_len = list_len + 1
    slot = list_len
    !$acc end atomic
    list(slot) = i
  end if
  cell = 1 + mod(steps(i), 3)
  !$acc atomic capture
  slot = cell_counts(cell)
  cell_counts(cell) = cell_counts(cell) + 1
  !$acc end atomic
  cell_lists(slot + 1, cell) = i
end do
print '(*(i0,1x))', sum(steps), list_len, sum(list(:list_len)), cell_counts, sum(cell_lists, 1)
end
