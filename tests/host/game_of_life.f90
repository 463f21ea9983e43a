program game_of_life
  implicit none
  logical(1) :: board(6, 8)
  integer(1) :: neighbours(6, 8)
  character :: picture(6, 8)
  integer :: generation, i, j
  board = .false.
  board(1, 2) = .true.
  board(2, 3) = .true.
  board(3, 1:3) = .true.
  do generation = 1, 9
    neighbours = 0
    do i = -1, 1
      do j = -1, 1
        if (any([i, j] /= 0)) neighbours = neighbours + merge(1_1, 0_1, cshift(cshift(board, i, 1), j, dim=2))
      end do
    end do
    where (neighbours == 3)
      board = .true.
    elsewhere(neighbours /= 2)
      board = .false.
    end where
  end do
  picture = merge('#', '.', board)
  print '(8a)', transpose(picture)
  print *, count(board, 1), findloc(board, .true.), any(board, 2), transfer(picture(4, :), repeat(' ', 8))
end program
