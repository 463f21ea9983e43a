! as written: location.f90:9:
type field
  real, allocatable :: v(:)
end type
call straight()
call branching(.true.)
print '(i0)', 1
contains
subroutine straight()
  real, allocatable :: w(:)
  allocate(w(4))
  !$acc enter data create(w)
end ! expect: freed-while-mapped
subroutine branching(early)
  logical :: early
  type(field) :: f
  call fill(f)
  call fill(f)
  if (early) return
  !$acc exit data delete(f%v)
end ! expect: freed-while-mapped
subroutine fill(f) ! expect: freed-while-mapped
  type(field), intent(out) :: f
  allocate(f%v(4))
  !$acc enter data create(f%v)
end
end
