module matrices
  implicit none
  type matrix(k, n)
    integer, kind :: k = 4, n = 2
    real(k) :: entries(n, n) = 1
    integer(k), allocatable :: tags(:)
  end type
  type box
    class(*), allocatable :: item
  end type
contains
  subroutine show(b)
    type(box), intent(in) :: b
    if (.not. allocated(b%item)) return
    select type (it => b%item)
    type is (matrix(8, 3))
      print *, it%k, it%n, sum(it%entries), it%tags
    type is (matrix(4, 2))
      print *, it%entries, allocated(it%tags)
    type is (character(*))
      print *, len(it), it
    type is (complex(8))
      print *, it
    class default
      print *, 'bits', storage_size(it)
    end select
  end subroutine
end module
program matrix_kinds
  use matrices
  implicit none
  type(matrix(8, 3)) :: big
  type(matrix) :: small
  type(box) :: boxes(6)
  integer :: i
  big%tags = [5, 6]
  big%entries(2, :) = 0.1d0
  boxes(1)%item = big
  allocate (boxes(2)%item, source=small)
  boxes(3) = box('text')
  boxes(4)%item = (1d0, 2d0)/3
  boxes(5)%item = 7_2
  boxes = boxes(6:1:-1)
  do i = 1, 6
    call show(boxes(i))
  end do
  print *, same_type_as(boxes(2)%item, boxes(3)%item)
end program
