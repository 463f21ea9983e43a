! Derived types: deep copy by hand, members alone, arrays of them, and type-bound procedures (ATT-2 to ATT-10, AMB-3).
module fields
  implicit none
  type :: field
    integer :: n = 0
    real :: fixed(3) = 0
    real, allocatable :: u(:)
    real, pointer :: p(:) => null()
  contains
    procedure :: create, add, destroy
  end type
  type :: grid
    type(field), allocatable :: levels(:)
    type(field) :: own
  end type
contains
  subroutine create(self, n)
    class(field), intent(inout) :: self
    integer, intent(in) :: n
    self%n = n
    allocate (self%u(n), source=1.0)
    !$acc enter data copyin(self)
    !$acc enter data copyin(self%u)
  end subroutine

  subroutine add(self, x)
    class(field), intent(inout) :: self
    real, intent(in) :: x
    integer :: i
    !$acc parallel loop default(present)
    do i = 1, self%n
      self%u(i) = self%u(i) + x
    end do
    !$acc parallel loop present(self, self%u)
    do i = 1, self%n
      self%u(i) = self%u(i) + norm(self)
    end do
    associate (u => self%u, n => self%n)
      !$acc parallel loop present(u)
      do i = 1, n
        u(i) = u(i) + i
      end do
    end associate
  end subroutine

  real function norm(f)
    !$acc routine seq
    type(field), intent(in) :: f
    norm = size(f%u)
  end function

  subroutine destroy(self)
    class(field), intent(inout) :: self
    !$acc exit data copyout(self%u)
    !$acc exit data delete(self)
  end subroutine
end module

program members
  use fields
  implicit none
  type(field) :: f, many(2)
  type(field), pointer :: alias
  type(grid), target :: g
  real, target :: store(3)
  integer :: i, k

  call f%create(3)
  call f%add(0.5)
  call f%destroy()
  print '(a, *(f6.1))', 'type-bound', f%u

  !$acc parallel loop copy(f%u)
  do i = 1, f%n
    f%u(i) = i
  end do
  print '(a, *(f6.1))', 'member alone', f%u

  !$acc parallel loop copy(f%u)
  do i = 1, 3
    f%u(i) = f%u(i) + f%n
  end do
  print '(a, *(f6.1))', 'member and sibling', f%u

  !$acc parallel loop copyout(f%fixed) copyin(f%u)
  do i = 1, 3
    f%fixed(i) = f%u(i) * f%n
  end do
  print '(a, *(f6.1))', 'inline member and sibling', f%fixed

  !$acc data copy(f%fixed, f%u(2:3))
  !$acc parallel loop
  do i = 2, 3
    f%u(i) = f%fixed(i)
  end do
  !$acc end data
  print '(a, *(f6.1))', 'members of a data region', f%u

  !$acc enter data copyin(f%u)
  !$acc parallel loop present(f%u)
  do i = 1, 3
    f%u(i) = f%u(i) + 1
  end do
  !$acc update self(f%u(1:2))
  print '(a, *(f6.1))', 'member entered alone', f%u(1:2)
  !$acc exit data copyout(f%u)

  !$acc data copyin(f)
  associate (u => f%u)
    !$acc kernels
    u = 2 * u
    !$acc end kernels
  end associate
  !$acc end data
  print '(a, *(f6.1))', 'member under another name', f%u

  store = [1, 2, 3]
  f%p => store
  !$acc data copy(store) copyin(f) attach(f%p)
  !$acc kernels
  f%p = 2 * f%p
  !$acc end kernels
  !$acc end data
  print '(a, *(f6.1))', 'attached', store

  do k = 1, 2
    allocate (many(k)%u(2), source=real(k))
  end do
  do k = 1, 2
    !$acc parallel loop copy(many(k)%u)
    do i = 1, 2
      many(k)%u(i) = many(k)%u(i) + i
    end do
  end do
  print '(a, *(f6.1))', 'member of an element', many(1)%u, many(2)%u

  k = 2
  !$acc data copy(many(k)%u, many(1)%u)
  !$acc parallel loop present(many(k)%u, many(1)%u)
  do i = 1, 2
    many(k)%u(i) = many(k)%u(i) + many(1)%u(i)
  end do
  !$acc end data
  print '(a, *(f6.1))', 'members of two elements', many(2)%u

  allocate (g%levels(2), g%own%u(2))
  g%own%u = 10
  do k = 1, 2
    allocate (g%levels(k)%u(k), source=0.0)
  end do
  !$acc enter data copyin(g, g%levels, g%own%u)
  do k = 1, 2
    !$acc enter data copyin(g%levels(k)%u)
  end do
  !$acc parallel loop gang present(g)
  do k = 1, 2
    !$acc loop vector
    do i = 1, size(g%levels(k)%u)
      g%levels(k)%u(i) = g%own%u(i) + k
    end do
  end do
  alias => g%levels(2)
  !$acc parallel loop present(alias)
  do i = 1, 2
    alias%u(i) = alias%u(i) + i
  end do
  k = 1
  !$acc parallel loop present(g%levels(k)%u)
  do i = 1, 1
    g%levels(k)%u(i) = -g%levels(k)%u(i)
  end do
  g%own%n = 4
  !$acc update device(g%own%n)
  !$acc serial present(g)
  g%own%fixed = g%own%n
  !$acc end serial
  !$acc update self(g%own%fixed)
  do k = 1, 2
    !$acc exit data copyout(g%levels(k)%u)
  end do
  !$acc exit data delete(g%own%u, g%levels, g)
  print '(a, *(f6.1))', 'nested', g%levels(1)%u, g%levels(2)%u, g%own%fixed
end program
