!! private_common
!$acc parallel loop private(/shared/)
do i = 1, 4
  c1 = i; c2 = 2 * i
  a(i,g) = c1 + c2(2)
end do

!! firstprivate_common
!$acc parallel loop firstprivate(/shared/)
do i = 1, 4
  a(i,g) = c1 + c2(2)
end do

!! copy_common
!$acc serial copy(/shared/)
c1 = 5; c2(2) = 6
!$acc end serial
a(1,g) = c1; a(2:3,g) = c2

!! copy_equivalence
!$acc serial copy(e1)
e2 = 9
a(1,g) = e1(2)
!$acc end serial
a(2,g) = e2

!! copy_associate_name
associate (u => a(2:5,g))
  !$acc parallel loop copy(u)
  do i = 1, 4
    u(i) = i
  end do
end associate

!! copy_element
k = 2
!$acc serial copy(a(k,g), d(k)%v(1))
a(k,g) = d(k)%v(1)
!$acc end serial

!! member_varies
k = 1
!$acc data copyin(d)
!$acc parallel loop present(d(k)%v)
do k = 1, 3
  a(k,g) = d(k)%v(1)
end do
!$acc end data

!! member_varies_call
k = 1
!$acc data copyin(d)
!$acc serial present(d(k)%v)
call increment(k, 1)
a(1,g) = d(k)%v(1)
!$acc end serial
!$acc end data

!! member_varies_function
k = 1
!$acc data copyin(d)
!$acc serial present(d(twice(k) - k)%v(:))
do k = 1, 3
a(k,g) = d(twice(k) - k)%v(1)
end do
!$acc end serial
!$acc end data

!! reduction_element
!$acc parallel loop reduction(+:a(2,1)) num_gangs(2)
do i = 1, 4
  a(2,1) = a(2,1) + i
end do

!! reduction_array
w2 = 1
!$acc parallel loop reduction(*:w2) num_gangs(2)
do i = 1, 4
  w2(mod(i, 3)) = w2(mod(i, 3)) * i
end do
a(1:3,g) = w2

!! reduction_allocatable
!$acc parallel loop reduction(max:h) num_gangs(2)
do i = 1, 4
  h(0) = max(h(0), 3 * i)
end do
a(1:3,g) = h

!! reduction_assumed_shape
!$acc kernels loop reduction(+:s)
do i = 1, 4
  s(2) = s(2) + i
end do
a(1:4,g) = s

!! reduction_kinds
i1 = 100; i8 = -5000000000_8
!$acc serial loop reduction(min:i1) reduction(max:i8)
do i = 1, 4
  i1 = min(i1, int(50 + i, 1)); i8 = max(i8, -4000000000_8 - i)
end do
a(1,g) = i1; a(2,g) = i8 + 4000000000_8

!! reduction_common_equivalence
!$acc parallel loop reduction(+:c1, e2, given, by_value) num_gangs(2)
do i = 1, 4
  c1 = c1 + i; e2 = e2 + i; given = given + 1; by_value = by_value + 1
end do
a(1,g) = c1; a(2,g) = e1(2); a(3,g) = given; a(4,g) = by_value

!! firstprivate_arrays
!$acc parallel loop firstprivate(h, p, s, b(2:3), d) num_gangs(2)
do i = 1, 2
  a(i,g) = h(i) + p(i + 1) + s(i) + b(i + 1) + d(i)%v(1) + lbound(h, 1)
end do

!! optional_clauses
!$acc parallel loop firstprivate(absent, given) copyin(absent_array)
do i = 1, 2
  a(i,g) = given
  if (present(absent)) a(i,g) = absent
  if (present(absent_array)) a(i,g) = absent_array(1)
end do

!! optional_private
!$acc parallel loop private(absent, absent_array)
do i = 1, 2
  a(i,g) = 1
  if (present(absent)) a(i,g) = 2
  if (present(absent_array)) a(i,g) = 3
end do

!! private_statement_function
!$acc parallel loop private(n)
do i = 1, 4
  n = i
  a(i,g) = scale_by_n(2)
end do

!! private_associate_outside
associate (u => k)
  !$acc parallel loop private(u)
  do i = 1, 4
    u = i
    a(i,g) = u
  end do
end associate

