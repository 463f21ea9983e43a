! Workspaces, outputs, unused triangles and the fill-in of band matrices are undefined before each call.
! flags: -llapack -lblas
implicit none
integer, parameter :: n = 4
real(8), allocatable :: a(:,:), b(:,:), u(:,:), vt(:,:), w(:), wi(:), work(:)
complex(8), allocatable :: z(:,:), zwork(:)
integer, allocatable :: pivots(:), iwork(:)
real(8), external :: dlange, dlamch
integer :: info, i, j

call reset_operands('A'); call dgesv(n, 2, a, n + 1, pivots, b, n + 1, info); call show([a(:n,:), b(:n,:)])
call dgetrs('T', n, 2, a, n + 1, pivots, b, n + 1, info); call show([b(:n,:)])
call dgetri(n, a, n + 1, pivots, work, -1, info); call dgetri(n, a, n + 1, pivots, work, 64, info); call show([a(:n,:)])
call reset_operands('U'); call dposv('U', n, 2, a, n + 1, b, n + 1, info); call show([a(1,:), b(:n,:)])
call dpotri('U', n, a, n + 1, info); call show(a(:n,n))
call reset_operands('L'); call dsysv('L', n, 2, a, n + 1, pivots, b, n + 1, work, 64, info); call show([b(:n,:)])
call reset_operands('L'); call dtrtrs('L', 'T', 'N', n, 2, a, n + 1, b, n + 1, info); call show([b(:n,:)])
call reset_operands('L'); call dsyevd('V', 'L', n, a, n + 1, w, work, 200, iwork, 50, info); call show([w(:n), abs(a(:n,:))])
call reset_operands('A'); call dgeev('N', 'V', n, a, n + 1, w, wi, u, 1, vt, n, work, 200, info); call show([w(:n), wi, abs(vt)])
call reset_operands('A'); call dgesvd('S', 'A', n, 3, a, n + 1, w, u, n, vt, n, work, 200, info)
call show([w(:3), abs(u(:,:3)), abs(vt(:3,:3))])
call reset_operands('A'); call dgels('T', n, 3, 2, a, n + 1, b, n + 1, work, 200, info); call show([b(:n,:)])
call reset_operands('A'); call dgeqrf(n, 3, a, n + 1, w, work, 200, info)
call dorgqr(n, n, 3, a, n + 1, w, work, 200, info); call show([a(:n,:)])
call reset_operands('A'); call dlacpy('L', n, 3, a, n + 1, u, n); call dlaset('U', 2, n, 5d0, 7d0, vt, n)
call show([u(n,:3), vt(1,:), vt(2,2:), dlange('I', n, n, a, n + 1, work), 1/dlamch('Base')])
call reset_operands('A'); call dgtsv(n, 2, a(1,1), a(1,2), a(1,3), b, n + 1, info); call show([b(:n,:)])

call reset_operands('A')
do j = 1, n
  do i = max(1, j - 1), min(n, j + 1)
    u(3 + i - j, j) = a(i,j)
  end do
end do
call dgbmv('T', n, n, 1, 1, 1d0, u(2,1), n, b, 1, 0d0, w, 1); call dsbmv('U', n, 1, 1d0, u(2,1), n, b, 1, 1d0, w, 1)
call dtbsv('L', 'N', 'U', n, 1, u(3,1), n, w, 1); call show(w(:n))
call dgbsv(n, 1, 1, 2, u, n, pivots, b, n + 1, info); call dgbtrs('N', n, 1, 1, 2, u, n, pivots, b, n + 1, info)
call show([b(:n,:)])

call reset_operands('U'); call dsymm('L', 'U', n, 2, 1d0, a, n + 1, b, n + 1, 0d0, u, n)
allocate(z(n,n), zwork(64))
do j = 1, n
  z(:j,j) = [(cmplx(a(i,j), j - i, 8), i = 1, j)]
end do
call zheev('N', 'U', n, z, n, w, zwork, 64, work, info); call show([w(:n), u(:,:2)])
contains
  subroutine reset_operands(part)
    character, intent(in) :: part
    if (allocated(a)) deallocate(a, b, u, vt, w, wi, work, pivots, iwork)
    allocate(a(n + 1, n), b(n + 1, 2), u(n,n), vt(n,n), w(9), wi(n), work(200), pivots(n), iwork(50))
    do j = 1, n
      do i = merge(j, 1, part == 'L'), merge(j, n, part == 'U')
        a(i,j) = mod(3*i + j*j, 5) + merge(11, 0, i == j)
      end do
    end do
    b(:n,:) = reshape([(i*i - 9, i = 1, 2*n)], [n, 2])
  end subroutine

  subroutine show(values)
    real(8), intent(in) :: values(:)
    print '(*(i0,1x))', info, nint(1000*values)
  end subroutine
end
