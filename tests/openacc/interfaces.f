C The header in fixed form, and routines with no interface at all.
      PROGRAM INTERF
      INCLUDE 'openacc_lib.h'
      INTEGER A(4)
      DATA A /4*1/
      CALL OLD(A)
      IF (.NOT. ACC_IS_PRESENT(A(1:2))) ERROR STOP 1
      IF (ACC_IS_PRESENT(A(3))) ERROR STOP 2
      IF (ACC_GET_DEFAULT_ASYNC() .NE. 5) ERROR STOP 3
      CALL ACC_DELETE(A, 8)
      END

      SUBROUTINE OLD(A)
      INTEGER A(*)
      CALL ACC_COPYIN(A, 8)
      CALL ACC_SET_DEFAULT_ASYNC(5)
      END