!! conditions
!$acc parallel loop if(m(3)) self(m(1)) async(i1 * 0_1) wait(int(n, 8))
do i = 1, 4
  a(i,g) = i
end do
!$acc wait

!! launch_kinds
i8 = 2; i1 = 2
!$acc parallel loop gang(static:i8) worker vector num_gangs(i8) num_workers(i1) vector_length(i8) async(i8)
do i = 1, 8
  a(i,g) = a(i,g) + i
end do
!$acc wait(i1)

!! gang_dimensions
!$acc parallel loop gang(dim:2) num_gangs(2, 3)
do j = 0, 1
  !$acc loop gang(dim:1)
  do i = 1, 4
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! device_type_collapse
!$acc parallel loop num_gangs(2) device_type(nvidia) collapse(2) device_type(host) seq
do j = 0, 1
  do i = 1, 4
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
end do

!! collapse_tile_counts
!$acc parallel loop num_gangs(2) collapse(2) device_type(radeon) collapse(3)
do j = 0, 1
  do i = 1, 4
    do k = 1, 2
      a(i + 4 * j,g) = a(i + 4 * j,g) + k
    end do
  end do
end do

!! collapse_intervening
!$acc parallel loop num_gangs(2) collapse(2)
do j = 0, 1
  do i = 2, 3
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
  a(4 + 4 * j,g) = 9
end do

!! bound_function
!$acc parallel loop num_gangs(2)
do i = 1, sum(make_array(2)), twice(1)
  a(i,g) = a(i,g) + i
end do

!! gangs_select
!$acc parallel loop num_gangs(3)
do i = 8, 1, -2
  select case (i)
  case (4)
    cycle
  end select
  a(i,g) = a(i,g) + i
end do

!! host_data
!$acc data copy(b)
!$acc host_data use_device(b) if(.false.)
block
  integer :: n
  n = 2
  a(1,g) = b(n)
end block
!$acc end host_data
!$acc end data
a(2,g) = n

!! block_keywords
!$acc serial
block
  integer, parameter :: k = 8
  integer :: dim, mask(2), v, kind
  real(k) x
  dim = 1; mask = 2; v = 3; kind = 8
  x = 0.5_k
  a(1,g) = sum(mask, dim=dim, mask=mask > 1) + d(1)%v(1) + v + int(4 * x, kind=4) + kind
end block
!$acc end serial

!! implied_do_typed
!$acc serial
a(1:2,g) = [(kind(i), integer(8) :: i = 1, 2)]
!$acc end serial

!! atomic_if
!$acc parallel loop
do i = 1, 4
  !$acc atomic update if(n > 0)
  a(1,g) = a(1,g) + i
end do

!! update_sections
!$acc data create(a) copyin(h)
!$acc kernels
a = 0
a(2:3,2) = h(1:2)
!$acc end kernels
!$acc update self(a(2:3,2)) if(m(1))
!$acc end data

!! stop_return
!$acc parallel loop num_gangs(2)
do i = 1, 4
  if (i > 9) error stop
  a(i,g) = a(i,g) + i
end do

!! format_in_associate
!$acc data copyin(m)
associate (i0 => n)
  write (c, 70) i0
70 format (i0)
end associate
!$acc end data
a(1,g) = index(c, '4')

!! concurrent_in_forced_collapse
!$acc parallel loop collapse(force:2) num_gangs(2) private(k)
do j = 0, 1
  k = 4 * j
  do concurrent (i = 1:2, n = 0:1, i /= n)
    a(i + 2 * n + k,g) = a(i + 2 * n + k,g) + i
  end do
end do

!! forced_collapse_of_three_loops
!$acc parallel loop collapse(force:3) num_gangs(2)
do k = 0, 1
  a(4 * k + 1,g) = 5
  do j = 0, 1
    do i = 1, 2
      a(i + 2 * j + 4 * k,g) = a(i + 2 * j + 4 * k,g) + i
    end do
  end do
end do

!! collapse_named_constant
!$acc parallel loop collapse(size(table) - 1) num_gangs(2)
do j = 0, 1
  do i = 1, 3
    a(i + 4 * j,g) = a(i + 4 * j,g) + i
  end do
  a(4 + 4 * j,g) = 9
end do
