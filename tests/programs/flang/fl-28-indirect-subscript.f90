! as written: a 10 10 10 10 10 10
module state
  integer :: current
  !$acc declare create(current)
contains
  subroutine select_second()
    !$acc routine seq
    current = 2
  end

  integer function advance(index)
    !$acc routine seq
    index = index + 1
    advance = 0
  end
end module

use state
type field
  integer :: v(1)
end type
type(field) :: x(2)
integer :: a(6), i, j, k, twin, status
integer, target :: pointee
integer, pointer :: alias
integer, allocatable :: buffer(:)
character :: text = '2'
equivalence (j, twin)
x = [field(10), field(20)]
current = 1
!$acc update device(current)
!$acc data copyin(x) copyout(a)
k = 1
!$acc serial present(x(k)%v)
read (text, *) k
a(1) = x(k)%v(1)
!$acc end serial
i = 1
!$acc serial present(x(i)%v)
a(2) = advance(i)
a(2) = x(i)%v(1)
!$acc end serial
!$acc serial present(x(current)%v)
call select_second()
a(3) = x(current)%v(1)
!$acc end serial
pointee = 1
alias => pointee
!$acc serial copy(pointee) present(x(pointee)%v)
alias = 2
a(4) = x(pointee)%v(1)
!$acc end serial
j = 1
!$acc serial copy(j, twin) present(x(j)%v)
twin = 2
a(5) = x(j)%v(1)
!$acc end serial
status = 1
!$acc serial present(x(2 - status)%v)
allocate (buffer(1), stat=status)
a(6) = x(2 - status)%v(1)
deallocate (buffer)
!$acc end serial
!$acc end data
print '(a, *(1x, i0))', 'a', a
end
