program bits
  implicit none
  integer :: i = 90, n = 3
  integer(8) :: wide = -2
  integer(1) :: byte = 100
  print *, iand(i, 15), ior(i, 5), ieor(i, -1), not(i), btest(i, n), ibset(i, 0), ibclr(i, 1), ibits(i, n, 4)
  print *, ishft(i, n), ishft(wide, -n), shifta(wide, n), ishftc(byte, n), ishftc(i, -n, 8), dshiftl(i, i, 30)
  print *, popcnt(wide), poppar(i), leadz(i), trailz(i), maskl(n), maskr(n), merge_bits(i, 0, 15), bge(wide, 1_8)
  call mvbits(i, 1, 4, n, 8)
  print *, n
end program
