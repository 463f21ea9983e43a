// The step of `scf.parallel` must be positive.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %step = arith.subi %c0, %c1 : index
  scf.parallel (%i) = (%c3) to (%c0) step (%step) {  // expect: program-error
    vector.print %i : index
  }
  return
}
