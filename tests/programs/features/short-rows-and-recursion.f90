! Nests whose inner loops are short, and recursion that passes local variables and allocates through local pointers.
module trees
  implicit none
  type link
    type(node), pointer :: target => null()
  end type
  type node
    integer :: unset
    integer :: weight = 3, count = 0
    type(link) :: children(2)
  end type
contains
  recursive subroutine insert_key(tree, key)
    type(node), intent(inout) :: tree
    integer, intent(in) :: key
    tree%count = tree%count + 1
    if (key > 1) call insert_below(tree, key)
  end subroutine

  recursive subroutine insert_below(tree, key)
    type(node), intent(inout) :: tree
    integer, value :: key
    type(node), pointer :: child
    child => tree%children(1 + mod(key, 2))%target
    if (.not. associated(child)) then
      allocate(child)
      tree%children(1 + mod(key, 2))%target => child
    end if
    key = key / 2
    call insert_key(child, key)
  end subroutine

  recursive integer function sum_weights(tree, depth) result(total)
    type(node), intent(in) :: tree
    integer, intent(in) :: depth
    integer :: side
    total = depth * tree%weight + tree%count
    do side = 1, 2
      if (associated(tree%children(side)%target)) total = total + sum_weights(tree%children(side)%target, depth + 1) - depth
    end do
  end function
end module

program short_rows_and_recursion
  use trees
  implicit none
  integer, parameter :: nx = 10, ny = 40
  type(node) :: root
  integer :: a(0:nx+1, 0:ny+1), b(nx, ny), i, j, total, last
  do i = 1, 50
    call insert_key(root, 7 * i)
  end do
  print '(I0)', sum_weights(root, 1)

  last = 0
  do j = 0, ny + 1
    do i = 0, nx + 1
      a(i, j) = mod(i * i + 5 * j, 17)
      if (a(i, j) == 3) last = i + 100 * j
    end do
  end do
  print '(3(I0, 1X), I0)', i, j, last, sum(a)
  total = 0
  !$acc parallel loop collapse(2) reduction(+:total)
  do j = 1, ny
    do i = 1, nx
      b(i, j) = a(i - 1, j) - a(i + 1, j) + 2 * a(i, modulo(j + 6, ny))
      total = total + b(i, j)
      if (b(i, j) > 9) total = total + i
    end do
  end do
  ! Red-black order, in which the first column depends on the row.
  !$acc parallel loop gang
  do j = 1, ny
    !$acc loop vector
    do i = 1 + mod(j, 2), nx + 1, 2
      a(i, j) = a(i - 1, j) + a(i, j - 1) - a(i, j + 1)
    end do
  end do
  ! Each row depends on the previous one.
  do j = 2, ny
    do i = 1, nx
      b(i, j) = mod(b(i, j) + b(i, j - 1), 23)
    end do
  end do
  print '(2(I0, 1X), I0)', total, sum(a), sum(b * a(1:nx, 1:ny))
  ! Each gang counts only its own iterations, although the count starts and steps as the loop does.
  total = 0
  !$acc parallel loop gang(static:4) num_gangs(3) collapse(2) reduction(+:total)
  do j = 1, ny
    do i = 1, nx
      total = total + 1
    end do
  end do
  print '(I0)', total
end program
