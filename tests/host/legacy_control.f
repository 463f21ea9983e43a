      PROGRAM LEGACY
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION W(6), IW(2)
      CHARACTER*8 NAME, TITLE
      COMMON /WORK/ A(3), N
      COMMON B, C
      EQUIVALENCE (W(2), X), (R, IW)
      EXTERNAL TITLE
      SQ(T) = T*T + 1
      DATA W /2*1D0, 4*2.5D0/, NAME /'ABC'/
      R = 1
      B = 2
      C = 3
      DO 20 I = 1, 3
      GO TO (11, 12, 13), I
   11 PRINT 90, I, SQ(X)
      GO TO 20
   12 CALL PICK(I, *13, *20)
   13 IF (A(I) - 3) 14, 20, 14
   14 PRINT 90, N, A(I)
   20 CONTINUE
      CALL RESET
      CALL PICK(0, *30, *30)
      ASSIGN 30 TO L
      GO TO L
   30 PRINT 91, IW, TITLE(NAME), A
   90 FORMAT (1H , I3, 1P, D15.6)
   91 FORMAT (2Z9, T22, A, /, 3G12.4)
      END
      SUBROUTINE PICK(K, *, *)
      DOUBLE PRECISION A, P
      COMMON /WORK/ A(3), N
      COMMON P(2)
      SAVE NCALL
      DATA NCALL /0/
      NCALL = NCALL + 1
      N = NCALL*10
      RETURN K/2
      ENTRY RESET
      A(1) = P(1)*P(2)
      END
      CHARACTER*(*) FUNCTION TITLE(S)
      CHARACTER*(*) S
      TITLE = '<'//S(1:3)//'>'
      END
      BLOCK DATA
      DOUBLE PRECISION A
      COMMON /WORK/ A(3), N
      DATA A, N /1D0, 2D0, 3D0, 7/
      END
