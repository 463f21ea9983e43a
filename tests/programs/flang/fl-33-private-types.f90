! as written: Only variables are allowed
program private_types
  implicit none
  type :: workspace
    integer :: factor
    integer, allocatable :: values(:), unused(:)
  end type
  type :: totals
    integer :: count
    real :: weights(2)
  end type
  type(workspace) :: work
  class(totals), allocatable :: settings
  type(totals) :: sums, parts(2)
  character(4) :: text
  character(:), allocatable :: word
  logical :: flags(2)
  integer, allocatable :: total
  integer :: results(3), scratch, i
  complex :: z
  common /temporaries/ scratch

  text = 'none'
  !$acc parallel loop private(text, /temporaries/) copyout(results)
  do i = 1, 3
    text = '....'
    text(i:i) = 'x'
    scratch = index(text, 'x')
    results(i) = scratch
  end do
  print '(3i2)', results

  work%factor = -1
  work%values = [7, 8]
  !$acc parallel loop private(work) copyout(results)
  do i = 1, 3
    work%factor = 3 * i
    work%values(2) = work%factor + size(work%values)
    results(i) = merge(0, work%values(2), allocated(work%unused))
  end do
  print '(6i3)', results, work%factor, work%values

  word = 'abc'
  allocate(settings, source=totals(5, 0))
  !$acc serial firstprivate(work, word, settings) copyout(results)
  work%values(1) = work%values(1) + settings%count
  word(1:1) = 'z'
  results = [work%values(1), len(word), index(word, 'zb')]
  !$acc end serial
  print '(4i3, 1x, a)', results, work%values(1), word
  call shift_string(word)

  sums = totals(10, 0.5)
  parts = sums
  flags = .false.
  total = 1
  z = (1, 2)
  !$acc parallel loop reduction(+:sums, parts(2)%count, z%im) reduction(.or.:flags(2)) reduction(*:total)
  do i = 1, 3
    sums%count = sums%count + i
    sums%weights(2) = sums%weights(2) + 1
    parts(2)%count = parts(2)%count + i * parts(1)%count
    z%im = z%im + i
    flags(2) = flags(2) .or. i == 2
    total = total * i
  end do
  print '(i3, 2f4.1, 2i3, 2f4.1, 2l2, i2)', sums, parts%count, z, flags, total

  !$acc parallel loop private(text) copyout(results)
  do i = 1, 3
    results(i) = index(text, 'x')  ! expect: uninitialized
  end do
  !$acc parallel loop reduction(+:sums%count)
  do i = 1, 3
    sums%count = sums%count * i  ! expect: invalid-reduction
  end do
  !$acc parallel loop reduction(+:parts(2)%count)
  do i = 1, 3
    parts(2)%count = parts(2)%count + i
    parts(1)%count = i  ! expect: loop-race
  end do
contains
  subroutine shift_string(string)
    character(*) :: string
    !$acc serial firstprivate(string) copyout(results)
    string = string(2:)
    results = [len(string), len_trim(string), index(string, 'c')]
    !$acc end serial
    print '(3i2, 1x, a)', results, string
  end subroutine
end program
