! as written: error[freed-while-mapped]
call local()
contains
  subroutine local()
    use openacc
    integer, allocatable :: a(:)
    !$acc declare create(a)
    allocate (a(2))
    print '(l1)', acc_is_present(a)
  end subroutine
end
