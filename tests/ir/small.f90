! A short program whose FIR is mutated: descriptors, strings, sections, branches and clauses.
program small
  integer :: i, n, table(2, 3)
  real, allocatable :: a(:)
  real :: total
  character(4) :: word
  complex :: z
  table = 2
  n = table(1, 2) + 2
  allocate (a(0:n))
  total = 0
  !$acc parallel loop copyout(a(0:n)) reduction(+:total) async(1)
  do i = 0, n
    a(i) = i
    total = total + a(i)
  end do
  !$acc wait
  word = "ab"
  z = cmplx(total, 1)**2
  select case (n)
  case (1:4)
    call show(a(1:n:2), word(2:3))
  end select
contains
  subroutine show(values, label)
    real :: values(:)
    character(*) :: label
    print *, label, values(2), size(values), z
  end subroutine
end program
