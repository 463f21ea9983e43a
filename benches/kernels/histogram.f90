! Charge deposited on a grid: each particle adds to the two nodes beside it, and is counted in a bin.
program histogram
  implicit none
  integer, parameter :: particles = 100000, nodes = 512
  real(8), allocatable :: x(:), v(:)
  real(8) :: charge(0:nodes), share
  integer :: bins(16), p, node, bin, step
  allocate(x(particles), v(particles))
  do p = 1, particles
    x(p) = mod(p * 0.618034d0, 1d0) * nodes
    v(p) = mod(p, 16) * 0.125d0
  end do
  charge = 0; bins = 0
  !$acc data copyin(x, v) copy(charge)
  do step = 1, 100
    !$acc parallel loop private(node, bin, share) reduction(+:bins)
    do p = 1, particles
      x(p) = x(p) + v(p)
      if (x(p) >= nodes) x(p) = x(p) - nodes
      node = int(x(p))
      share = x(p) - node
      !$acc atomic update
      charge(node) = charge(node) + (1 - share)
      !$acc atomic update
      charge(node + 1) = charge(node + 1) + share
      bin = node / 32 + 1
      bins(bin) = bins(bin) + 1
    end do
  end do
  !$acc end data
  print '(F0.2, 1X, I0)', charge(100), bins(3)
end program
