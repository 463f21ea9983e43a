program big_integers
  use iso_fortran_env, only: int8, int16, int64
  implicit none
  integer(int64), allocatable :: limbs(:)
  integer(int64) :: carry, hash
  integer(int8) :: bytes(8)
  integer :: n, i
  limbs = [1_int64]
  do n = 2, 40
    carry = 0
    do i = 1, size(limbs)
      carry = carry + limbs(i)*n
      limbs(i) = modulo(carry, 10_int64**9)
      carry = carry/10**9
    end do
    if (carry > 0) limbs = [limbs, carry]
  end do
  print '(i0,*(i9.9))', limbs(size(limbs):1:-1)
  hash = int(z'1234567812345678', int64)
  do i = 1, size(limbs)
    hash = ieor(ishftc(hash, 13), limbs(i))
    hash = ieor(hash, shiftr(hash, 7))
  end do
  bytes = transfer(hash, bytes)
  print '(z16.16,1x,b0,1x,o0)', hash, bytes(1), int(bytes(2), int16)
  print *, bytes, popcnt(hash), leadz(limbs), sign(3, -n), dim(n, 50), (-2)**(n - 36), 2**(-n), modulo(-n, 7)
end program
