program array_inquiry
  implicit none
  integer, target :: a(-1:2, 3:5) = 0
  integer, pointer :: p(:, :)
  integer :: dim = 2
  p => a
  print *, lbound(p), ubound(p), lbound(p, dim), ubound(p, dim), size(p, dim), shape(p, 8)
  call any_rank(a)
  call any_rank(a(::2, 4))
  call any_rank(a(2:1, :))
  call any_rank(5)
  call assumed_size(a)
contains
  subroutine any_rank(x)
    integer :: x(..)
    print *, rank(x), size(x), shape(x), lbound(x), ubound(x), is_contiguous(x)
    select rank (x)
    rank (0)
      print *, 'scalar', x
    rank (1)
      print *, 'vector', x
    rank default
      print *, 'more', size(x, dim)
    end select
  end subroutine
  subroutine assumed_size(x)
    integer :: x(2, *)
    call kind_of(x)
  end subroutine
  subroutine kind_of(x)
    integer :: x(..)
    select rank (x)
    rank (*)
      print *, 'assumed size'
    end select
  end subroutine
end program
