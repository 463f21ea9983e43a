// Clauses that several operations list, and `declare` with no token (OP-7).
memref.global @g : memref<2xi32> = dense<[1,2]> {acc.declare = #acc.declare<dataClause = acc_create>}
memref.global "private" constant @k : memref<2xi32> = dense<[10,20]> {acc.declare = #acc.declare<dataClause = acc_copyin, implicit = true>}
acc.global_ctor @c {
  %0 = memref.get_global @g : memref<2xi32>
  %1 = acc.copyin varPtr(%0 : memref<2xi32>) -> memref<2xi32> {structured = false}
  acc.declare_enter dataOperands(%1 : memref<2xi32>)
  %2 = memref.get_global @k : memref<2xi32>
  %3 = acc.copyin varPtr(%2 : memref<2xi32>) -> memref<2xi32> {implicit = true}
  acc.declare_enter dataOperands(%3 : memref<2xi32>)
  acc.terminator
}
func.func @f(%a: memref<i32>) {
  %c0 = arith.constant 0 : index
  %0 = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copy>}
  acc.declare_enter dataOperands(%0 : memref<i32>)
  acc.parallel {
    %g = memref.get_global @g : memref<2xi32>
    %k = memref.get_global @k : memref<2xi32>
    %x = memref.load %a[] : memref<i32>
    %y = memref.load %g[%c0] : memref<2xi32>
    %w = memref.load %k[%c0] : memref<2xi32>
    %z = arith.addi %x, %y : i32
    %zz = arith.addi %z, %w : i32
    memref.store %zz, %a[] : memref<i32>
    acc.yield
  }
  acc.declare_exit dataOperands(%0 : memref<i32>)
  acc.copyout accPtr(%0 : memref<i32>) to varPtr(%a : memref<i32>) {dataClause = #acc<data_clause acc_copy>}
  return
}
func.func @main() {
  %five = arith.constant 5 : i32
  %s = memref.alloca() : memref<i32>
  memref.store %five, %s[] : memref<i32>
  call @f(%s) : (memref<i32>) -> ()
  %r = memref.load %s[] : memref<i32>
  vector.print %r : i32
  %d = acc.copyin varPtr(%s : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_copy>}
  acc.data dataOperands(%d : memref<i32>) {
    acc.parallel dataOperands(%d : memref<i32>) {
      memref.store %five, %d[] : memref<i32>
      acc.yield
    }
    acc.terminator
  }
  acc.copyout accPtr(%d : memref<i32>) to varPtr(%s : memref<i32>) {dataClause = #acc<data_clause acc_copy>}
  %r2 = memref.load %s[] : memref<i32>
  vector.print %r2 : i32
  %e = acc.copyin varPtr(%s : memref<i32>) -> memref<i32> {structured = false}
  acc.enter_data dataOperands(%e : memref<i32>)
  acc.serial dataOperands(%e : memref<i32>) {
    memref.store %r, %e[] : memref<i32>
    acc.yield
  }
  %r4 = arith.constant 1 : i32
  acc.serial {
    %x = memref.load %e[] : memref<i32>
    %y = arith.addi %x, %r4 : i32
    memref.store %y, %e[] : memref<i32>
    acc.yield
  }
  acc.exit_data dataOperands(%e : memref<i32>)
  acc.copyout accPtr(%e : memref<i32>) to varPtr(%s : memref<i32>) {structured = false}
  %r3 = memref.load %s[] : memref<i32>
  vector.print %r3 : i32
  return
}
