! Aliases, absent arguments, empty and backward loops, and variables that outlive a loop: what optimizing could break.
module m
  implicit none
  integer :: g = 0
  type node
    real, pointer :: v(:)
  end type
contains
  subroutine two(a, b, o)
    integer :: a, b
    integer, optional :: o(:)
    a = a + 1; b = b*2 - a
    if (present(o)) a = a + o(1)
  end subroutine
  recursive integer function f(n) result(r)
    integer, value :: n
    integer :: w(2)
    w = n
    r = 1
    if (n > 0) r = f(n - 1) + w(2)
    n = 0
  end function
  real function auto(n)
    integer :: n, k
    real :: w(n)
    integer, save :: calls = 0
    calls = calls + 1
    w = [(k + calls, k = 1, n)]
    w = w(n:1:-1)
    auto = sum(w(::2))
  end function
  subroutine opt(n, p, q)
    integer :: n, i
    real, pointer, optional :: p(:)
    real, allocatable, optional :: q(:)
    real :: s
    s = 0
    do i = 1, n
      if (.not. present(p)) cycle
      s = s + p(i)
    end do
    do i = 1, n
      if (present(q)) then
        if (allocated(q)) s = s + q(i)
      end if
    end do
    do i = 1, n
      s = s + merge(1, 2, present(p))
      if (.not. present(p)) exit
      s = s + size(p)
    end do
    print *, s
  end subroutine
end module
program p
  use m
  implicit none
  integer :: i, j, k, a(400), b(400), s
  integer(1) :: i1, c1(200)
  integer(2) :: i2
  integer(8) :: i8, h
  real, target :: x(400), y(400), mat(20,20)
  real, pointer :: q(:)
  real :: t, u, e(200)
  integer :: ie(200)
  equivalence (e, ie)
  type(node) :: n1, n2, n3
  complex :: z(200)
  logical :: l
  a = [(mod(i*7, 13), i = 1, 400)]; b = 1; x = a/3.0; y = 2
  do i = 400, 2, -1
    a(i) = a(i-1) + 1
  end do
  print *, i, sum(a)
  do i = 5, 4
    a(i+1000) = 1
  end do
  print *, i
  do i = 399, 1, -7
    do j = i, 200, -3
      b(j) = b(j) + i
    end do
  end do
  print *, i, j, sum(b)
  s = 0
  do i1 = -100, 120, 3
    s = s + i1*i1
  end do
  do i2 = 30000, -30000, -97
    s = ieor(s, int(i2)) + i2/7 + modulo(int(i2), 5)
  end do
  print *, s, i1, i2
  h = 1
  do i = huge(1) - 300, huge(1) - 1
    h = h + i/3 + int(i, 8)*2
  end do
  do i8 = 2_8**40, 2_8**40 + 300
    h = ieor(h*31, i8)
  end do
  print *, h, i, i8
  do i = 1, 200
    c1(i) = int(mod(i, 100), 1) - 50_1
    call two(a(i), a(i+1))
    call two(b(i), g, a(i:))
    g = mod(g, 100); a(i+1) = mod(a(i+1), 1000)
    b(i) = b(i) + f(mod(i, 4))
    y(i) = auto(mod(i, 5))
  end do
  print *, sum(a), sum(b), g, sum(y), sum(int(c1))
  q => x(2:)
  do i = 1, 399
    q(i) = x(i)*0.5 + 1
  end do
  n1%v => x; n2%v => y
  do i = 1, 399
    n1%v(i) = n2%v(i+1) + 1
    n3 = n1; n1 = n2; n2 = n3
  end do
  print *, sum(x), sum(y)
  do i = 1, 200
    e(i) = i
    ie(i) = ie(i) + 1
    t = e(i)
  end do
  print *, t, sum(e)
  mat = reshape(x, [20, 20])
  do k = 1, 3
  do i = 1, 20
    mat(i,:) = mat(:,i)
    mat(:,i) = mat(3,i)
    mat(2:,i) = mat(:19,i) + sum(mat(:,i))/7 + dot_product(mat(i,:), mat(:,2))/1000
    mat(i:0,i) = sum(mat(5:1,i))
    mat(:,i) = mod(mat(20:1:-1,i), 17.0)
  end do
  end do
  print *, sum(mat)
  u = -1; k = 0; l = .false.
  do i = 1, 400
    if (x(i) > u) then
      u = x(i); k = i
    end if
    l = l .neqv. x(i) > 3
    t = u - t
  end do
  print *, u, k, l, t
  z = (1, 2)
  do i = 1, 200
    z(i) = z(i)*z(201-i)/abs(z(i))
  end do
  print *, sum(z)
  k = 0
  do i = 1, 400
    if (a(i) > 5) then
      k = k + 1; b(k) = b(k+1) + i
    end if
    j = 0
    do while (j*j < i)
      j = j + 1
      if (j == 11) exit
    end do
    select case (j)
    case (:3); s = s - j
    case (5:7); s = 2*mod(s, 1000)
    case default; a(j) = a(j) + 1
    end select
  end do
  print *, k, j, s, sum(a), sum(b)
  call opt(100)
  call opt(100, q)
  x(5) = huge(x); x(6) = huge(x)
  do i = 1, 100
    y(i) = sum(x(i:i+7))
  end do
  print *, y(1:8)
end
