! Every operator on every type combines with the original value (EXE-6).
program operators
  implicit none
  integer :: i
  integer(1) :: small = -100, bits1 = -1
  integer(2) :: short = 1000
  integer(8) :: long = 3, mask = 0, flips = 5
  real :: top = -50, low = 50, total = 0.5
  real(8) :: deep = -1d300, factor = 2
  complex :: z = (1, 1)
  complex(8) :: w = (0, 1)
  logical :: every = .true., some = .false., same = .true., odd = .false.
  logical(1) :: every1 = .true.
  logical(8) :: some8 = .false.

  !$acc parallel loop num_gangs(3) reduction(max:small, top, deep) reduction(min:short, low) reduction(*:long, factor, w) &
  !$acc reduction(iand:bits1) reduction(ior:mask) reduction(ieor:flips) reduction(+:total, z) &
  !$acc reduction(.and.:every, every1) reduction(.or.:some, some8) reduction(.eqv.:same) reduction(.neqv.:odd)
  do i = 1, 7
    small = max(small, int(-i - 3, 1))
    top = max(top, -2.0 * i)
    deep = max(deep, -1d2 * i)
    short = min(short, int(300 + i, 2))
    low = min(low, 3.0 + i)
    long = long * (100 + i)
    factor = factor * 0.5d0
    w = w * (0, 1)
    bits1 = iand(bits1, not(ishft(1_1, mod(i, 3))))
    mask = ior(mask, ishft(1_8, 32 + i))
    flips = ieor(flips, int(i * i, 8))
    total = total + i
    z = z + cmplx(i, -i)
    every = every .and. i < 8
    every1 = every1 .and. i < 7
    some = some .or. i > 7
    some8 = some8 .or. i == 4
    same = same .eqv. i > 3
    odd = odd .neqv. i > 2
  end do
  print '(*(i0, :, 1x))', small, short, long, bits1, mask, flips
  print '(*(f10.4))', top, deep, low, factor, total, z, real(w), abs(aimag(w))
  print '(*(l2))', every, every1, some, some8, same, odd
end program
