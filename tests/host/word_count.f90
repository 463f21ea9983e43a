program word_count
  implicit none
  type entry
    character(:), allocatable :: word
    integer :: count = 1
  end type
  type(entry), allocatable :: table(:)
  character(:), allocatable :: text, word
  integer :: cut, i
  text = 'The cat and the Hat, and THE bat; a cat.'
  allocate (table(0))
  words: do while (verify(text, ' ,;.') > 0)
    text = text(verify(text, ' ,;.'):)
    cut = scan(text, ' ,;.')
    word = lower(text(:cut - 1))
    text = text(cut:)
    do i = 1, size(table)
      if (table(i)%word /= word) cycle
      table(i)%count = table(i)%count + 1
      cycle words
    end do
    table = [table, entry(word)]
  end do words
  write (*, '(*(a,"=",i0,:,", "))') (table(i)%word, table(i)%count, i=1, size(table))
  print *, table(maxloc(table%count, 1))%word, pack(table%count, table%count > 1)
contains
  elemental function lower(s)
    character(*), intent(in) :: s
    character(len(s)) :: lower
    integer :: k
    do k = 1, len(s)
      select case (s(k:k))
      case ('A':'Z')
        lower(k:k) = achar(iachar(s(k:k)) + 32)
      case default
        lower(k:k) = s(k:k)
      end select
    end do
  end function
end program
