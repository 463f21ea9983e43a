// The results of an `acc.loop` are what its last iteration yields.
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %a = memref.alloca() : memref<i32>
  %device = acc.create varPtr(%a : memref<i32>) dataClause(acc_copyout) name("a") -> memref<i32>
  acc.serial dataOperands(%device : memref<i32>) {
    %last = acc.loop control(%i : i32) = (%c1 : i32) to (%c4 : i32) step (%c1 : i32) -> (i32) {
      %square = arith.muli %i, %i : i32
      acc.yield %square : i32
    } seq
    memref.store %last, %device[] : memref<i32>
    acc.yield
  }
  acc.copyout accPtr(%device : memref<i32>) to varPtr(%a : memref<i32>) name("a")
  %result = memref.load %a[] : memref<i32>
  vector.print %result : i32
  return
}
