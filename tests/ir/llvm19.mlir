// LLVM 19: the construct names the recipes, and a loop need not say how it runs.
acc.private.recipe @private : memref<i32> init {
^entry(%original: memref<i32>):
  %copy = memref.alloc() : memref<i32>
  acc.yield %copy : memref<i32>
} destroy {
^entry(%copy: memref<i32>):
  memref.dealloc %copy : memref<i32>
  acc.terminator
}
acc.reduction.recipe @sum : memref<i32> reduction_operator <add> init {
^entry(%original: memref<i32>):
  %zero = arith.constant 0 : i32
  %copy = memref.alloc() : memref<i32>
  memref.store %zero, %copy[] : memref<i32>
  acc.yield %copy : memref<i32>
} combiner {
^entry(%into: memref<i32>, %from: memref<i32>):
  %a = memref.load %into[] : memref<i32>
  %b = memref.load %from[] : memref<i32>
  %sum = arith.addi %a, %b : i32
  memref.store %sum, %into[] : memref<i32>
  acc.yield %into : memref<i32>
}
acc.routine @routine func(@main) bind("other") gang(dim: 1 : i64)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %two = arith.constant 2 : i32
  %sum = memref.alloca() : memref<i32>
  %scratch = memref.alloca() : memref<i32>
  memref.store %two, %sum[] : memref<i32>
  %mine = acc.private varPtr(%scratch : memref<i32>) -> memref<i32>
  acc.parallel private(@private -> %mine : memref<i32>) reduction(@sum -> %sum : memref<i32>) {
    acc.loop gang control(%i : index) = (%c0 : index) to (%c4 : index) step (%c1 : index) {
      acc.atomic.read %mine = %sum : memref<i32>, i32
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %two : i32
      memref.store %new, %sum[] : memref<i32>
      acc.yield
    }
    acc.yield
  }
  %device = acc.copyin varPtr(%sum : memref<i32>) -> memref<i32>
  acc.kernels dataOperands(%device : memref<i32>) {
    acc.loop control(%i : index) = (%c0 : index) to (%c4 : index) step (%c1 : index) {
      acc.yield
    }
    acc.terminator
  }
  %absent = acc.update_device varPtr(%sum : memref<i32>) -> memref<i32>
  acc.update async wait dataOperands(%absent : memref<i32>) attributes {ifPresent}
  acc.wait
  %total = memref.load %sum[] : memref<i32>
  vector.print %total : i32
  return
}
