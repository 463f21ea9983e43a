// Pass:     mlir-opt-22 --acc-if-clause-lowering
// Symptom:  new program-error
// Expected: 3 2 1 0
//
// The host branch is an `scf.for` with the step -1, and `scf.for` requires a positive step.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %step = arith.constant -1 : index
  %false = arith.constant false
  acc.serial if(%false) {
    acc.loop control(%i : index) = (%c3 : index) to (%c0 : index) step (%step : index) {
      vector.print %i : index
      acc.yield
    } attributes {inclusiveUpperbound = array<i1: true>, seq = [#acc.device_type<none>]}
    acc.yield
  }
  return
}
