// Hooks that take no argument follow a global allocatable, which is a memref in a memref (DEC-3, DEC-4).
!a = memref<?xi32>
memref.global @cell : memref<!a> = uninitialized {acc.declare = #acc.declare<dataClause = acc_create>}
acc.global_ctor @c {
  %0 = memref.get_global @cell : memref<!a>
  %1 = acc.create varPtr(%0 : memref<!a>) -> memref<!a>
  %t = acc.declare_enter dataOperands(%1 : memref<!a>)
  acc.terminator
}
func.func @post() {
  %0 = memref.get_global @cell : memref<!a>
  %u = acc.update_device varPtr(%0 : memref<!a>) -> memref<!a> {implicit = true, structured = false}
  acc.update dataOperands(%u : memref<!a>)
  %a = memref.load %0[] : memref<!a>
  %1 = acc.create varPtr(%a : !a) varPtrPtr(%0 : memref<!a>) -> !a
  %t = acc.declare_enter dataOperands(%1 : !a)
  return
}
func.func @pre() {
  %0 = memref.get_global @cell : memref<!a>
  %a = memref.load %0[] : memref<!a>
  %1 = acc.getdeviceptr varPtr(%a : !a) varPtrPtr(%0 : memref<!a>) -> !a {dataClause = #acc<data_clause acc_create>}
  acc.declare_exit dataOperands(%1 : !a)
  acc.delete accPtr(%1 : !a) {dataClause = #acc<data_clause acc_create>}
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %0 = memref.get_global @cell : memref<!a>
  %a = memref.alloc(%c2) : !a
  memref.store %a, %0[] {acc.declare_action = #acc.declare_action<postAlloc = @post>} : memref<!a>
  acc.serial {
    %b = memref.load %0[] : memref<!a>
    memref.store %five, %b[%c0] : !a
    acc.yield
  }
  acc.update host(%a : !a)
  %x = memref.load %a[%c0] : !a
  vector.print %x : i32
  memref.dealloc %a {acc.declare_action = #acc.declare_action<preDealloc = @pre>} : !a
  return
}
