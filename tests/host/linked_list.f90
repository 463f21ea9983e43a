program linked_list
  implicit none
  type node
    integer :: key
    type(node), pointer :: left => null(), right => null()
  end type
  type(node), pointer :: root => null()
  integer :: i
  do i = 1, 12
    call insert(root, mod(i*7, 13))
  end do
  call drain(root)
  print *, associated(root)
contains
  recursive subroutine insert(at, key)
    type(node), pointer :: at
    integer, intent(in) :: key
    if (.not. associated(at)) then
      allocate (at)
      at%key = key
    else if (key < at%key) then
      call insert(at%left, key)
    else
      call insert(at%right, key)
    end if
  end subroutine
  recursive subroutine drain(at)
    type(node), pointer :: at
    if (.not. associated(at)) return
    call drain(at%left)
    write (*, '(i3)', advance='no') at%key
    call drain(at%right)
    deallocate (at)
  end subroutine
end program
