program string_edit
  implicit none
  character(8) :: padded = '  mid'
  character(4) :: words(2) = [' a  ', '  bc']
  character(:), allocatable :: text, list(:)
  integer :: i, n = 3
  print '(*("[",a,"]",:))', adjustl(padded), adjustr(padded), trim(padded), adjustl(words), adjustr(words)
  text = repeat('ab', n)//trim(padded)//repeat('-', n - 3)
  print *, text, len(text)
  text = text(3:)//text(:2)
  text(2:4) = text(1:3)
  print *, text
  do i = 1, len(text)
    if (text(i:i) >= 'a' .and. text(i:i) <= 'z') text(i:i) = achar(iachar(text(i:i)) - 32)
  end do
  print *, text
  list = [character(6) :: 'one', 'three', text]
  list = [list, 'added ']
  print *, len(list), size(list), list
  words = list(2:3)
  print *, words
end program
