!! member_pointer_changes
block
  type(base), pointer :: q
  type(base), target :: u(2)
  u = d(1:2)
  q => u(1)
  !$acc data copyin(u)
  !$acc serial present(q%v, q)
  q => u(2)
  a(1,g) = q%v(1)
  !$acc end serial
  !$acc end data
end block

!! gangs_concurrent
!$acc parallel num_gangs(3)
do concurrent (i = 1:2, j = 0:3, m(i + 2 * j)) local(w2, k, c)
  w2 = i; k = j; c = 'ab'
  a(i + 2 * j,g) = a(i + 2 * j,g) + sum(w2) + k + len_trim(c)
end do
!$acc end parallel

!! concurrent_local_kinds
block
  integer :: automatic(n)
  !$acc data copy(a)
  !$acc parallel loop default(present)
  do concurrent (i = 1:4) local(automatic, d)
    automatic = i; d(1)%v = i
    a(i,g) = sum(automatic) + d(1)%v(1)
  end do
  !$acc end data
end block

!! concurrent_local_assumed
!$acc parallel loop num_gangs(2)
do concurrent (i = 1:4) local(s)
  s = i
  a(i,g) = sum(s)
end do
a(5,g) = s(1)

!! concurrent_reduce
k = 1; x = -5
!$acc parallel loop num_gangs(3) reduction(+:k)
do concurrent (i = 1:8, m(i)) reduce(+:k) reduce(max:x)
  k = k + i; x = max(x, -1.0 * i)
end do
a(1,g) = k; a(2,g) = x

!! concurrent_reduce_list
k = 1; j = 0
!$acc parallel loop num_gangs(3) reduction(+:k)
do concurrent (i = 1:8) reduce(+:j,k)
  k = k + i; j = j + 1
end do
a(1,g) = k; a(2,g) = j

!! concurrent_kernels_reduce
k = 1
!$acc kernels
do concurrent (i = 1:8, m(i)) reduce(+:k)
  k = k + i
end do
!$acc end kernels
a(1,g) = k

!! concurrent_private_index
!$acc parallel loop private(i, k) num_gangs(2)
do concurrent (i = 1:8)
  k = i
  a(i,g) = a(i,g) + k
end do

!! concurrent_labels
!$acc parallel num_gangs(2)
if (n > 0) goto 5
a(8,g) = 1
5 do 6 concurrent (i = 1:2, j = 0:1)
  if (i == j) goto 6
  a(i + 2 * j,g) = a(i + 2 * j,g) + 1
6 continue
!$acc end parallel

!! concurrent_shared_label
!$acc parallel num_gangs(2)
do 7 k = 1, 2
do 7 concurrent (i = 1:2, j = 0:1)
7 a(i + 2 * j,g) = a(i + 2 * j,g) + 1
!$acc end parallel

!! concurrent_inner_do
!$acc parallel num_gangs(2)
do concurrent (i = 1:4) local(k)
  do k = 1, i
    if (k == 3) exit
    a(i,g) = a(i,g) + k
  end do
end do
!$acc end parallel

!! concurrent_temporary
!$acc parallel num_gangs(2)
do concurrent (i = 1:4)
  k = 2 * i
  a(i,g) = a(i,g) + k
end do
!$acc end parallel

!! concurrent_default_none
!$acc parallel default(none) copy(a) firstprivate(g) num_gangs(2)
do concurrent (i = 1:4, i /= 2)
  a(i,g) = a(i,g) + i
end do
!$acc end parallel

!! concurrent_locality_default_none
!$acc parallel num_gangs(2)
do concurrent (i = 1:4, i /= 2) default(none) shared(a, g) local(k)
  k = 2 * i
  a(i,g) = a(i,g) + k
end do
!$acc end parallel
