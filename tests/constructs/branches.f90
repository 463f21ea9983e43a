!! block_exit
inner: block
  a(1,g) = 1
  if (n > 2) exit inner
  a(2,g) = 2
end block inner
a(3,g) = 3

!! select_case
do i = 1, 8
  select case (b(i))
  case (:20)
    a(i,g) = 1
  case (30, 50)
    a(i,g) = 2
  case default
    a(i,g) = 3
  end select
end do
a(1,g) = i

!! select_case_top
select case (n)
case (4)
  a(1,g) = 1
case default
  a(1,g) = 2
end select

!! select_character
select case (c(1:2))
case ('ab')
  a(1,g) = len_trim(c)
case default
  a(1,g) = 2
end select

!! select_type
select type (o)
type is (derived)
  a(1,g) = 1
class default
  a(1,g) = 2
end select

!! select_type_member
select type (o)
type is (derived)
  a(1,g) = o%extra
end select

!! select_type_named
select type (y => o)
type is (derived)
  a(1,g) = y%extra
end select

!! select_rank
select rank (r)
rank (1)
  a(1,g) = r(2)
rank default
  a(1,g) = -1
end select

!! do_while
i = 0
do while (i < n)
  i = i + 1
  a(i,g) = i
end do

!! do_exit
do i = 1, 8
  if (b(i) > 30) exit
  a(i,g) = i
end do
a(8,g) = i

!! do_cycle_outer
outer: do i = 1, 4
  do j = 1, 4
    if (j > i) cycle outer
    a(i,g) = a(i,g) + j
  end do
end do outer
a(7,g) = j; a(8,g) = i

!! do_kinds_exit
do i8 = 1, n
  if (i8 == 3) exit
end do
a(1,g) = i8

!! do_real
do x = 0.5, 2.0, 0.5
  a(1,g) = a(1,g) + 2 * x
end do

!! do_goto
do i = 1, 8
  if (b(i) == 30) goto 20
  a(i,g) = 1
end do
20 a(8,g) = i

!! goto_computed
goto (31, 32, 33), n - 2
31 a(1,g) = 1
32 a(2,g) = 2
33 a(3,g) = 3

!! arithmetic_if
if (n - 4) 51, 52, 53
51 a(1,g) = 1
52 a(2,g) = 2
53 a(3,g) = 3

!! concurrent_local
k = 5; j = 6
do concurrent (i = 1:4) local(k) local_init(j) shared(a)
  k = i; j = j + k
  a(i,g) = a(i,g) + j
end do
a(7,g) = k; a(8,g) = j

!! concurrent_local_array
do concurrent (i = 1:4) local_init(b)
  b(1) = i
  a(i,g) = a(i,g) + sum(b)
end do
a(8,g) = b(1)
