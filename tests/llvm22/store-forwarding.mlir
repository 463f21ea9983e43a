// Pass:     fir-opt-22 --fir-memref-dataflow-opt
// Symptom:  wrong output
// Expected: 2
//
// The first store is forwarded to the load, although `acc.copyout` writes the variable between them.
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %storage = fir.alloca i32
  %v = fir.declare %storage {uniq_name = "_QFEv"} : (!fir.ref<i32>) -> !fir.ref<i32>
  fir.store %c1 to %v : !fir.ref<i32>
  %device = acc.create varPtr(%v : !fir.ref<i32>) -> !fir.ref<i32> {dataClause = #acc<data_clause acc_copyout>}
  acc.serial dataOperands(%device : !fir.ref<i32>) {
    fir.store %c2 to %device : !fir.ref<i32>
    acc.yield
  }
  acc.copyout accPtr(%device : !fir.ref<i32>) to varPtr(%v : !fir.ref<i32>)
  %result = fir.load %v : !fir.ref<i32>
  vector.print %result : i32
  return
}
