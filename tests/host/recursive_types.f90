program recursive_types
  implicit none
  type node
    integer :: value
    type(node), allocatable :: next
  end type
  type(node), allocatable :: list, copy, fresh
  integer :: i
  do i = 1, 3000
    allocate (fresh)
    fresh%value = i
    call move_alloc(list, fresh%next)
    call move_alloc(fresh, list)
  end do
  copy = list
  list%next%value = 0
  call move_alloc(list%next, fresh)
  call move_alloc(fresh, list)
  print *, list%value, list%next%value, copy%next%value
  deallocate (list, copy)
end program
