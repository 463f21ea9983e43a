! LEN_TRIM reads only the end of its argument, and concatenation and padding only copy.
program string_loops
  implicit none
  character(6) :: text, words(2)
  character(:), allocatable :: joined
  integer :: i, lengths(2)
  text(4:) = 'a'
  joined = 'xy' // text(4:3) // text
  print '(i0, 1x, a, "|")', len_trim(text), joined(6:)
  words = ['ab', '  ']
  !$acc parallel loop copy(words) copyout(lengths)
  do i = 1, 2
    lengths(i) = len_trim(words(i))
    words(i) = words(i)(1:lengths(i)) // 'cd'
  end do
  print '(2(i0, 1x), 2(a, "|"))', lengths, words
  text(4:4) = ' '
  i = len_trim(text) ! expect: uninitialized
end
