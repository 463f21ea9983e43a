program fourier
  implicit none
  complex :: signal(16)
  integer :: i
  signal = [(cmplx(cos(0.7*i), mod(i, 3)), i=1, 16)]
  signal = fft(signal)
  print '(2(" (",f9.4,",",sp,f9.4,ss,")"))', signal
  print '(f10.3)', maxval(abs(signal)), sum(real(signal*conjg(signal)))/16
  signal%im = 0
  print '(4f9.3)', signal(:4)%re, aimag(signal(2)), signal(3)**2
contains
  recursive function fft(x) result(y)
    complex, intent(in) :: x(:)
    complex :: y(size(x)), even(size(x)/2), odd(size(x)/2)
    integer :: k
    if (size(x) == 1) then
      y = x
      return
    end if
    even = fft(x(1::2))
    odd = fft(x(2::2))*exp([(cmplx(0, -2*acos(-1.0)*k/size(x)), k=0, size(x)/2 - 1)])
    y = [even + odd, even - odd]
  end function
end program
