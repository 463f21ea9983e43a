program string_search
  implicit none
  character(20) :: text = 'the cat sat on it'
  character(5) :: words(3) = ['apple', 'pear ', 'fig  ']
  print *, index(text, 'at'), index(text, 'at', back=.true.), index(text, 'dog'), index(text, ''), index(text, '', .true.)
  print *, scan(text, 'aeiou'), scan(text, 'aeiou', .true.), scan(text, 'xyz'), scan(text, '')
  print *, verify(text, 'the '), verify(text, ' ', .true.), verify(text(1:3), 'het'), verify(text, '')
  print *, index(words, 'p'), scan(words, 'ae', [.true., .false., .true.]), verify(words, 'ap', kind=8)
  print *, len_trim(text), len_trim(words), len_trim(text(18:))
  call optional_direction(.true.)
  call optional_direction()
contains
  subroutine optional_direction(back)
    logical, optional :: back
    print *, index(text, 't', back), scan(text, 'c ', back), verify(text, 't ', back)
  end subroutine
end program
