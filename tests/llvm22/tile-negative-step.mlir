// Pass:     mlir-opt-22 --acc-loop-tiling
// Symptom:  wrong output
// Expected: 3 2 1 0
//
// The limit of each element loop is `min(first + size * step - 1, 0)`, which is right only for a positive step.
// The result prints 3 2 1 0 1 0 -1 -2.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %step = arith.constant -1 : index
  %size = arith.constant 2 : i32
  acc.serial {
    acc.loop tile({%size : i32}) control(%i : index) = (%c3 : index) to (%c0 : index) step (%step : index) {
      vector.print %i : index
      acc.yield
    } attributes {inclusiveUpperbound = array<i1: true>, seq = [#acc.device_type<none>]}
    acc.yield
  }
  return
}
