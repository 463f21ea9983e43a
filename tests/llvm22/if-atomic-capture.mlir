// Pass:     mlir-opt-22 --acc-if-clause-lowering
// Symptom:  wrong output
// Expected: 2
//
// The host branch drops the read that follows the update, and so prints 0.
func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %false = arith.constant false
  %x = memref.alloca() : memref<i32>
  %v = memref.alloca() : memref<i32>
  memref.store %c1, %x[] : memref<i32>
  memref.store %c0, %v[] : memref<i32>
  acc.kernels if(%false) {
    acc.atomic.capture {
      acc.atomic.update %x : memref<i32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %c1 : i32
        acc.yield %new : i32
      }
      acc.atomic.read %v = %x : memref<i32>, memref<i32>, i32
    }
    acc.terminator
  }
  %result = memref.load %v[] : memref<i32>
  vector.print %result : i32
  return
}
