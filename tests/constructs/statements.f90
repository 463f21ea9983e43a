!! block
block
  integer :: u, w(2)
  u = 3; w = [u, 2]
  a(1:2,g) = w
end block

!! block_shadow_type
block
  real :: n
  n = 1.5
  a(1,g) = 2 * n
end block
a(2,g) = n

!! block_shadow_attribute
block
  use iso_fortran_env, only: b => int64
  integer :: n
  dimension n(2)
  n = [b, kind(1_b)]
  a(1:2,g) = n
end block
a(3,g) = n + b(1)

!! block_shadow_array
block
  integer :: b(3)
  b = 5
  a(1,g) = sum(b)
end block
a(2,g) = b(1)

!! block_automatic
block
  integer :: w(n)
  integer, allocatable :: h(:)
  w = 2; h = w
  a(1,g) = sum(h)
end block

!! associate_shadow
associate (n => b(2))
  a(1,g) = n
end associate
a(2,g) = n

!! associate_shadow_self
associate (b => b(3:5))
  a(1,g) = b(1)
end associate

!! where
where (m)
  a(:,g) = b
elsewhere (b > 40)
  a(:,g) = -1
elsewhere
  a(:,g) = -2
end where

!! forall
forall (i = 1:8, m(i)) a(i,g) = b(i)

!! forall_keeps_outer
i = 77
forall (i = 1:4) a(i,g) = i
a(5,g) = i

!! forall_typed
forall (integer(8) :: q = 1:4) a(q,g) = kind(q)

!! forall_construct
forall (i = 1:2, j = 0:1)
  a(i + 2 * j,g) = b(i) + j
  a(4 + i + 2 * j,g) = a(i,g)
end forall

!! implied_do
i = 77
a(1:4,g) = [(b(i) + i, i = 1, n)]
a(5,g) = i

!! do_labeled
do 10 i = 1, 2
do 10 j = 0, 1
10 a(i + 2 * j,g) = i + j
a(5,g) = i; a(6,g) = j

!! do_nested_final
do i = 1, 2
  do j = 1, n
    a(i,g) = a(i,g) + j
  end do
end do
a(7,g) = j; a(8,g) = i

!! do_nested_final_3
do i = 1, 2
  do j = 1, n
    do k = 1, j
      a(i,g) = a(i,g) + k
    end do
  end do
  a(2 + i,g) = k
end do
a(6,g) = k

!! do_zero_trip
do i = 5, n
  a(i,g) = 1
end do
do j = 8, 1, -3
  a(j,g) = 2
end do
a(1,g) = i; a(3,g) = j

!! do_bound_changes
k = 3
do i = 1, k
  k = 6
  a(i,g) = 1
end do
a(8,g) = i

!! do_bound_is_index
i = 3
do i = 1, i
  a(i,g) = 1
end do
a(8,g) = i

!! do_kinds
do i1 = 1, n
  a(i1,g) = 1
end do
do i8 = n, 1, -1
  a(i8,g) = a(i8,g) + 1
end do
do i = 1_8, int(n, 2), 2_1
  a(i,g) = a(i,g) + 1
end do
a(6,g) = i1; a(7,g) = i8; a(8,g) = i

!! do_kinds_wide
do i8 = 2147483640, 2147483647, n
  a(1,g) = a(1,g) + 1
end do
a(2,g) = i8 - 2147483640
do i1 = -100, 100, 20
  a(3,g) = a(3,g) + 1
end do
a(4,g) = i1

!! do_call_index
do i = 1, n
  call increment(a(i,g), i)
end do

!! concurrent
i = 77
do concurrent (i = 1:4)
  a(i,g) = a(i,g) + i
end do
a(5,g) = i

!! concurrent_mask
do concurrent (i = 1:2, j = 0:3, m(i + 2 * j) .and. twice(i) > j)
  a(i + 2 * j,g) = a(i + 2 * j,g) + i
end do

!! concurrent_typed
do concurrent (integer(8) :: q = 7:1:-2)
  a(q,g) = a(q,g) + kind(q)
end do

!! concurrent_typed_shadow
i = 3
do concurrent (integer(8) :: i = 1:4)
  a(i,g) = a(i,g) + kind(i)
end do
a(8,g) = i

!! concurrent_reduce
k = 5
do concurrent (i = 1:8, m(i)) reduce(+:k)
  k = k + b(i)
end do
a(1,g) = k

!! concurrent_select
do concurrent (i = 1:8, m(i))
  select case (i)
  case (1:3)
    a(i,g) = a(i,g) + 1
  case default
    a(i,g) = a(i,g) + 2
  end select
end do

!! concurrent_select_plain
i = 77
do concurrent (i = 1:3, j = 0:1)
  select case (i)
  case (1)
    cycle
  end select
  a(i + 3 * j,g) = a(i + 3 * j,g) + 2
end do
a(8,g) = i

!! concurrent_nested
do concurrent (j = 0:1)
  do concurrent (i = 1:4, i > j)
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! optional
if (present(absent)) a(1,g) = absent
if (present(given)) a(2,g) = given
if (present(absent_array)) a(3,g) = absent_array(1)
a(4,g) = get_or_default(absent) + get_or_default(given)

!! pointer
a(1:3,g) = p(2:4) + lbound(p, 1)
if (associated(p)) a(4,g) = size(p)

!! pointer_local
block
  integer, pointer :: q(:)
  q(0:) => p
  a(1,g) = q(0)
end block

!! allocatable
a(1:2,g) = h(0:1)
a(3,g) = lbound(h, 1)

!! assumed_shape
a(1:4,g) = s

!! value
a(1,g) = by_value

!! equivalence
a(1,g) = e2 + e1(1)

!! statement_function
a(1,g) = scale_by_n(3) + scale_by_n(b(1))

!! statement_function_index
do i = 1, 4
  a(i,g) = add_i(10)
end do

!! derived
do k = 1, 3
  a(k,g) = d(k)%v(2)
end do
a(4:6,g) = d%v(1)

!! character
a(1,g) = index(c // 'z', 'z') + ichar(c(2:2))

!! complex
a(1,g) = z%im + real(z * z)

!! intrinsics
a(1,g) = sum(b, mask=m) + maxloc(b, 1) + count(m) + dot_product(b, b)
a(2:5,g) = cshift(b(1:4), 1) + merge(1, 2, m(1:4))

!! overlap
a(:,g) = b
a(2:8,g) = a(1:7,g)

!! vector_subscript
a(b(1:3) / 10,g) = b([3, 1, 2])

!! array_function
a(1:3,g) = make_array(n) + twice(b(1:3))

!! copy_in_out
call fill(a(1:8:2,g), 4)

!! parameter
do i = 1, 3
  a(i,g) = table(i)
end do

!! cray
a(1:4,g) = view(1:4)
