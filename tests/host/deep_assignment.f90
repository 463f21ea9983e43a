program deep_assignment
  implicit none
  type leaf
    character(:), allocatable :: name
    real, allocatable :: values(:)
  end type
  type tree
    integer :: id = 7
    type(leaf) :: fixed(2)
    type(leaf), allocatable :: leaves(:)
    integer, pointer :: shared => null()
  end type
  type(tree) :: a, b
  type(tree), allocatable :: forest(:)
  integer, target :: counter = 1
  a%fixed(2) = leaf('two', [1.0, 2.0])
  allocate (a%leaves(0:1))
  a%leaves(0)%name = 'zero'
  a%shared => counter
  b = a
  a%fixed(2)%values = -1
  a%leaves(0)%name = 'changed'
  counter = 2
  print *, b%id, b%fixed(2)%values, b%leaves(0)%name, lbound(b%leaves), allocated(b%leaves(1)%name), b%shared
  allocate (forest(3), source=b)
  forest(2) = a
  forest = forest(3:2:-1)
  forest(1) = forest(1)
  print *, size(forest), forest(1)%leaves(0)%name, ' ', forest(2)%leaves(0)%name
  forest = cshift(forest, 1)
  print *, forest(1)%leaves(0)%name
  b = tree(fixed=leaf())
  print *, allocated(b%leaves), associated(b%shared)
end program
