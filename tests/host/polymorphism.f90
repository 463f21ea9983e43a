module shapes
  implicit none
  type, abstract :: shape_t
    character(:), allocatable :: name
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import
      class(shape_t), intent(in) :: self
    end function
  end interface
  type, extends(shape_t) :: rectangle
    real :: w = 1, h = 2
  contains
    procedure :: area => rectangle_area
  end type
  type, extends(rectangle) :: frame
    real, allocatable :: holes(:)
  contains
    procedure :: area => frame_area
  end type
  type slot
    class(shape_t), allocatable :: item
  end type
contains
  real function rectangle_area(self)
    class(rectangle), intent(in) :: self
    rectangle_area = self%w*self%h
  end function
  real function frame_area(self)
    class(frame), intent(in) :: self
    frame_area = self%rectangle%area() - sum(self%holes)
  end function
end module
program polymorphism
  use shapes
  implicit none
  type(slot) :: slots(2), copies(2)
  class(shape_t), allocatable :: s, many(:)
  integer :: i
  allocate (rectangle :: slots(1)%item)
  slots(1)%item%name = 'plain'
  slots(2)%item = frame('framed', 3, 4, [1.0, 0.5])
  copies = slots
  do i = 1, 2
    s = copies(i)%item
    print *, s%name, s%area(), same_type_as(s, slots(1)%item), extends_type_of(s, slots(1)%item)
    select type (s)
    type is (rectangle)
      print *, 'exactly a rectangle'
    class is (rectangle)
      print *, 'some rectangle', s%w
    end select
  end do
  allocate (many(3), source=s)
  print *, many(3)%area(), storage_size(many) == storage_size(s)
  deallocate (s)
  allocate (s, mold=slots(1)%item)
  print *, s%area(), allocated(s%name)
  call move_alloc(slots(2)%item, s)
  print *, s%area(), allocated(slots(2)%item)
end program
