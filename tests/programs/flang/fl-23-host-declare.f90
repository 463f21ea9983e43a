! as written: value 1
integer :: s, out(1)
!$acc declare create(s)
s = 1
!$acc serial
s = 3
!$acc end serial
call inner()
print '(a, i0)', 'value ', out
contains
  subroutine inner()
    !$acc serial
    out = s
    !$acc end serial
  end subroutine
end
