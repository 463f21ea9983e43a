// Pass:     mlir-opt-22 --acc-specialize-for-host=enable-host-fallback=true
// Flags:    --device-type host
// Symptom:  wrong output
// Expected: 12
//
// Only the first operation of the update is kept.
func.func @main() {
  %c3 = arith.constant 3 : i32
  %v = memref.alloca() : memref<i32>
  memref.store %c3, %v[] : memref<i32>
  acc.atomic.update %v : memref<i32> {
  ^bb0(%old: i32):
    %square = arith.muli %old, %old : i32
    %new = arith.addi %square, %c3 : i32
    acc.yield %new : i32
  }
  %result = memref.load %v[] : memref<i32>
  vector.print %result : i32
  return
}
