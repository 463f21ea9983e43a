program inquiries
  implicit none
  integer :: unit
  open (newunit=unit, status='scratch', decimal='comma', delim='quote', pad='no', round='up', sign='plus', blank='zero')
  call describe(unit)
  open (11, file='direct', access='direct', recl=8)
  call describe(11)
  open (12, file='stream', access='stream', form='formatted', encoding='utf-8')
  call describe(12)
  open (13, file='records', form='unformatted', action='write', position='rewind')
  write (13) 1
  call describe(13)
  call describe(44)
  call describe_file('records')
  close (13)
  call describe_file('records')
  call describe_file('absent')
contains
  subroutine describe(unit)
    integer, intent(in) :: unit
    character(12) :: c(21)
    logical :: l(3)
    integer :: n(4), i
    c = '?'
    inquire (unit, access=c(1), action=c(2), asynchronous=c(3), blank=c(4), decimal=c(5), delim=c(6), direct=c(7), &
             encoding=c(8), form=c(9), formatted=c(10), name=c(11), pad=c(12), position=c(13), read=c(14), &
             readwrite=c(15), round=c(16), sequential=c(17), sign=c(18), stream=c(19), unformatted=c(20), &
             write=c(21), exist=l(1), named=l(2), opened=l(3), number=n(1), pos=n(2), recl=n(3), size=n(4))
    print '(21(a,1x),3l2,4(1x,i0))', (trim(c(i)), i=1, 21), l, n
  end subroutine
  subroutine describe_file(name)
    character(*), intent(in) :: name
    logical :: exists, opened
    integer :: number
    integer(8) :: bytes
    inquire (file=name, exist=exists, opened=opened, number=number, size=bytes)
    print *, exists, opened, number, bytes
  end subroutine
end program
