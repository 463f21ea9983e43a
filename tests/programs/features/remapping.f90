! Presence follows addresses: swaps, growth, aliases and empty sections (PRES-2, PRES-4, PRES-8, AMB-4).
module grids
  implicit none
  real, allocatable, target :: new(:), old(:)
  real, pointer :: current(:, :) => null()
  real :: table(4), gain
contains
  subroutine relax(n)
    integer, intent(in) :: n
    real, allocatable :: spare(:)
    integer :: i
    !$acc parallel loop default(present)
    do i = 1, n
      new(i) = old(i) + gain * table(i)
    end do
    call move_alloc(old, spare)
    call move_alloc(new, old)
    call move_alloc(spare, new)
  end subroutine

  subroutine both(a, b, n)
    integer, intent(in) :: n
    real, intent(in) :: a(n), b(n)
    real :: s
    integer :: i
    s = 0
    !$acc parallel loop copyin(a, b) reduction(+:s)
    do i = 1, n
      s = s + a(i) * b(i)
    end do
    print '(a, f6.1)', 'aliased', s
  end subroutine
end module

program remapping
  use grids
  implicit none
  real, allocatable :: unused(:), none(:)
  real, pointer :: nowhere(:), part(:), scalar
  real, target :: whole(6), one
  integer :: i, n

  allocate (new(4), old(4), source=0.0)
  table = [1, 2, 3, 4]
  gain = 1
  !$acc enter data copyin(old, table) create(new)
  do i = 1, 3
    call relax(4)
    gain = 2 * gain
  end do
  current(1:2, 0:1) => old
  !$acc kernels present(current)
  current(:, 1) = -current(:, 1)
  !$acc end kernels
  !$acc exit data copyout(old) delete(new, table)
  print '(a, *(f6.1))', 'swapped', old
  call both(old, old, 2)
  call both(old, old, 0)

  n = 0
  nullify (nowhere)
  allocate (none(n))
  whole = 1
  !$acc data copy(unused, nowhere, none, whole(1:n))
  !$acc update self(none, whole(1:n))
  !$acc parallel loop present(none)
  do i = 1, n
    none(i) = whole(i) + unused(i) + nowhere(i)
  end do
  !$acc end data
  !$acc parallel loop default(present) copy(whole)
  do i = 1, 2
    if (allocated(unused) .or. associated(nowhere)) whole(i) = unused(i) + nowhere(i)
  end do

  !$acc parallel loop default(present) copy(whole)
  do i = lbound(old, 1), size(old)
    whole(i) = 2
  end do

  part => whole(1:3)
  scalar => one
  one = 5
  !$acc parallel loop
  do i = 1, 3
    part(i) = whole(i + 3) + i + scalar
    if (.not. associated(part, whole(1:3))) part(i) = -1
  end do
  print '(a, *(f6.1))', 'pointer into an array', whole

  !$acc data copy(whole)
  do n = 0, 1
    part => whole(1 + n::2)
    !$acc parallel loop
    do i = 1, 3
      part(i) = n
    end do
  end do
  !$acc end data
  print '(a, *(f6.1))', 'strided pointer', whole
end program
