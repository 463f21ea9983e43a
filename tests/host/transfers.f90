program transfers
  implicit none
  type pair
    integer :: a, b
  end type
  integer(1) :: bytes(6) = int([1, 0, 0, 0, 2, 0], 1)
  character(8) :: word = 'abcdefgh'
  real :: x = 1
  integer :: n = 3
  type(pair) :: p = pair(5, 6)
  print *, transfer(x, 0), transfer(bytes, 0), transfer(bytes, [0_2]), transfer(word, 'xy', n)
  print *, transfer(p, [0]), transfer([7, 8, 9], p), transfer(bytes(5:1:-4), 0_2)
  print *, size(transfer(bytes, [0])), transfer(transfer(word, [0]), word), storage_size(p)
end program
