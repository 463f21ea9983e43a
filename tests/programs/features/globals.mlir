// Global data under `declare`, a routine bound to another, and hooks that follow an allocation (DEC-2 to DEC-7).
!cell = memref<i32>
!row = memref<?xi32>

memref.global @gain : !cell = dense<3> {acc.declare = #acc.declare<dataClause = acc_copyin, implicit = true>}
memref.global @resident : !cell = uninitialized {acc.declare = #acc.declare<dataClause = acc_declare_device_resident>}
memref.global @linked : !cell = dense<100> {acc.declare = #acc.declare<dataClause = acc_declare_link>}

acc.global_ctor @start {
  %gain = memref.get_global @gain : !cell
  %resident = memref.get_global @resident : !cell
  %linked = memref.get_global @linked : !cell
  %0 = acc.copyin varPtr(%gain : !cell) -> !cell {implicit = true}
  %1 = acc.declare_device_resident varPtr(%resident : !cell) -> !cell
  %2 = acc.declare_link varPtr(%linked : !cell) -> !cell
  %token = acc.declare_enter dataOperands(%0, %1, %2 : !cell, !cell, !cell)
  acc.terminator
}

acc.global_dtor @finish {
  %gain = memref.get_global @gain : !cell
  %0 = acc.getdeviceptr varPtr(%gain : !cell) -> !cell {dataClause = #acc<data_clause acc_copyin>}
  acc.declare_exit dataOperands(%0 : !cell)
  acc.delete accPtr(%0 : !cell) {dataClause = #acc<data_clause acc_copyin>}
  acc.terminator
}

acc.routine @routine func(@on_host) bind(@on_device) seq
func.func @on_host() -> i32 attributes {acc.routine_info = #acc.routine_info<[@routine]>} {
  %zero = arith.constant 0 : i32
  return %zero : i32
}
func.func @on_device() -> i32 {
  %gain = memref.get_global @gain : !cell
  %resident = memref.get_global @resident : !cell
  %linked = memref.get_global @linked : !cell
  %a = memref.load %gain[] : !cell
  %b = memref.load %resident[] : !cell
  %c = memref.load %linked[] : !cell
  %ab = arith.muli %a, %b : i32
  %abc = arith.addi %ab, %c : i32
  return %abc : i32
}

func.func @map(%row: !row) {
  %0 = acc.create varPtr(%row : !row) -> !row {structured = false}
  %token = acc.declare_enter dataOperands(%0 : !row)
  return
}
func.func @unmap(%row: !row) {
  %0 = acc.getdeviceptr varPtr(%row : !row) -> !row {dataClause = #acc<data_clause acc_create>, structured = false}
  acc.declare_exit dataOperands(%0 : !row)
  acc.delete accPtr(%0 : !row) {dataClause = #acc<data_clause acc_create>, structured = false}
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %row = memref.alloc(%c2) {acc.declare_action = #acc.declare_action<postAlloc = @map>} : !row
  %resident = memref.get_global @resident : !cell
  %linked = memref.get_global @linked : !cell
  %in = acc.copyin varPtr(%linked : !cell) -> !cell
  acc.declare dataOperands(%in : !cell) {
    acc.kernels {
      memref.store %five, %resident[] : !cell
      %value = func.call @on_host() : () -> i32
      memref.store %value, %row[%c0] : !row
      acc.terminator
    } attributes {defaultAttr = #acc<defaultvalue present>}
    acc.terminator
  }
  acc.delete accPtr(%in : !cell) {dataClause = #acc<data_clause acc_copyin>}
  %there = acc.getdeviceptr varPtr(%row : !row) -> !row {dataClause = #acc<data_clause acc_update_self>, structured = false}
  acc.update dataOperands(%there : !row)
  acc.update_host accPtr(%there : !row) to varPtr(%row : !row) {dataClause = #acc<data_clause acc_update_self>, structured = false}
  %result = memref.load %row[%c0] : !row
  vector.print %result : i32
  memref.dealloc %row {acc.declare_action = #acc.declare_action<preDealloc = @unmap>} : !row
  return
}
