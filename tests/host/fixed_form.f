C     COMMON, EQUIVALENCE, DATA, ENTRY AND THE OLD BRANCHES
      PROGRAM OLD
      IMPLICIT DOUBLE PRECISION (D)
      COMMON /STATE/ N, X(3)
      COMMON DSUM
      DIMENSION IPAIR(2)
      INTEGER*8 IBOTH
      EQUIVALENCE (IBOTH, IPAIR)
      DATA IPAIR /1, 0/
      SQUARE(Y) = Y*Y
      DSUM = 0
      DO 10 I = 1, N
         DSUM = DSUM +
     &      SQUARE(X(I))
   10 CONTINUE
      CALL BUMP
      CALL BUMPBY(10, *20)
      PRINT *, 'NOT REACHED'
   20 IF (N - 14) 30, 40, 30
   30 STOP 1
   40 GO TO (30, 50), IPAIR(1) + 1
   50 WRITE (6, 60) N, DSUM, IBOTH
   60 FORMAT (1H , 'N =', I3, 1PD12.4, I2)
      END
      SUBROUTINE BUMP
      COMMON /STATE/ N, X(3)
      N = N + 1
      RETURN
      ENTRY BUMPBY(K, *)
      N = N + K
      RETURN 1
      END
      BLOCK DATA
      COMMON /STATE/ N, X(3)
      DATA N, X /3, 2*1.5, 4./
      END
