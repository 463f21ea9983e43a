C as written: Could not parse
      INTEGER A(3,2), N, T
C$ACC PARALLELLOOP COPYOUT(A)
      DO 10 J = 1, 2
C$ACC LOOP
      DO 10 I = 1, 3
   10 A(I,J) = I * J
C$ACC END PARALLEL LOOP
      DO 20 J = 1, 2
C$ACC KERNELS LOOP GANGVECTOR COPY(ALWAYS: A)
      DO 20 I = 1, 3
         A(I,J) = A(I,J) + 1
   20 CONTINUE
C$ACC END KERNELS LOOP
      N = 0
      T = -1
C$ACC SERIAL COPY(N)
C$ACC LOOP SEQ PRIVATE(T)
      DO WHILE (N .LT. 4)
         T = N + 1
         N = T
      END DO
C$ACC LOOP SEQ
      DO
         N = N + 1
         IF (N .EQ. 7) EXIT
      END DO
C$ACC END SERIAL
      PRINT '(8I3)', A, N, T
C$ACC PARALLEL LOOP COPY(N)
      DO 30 I = 1, 3
   30 N = N + I ! expect: loop-race
C$ACC END PARALLEL LOOP
      END
