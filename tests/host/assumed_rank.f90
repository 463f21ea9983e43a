program assumed_rank
  implicit none
  integer :: cube(2, -1:1, 2), i
  real, allocatable :: v(:)
  cube = reshape([(i, i=1, 12)], shape(cube))
  call describe(5)
  call describe(cube(1, :, 2))
  call describe(cube(:, ::2, 1))
  call describe(cube)
  call by_size(cube)
  call grow(v)
  print *, v, lbound(v)
contains
  subroutine describe(x)
    integer, intent(in) :: x(..)
    print *, rank(x), size(x), shape(x), is_contiguous(x)
    select rank (x)
    rank (0)
      print *, 'scalar', x
    rank (1)
      print *, 'vector', x(size(x):1:-1)
    rank (*)
      print *, 'assumed size', x(2)
    rank default
      print *, 'other', ubound(x)
    end select
  end subroutine
  subroutine by_size(x)
    integer :: x(3, *)
    print *, x(:, 2), size(x, 1)
    call describe(x(:, :2))
  end subroutine
  subroutine grow(x)
    real, allocatable, intent(out) :: x(..)
    select rank (x)
    rank (1)
      allocate (x(3:4), source=1.5)
    end select
  end subroutine
end program
