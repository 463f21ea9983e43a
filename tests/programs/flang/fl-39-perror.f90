! as written: out of bounds
character(:), allocatable :: text
text = 'variable'
call perror('literal')
call perror(text)
call perror(text(2:len(text) - 1) // '.')
print '(a)', text
end
