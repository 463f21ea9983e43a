// Pass:     mlir-opt-22 --acc-if-clause-lowering
// Symptom:  wrong output
// Expected: 1
//
// The host branch replaces the private copy by its original, and so prints 2.
acc.private.recipe @private : memref<i32> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloca() : memref<i32>
  acc.yield %copy : memref<i32>
}
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %false = arith.constant false
  %v = memref.alloca() : memref<i32>
  memref.store %c1, %v[] : memref<i32>
  %copy = acc.private varPtr(%v : memref<i32>) recipe(@private) -> memref<i32>
  acc.serial private(%copy : memref<i32>) if(%false) {
    memref.store %c2, %copy[] : memref<i32>
    acc.yield
  }
  %result = memref.load %v[] : memref<i32>
  vector.print %result : i32
  return
}
