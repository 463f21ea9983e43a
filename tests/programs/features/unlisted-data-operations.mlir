// Data operations that no construct lists do nothing, and their results are their variables (OP-7).
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %a = memref.alloca() : memref<i32>
  memref.store %c1, %a[] : memref<i32>
  %entered = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {name = "a", structured = false}
  acc.enter_data dataOperands(%entered : memref<i32>)
  memref.store %c2, %a[] : memref<i32>

  // What is left of `update device`, `exit data copyout` and `host_data` with a false `if`.
  %updated = acc.update_device varPtr(%a : memref<i32>) -> memref<i32> {name = "a", structured = false}
  %handle = acc.getdeviceptr varPtr(%a : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copyout>, name = "a", structured = false}
  acc.copyout accPtr(%handle : memref<i32>) to varPtr(%a : memref<i32>) {name = "a", structured = false}
  acc.delete accPtr(%entered : memref<i32>) {name = "a", structured = false}
  %used = acc.use_device varPtr(%a : memref<i32>) -> memref<i32> {name = "a"}
  %host_value = memref.load %used[] : memref<i32>
  vector.print %host_value : i32

  %present = acc.present varPtr(%a : memref<i32>) -> memref<i32> {name = "a"}
  acc.serial dataOperands(%present : memref<i32>) {
    memref.store %c3, %present[] : memref<i32>
    acc.yield
  }
  acc.delete accPtr(%present : memref<i32>) {dataClause = #acc<data_clause acc_present>, name = "a"}
  %exited = acc.getdeviceptr varPtr(%a : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copyout>, name = "a", structured = false}
  acc.exit_data dataOperands(%exited : memref<i32>)
  acc.copyout accPtr(%exited : memref<i32>) to varPtr(%a : memref<i32>) {name = "a", structured = false}
  %device_value = memref.load %a[] : memref<i32>
  vector.print %device_value : i32

  // The region uses `b` itself, which gets its implicit `copy`.
  %c0 = arith.constant 0 : index
  %b = memref.alloca() : memref<1xi32>
  %created = acc.create varPtr(%b : memref<1xi32>) -> memref<1xi32> {name = "b"}
  acc.serial {
    memref.store %c1, %created[%c0] : memref<1xi32>
    acc.yield
  }
  %copied_value = memref.load %b[%c0] : memref<1xi32>
  vector.print %copied_value : i32
  return
}
