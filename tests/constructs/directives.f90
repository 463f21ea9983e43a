!! loop_seq
!$acc loop seq
do i = 1, n
  a(i,g) = a(i,g) + i
end do

!! loop_kinds
!$acc loop
do i8 = 1, n
  a(i8,g) = a(i8,g) + i8
end do
!$acc loop
do i1 = 8, 5_8, -1
  a(i1,g) = a(i1,g) + i1
end do

!! loop_kinds_cycle
!$acc loop
do i8 = 1, n
  select case (i8)
  case (2)
    cycle
  end select
  a(i8,g) = a(i8,g) + i8
end do

!! loop_collapse_cycle
!$acc loop collapse(2)
do j = 0, 1
  do i = 1, n
    select case (i)
    case (2)
      cycle
    end select
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! loop_collapse_force
!$acc loop collapse(force:2) private(k)
do j = 0, 1
  k = 4 * j
  do i = 1, n
    a(i + k,g) = a(i + k,g) + i
  end do
end do

!! loop_collapse_force_after
!$acc loop collapse(force:2)
do j = 0, 1
  do i = 1, 3
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
  a(4 + 4 * j,g) = 9
end do

!! loop_collapse_labeled
!$acc loop collapse(2)
do 60 j = 0, 1
do 60 i = 1, n
  a(i + 4 * j,g) = a(i + 4 * j,g) + i
60 continue

!! loop_tile
!$acc loop tile(2, *)
do j = 0, 1
  do i = 1, n
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! loop_while_inside
!$acc loop private(k)
do i = 1, n
  k = 0
  do while (k < i)
    k = k + 1
    a(i,g) = a(i,g) + k
  end do
end do

!! loop_private_array
!$acc loop private(w2)
do i = 1, n
  w2 = i
  w2(0) = 1
  a(i,g) = a(i,g) + sum(w2) + lbound(w2, 1)
end do

!! loop_private_allocatable
!$acc loop private(h)
do i = 1, n
  h(:) = i
  a(i,g) = a(i,g) + sum(h) + lbound(h, 1)
end do

!! loop_private_derived
!$acc loop private(d)
do i = 1, n
  d(1)%v = i
  a(i,g) = a(i,g) + d(1)%v(2)
end do

!! loop_reduction
k = 1; j = -50; x = -9
!$acc loop reduction(+:k) reduction(max:j, x)
do i = 1, n
  k = k + i; j = max(j, -b(i)); x = max(x, -2.0 * i)
end do
a(1,g) = k; a(2,g) = j; a(3,g) = x

!! loop_reduction_bits
k = 15; j = 0; i8 = 1
!$acc loop reduction(iand:k) reduction(ieor:j) reduction(*:i8)
do i = 1, n
  k = iand(k, i + 8); j = ieor(j, i); i8 = i8 * i
end do
a(1,g) = k; a(2,g) = j; a(3,g) = i8

!! loop_cache
!$acc loop
do i = 2, n
  !$acc cache(b(i-1:i+1))
  a(i,g) = a(i,g) + b(i - 1) + b(i + 1)
end do
a(8,g) = b(8)

!! loop_concurrent_mask
!$acc loop
do concurrent (i = 1:2, j = 0:3, m(i + 2 * j))
  a(i + 2 * j,g) = a(i + 2 * j,g) + i
end do

!! loop_concurrent_select
!$acc loop
do concurrent (i = 1:2, j = 0:3)
  select case (i + j)
  case (2)
    cycle
  end select
  a(i + 2 * j,g) = a(i + 2 * j,g) + i
end do

!! loop_concurrent_collapse
!$acc loop collapse(2)
do j = 0, 1
  do concurrent (i = 1:4, m(i))
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! loop_block_shadow
!$acc loop
do i = 1, 4
  block
    integer :: n
    n = 2 * i
    a(i,g) = a(i,g) + n
  end block
end do
a(8,g) = n

!! loop_forall_shadow
!$acc loop
do j = 0, 1
  forall (i = 1:4) a(i + 4 * j,g) = i
end do

!! atomic_update
!$acc loop
do i = 1, n
  !$acc atomic update
  a(1,g) = a(1,g) + b(i)
  !$acc atomic
  a(2,g) = max(a(2,g), i, 2)
  !$acc atomic
  a(3,g) = a(3,g) + 1.5
  !$acc atomic
  a(4,g) = ior(i, a(4,g))
end do

!! atomic_order
!$acc atomic
a(1,g) = n - a(1,g)
!$acc atomic
a(2,g) = a(2,g) - twice(n) * 2
!$acc atomic write
a(3,g) = 2.5 * n
!$acc atomic read
x = b(2)
a(4,g) = x

!! atomic_capture
!$acc atomic capture
k = a(1,g)
a(1,g) = a(1,g) + n
!$acc end atomic
!$acc atomic capture
a(1,g) = a(1,g) * 2
x = a(1,g)
!$acc end atomic
!$acc atomic capture
i8 = a(1,g)
a(1,g) = n
!$acc end atomic
a(2,g) = k; a(3,g) = x; a(4,g) = i8
