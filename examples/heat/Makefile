# make check FC=accsim-fc
FFLAGS = -O2 -fopenacc
VPATH = src tests

heat: heat.o libheat.a
	$(FC) $(FFLAGS) -o $@ heat.o -L. -lheat

libheat.a: grid.o solver.o
	$(AR) rcs $@ $^

%.o: %.f90
	$(FC) $(FFLAGS) -c $< -o $@

%.o: %.F90
	$(FC) $(FFLAGS) $(CPPFLAGS) -c $< -o $@

solver.o: grid.o
heat.o: solver.o

.PHONY: check
check: heat
	./heat 2
