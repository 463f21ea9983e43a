// LLVM 16: reductions named by an attribute, and a loop with a result.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %s = memref.alloca() : memref<i32>
  %m = memref.alloca() : memref<4x4xi32>
  memref.store %five, %s[] : memref<i32>
  acc.parallel num_gangs(%c2 : index) reduction(%s : memref<i32>) {
    %x = memref.load %s[] : memref<i32>
    %y = arith.addi %x, %five : i32
    memref.store %y, %s[] : memref<i32>
    acc.yield
  } attributes {reductionOp = #acc<reduction_op redop_add>}
  %r = memref.load %s[] : memref<i32>
  vector.print %r : i32
  acc.parallel num_gangs(%c2 : index) copy(%s : memref<i32>) copyout(%m : memref<4x4xi32>) {
    acc.loop gang reduction(%s : memref<i32>) {
      scf.for %i = %c0 to %c4 step %c1 {
        scf.for %j = %c0 to %c4 step %c1 {
          %x = memref.load %s[] : memref<i32>
          %y = arith.addi %x, %five : i32
          memref.store %y, %s[] : memref<i32>
          memref.store %five, %m[%i,%j] : memref<4x4xi32>
        }
      }
      acc.yield
    } attributes {collapse = 2, reductionOp = #acc<reduction_op redop_add>}
    acc.yield
  }
  %r2 = memref.load %s[] : memref<i32>
  vector.print %r2 : i32
  acc.parallel copy(%s : memref<i32>) {
    %t = acc.loop -> i32 {
      %u = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %five) -> i32 {
        %y = arith.addi %a, %five : i32
        scf.yield %y : i32
      }
      acc.yield %u : i32
    } attributes {seq}
    memref.store %t, %s[] : memref<i32>
    acc.yield
  }
  %r3 = memref.load %s[] : memref<i32>
  vector.print %r3 : i32
  return
}
