program random_numbers
  implicit none
  real :: x(3)
  real(8) :: d(2, 2), again(2, 2)
  integer, allocatable :: seed(:)
  integer :: n
  call random_number(x)
  call random_number(d)
  print *, x, d
  call random_seed(size=n)
  allocate (seed(n), source=12345)
  call random_seed(put=seed)
  call random_number(x(2))
  call random_seed(get=seed)
  call random_number(d)
  call random_seed(put=seed)
  call random_number(again)
  print *, n, x(2), seed, all(d == again)
  call random_init(repeatable=.true., image_distinct=.false.)
  call random_number(x(3:1:-2))
  print *, x
end program
