// LLVM 16: operand lists, private operands with no recipe, and `acc.loop` around `scf.for`.
!row = memref<4xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %no = arith.constant false
  %queue = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %a = memref.alloca() : !row
  %gain = memref.alloca() : memref<i32>
  %t = memref.alloca() : memref<i32>
  memref.store %ten, %gain[] : memref<i32>
  memref.store %ten, %t[] : memref<i32>
  acc.enter_data create_zero(%a : !row) attributes {async}
  acc.enter_data if(%no) create(%gain : memref<i32>)
  acc.parallel async(%queue : i32) num_gangs(%c2 : index) present(%a : !row) firstprivate(%gain : memref<i32>) {
    acc.loop gang vector private(%t : memref<i32>) {
      scf.for %i = %c0 to %c4 step %c1 {
        %n = arith.index_cast %i : index to i32
        memref.store %n, %t[] : memref<i32>
        %factor = memref.load %gain[] : memref<i32>
        %mine = memref.load %t[] : memref<i32>
        %old = memref.load %a[%i] : !row
        %step = arith.muli %factor, %mine : i32
        %new = arith.addi %old, %step : i32
        memref.store %new, %a[%i] : !row
      }
      acc.yield
    }
    acc.yield
  } attributes {waitAttr}
  acc.update wait(%queue : i32) host(%a : !row)
  %x = memref.load %a[%c2] : !row
  vector.print %x : i32
  acc.data copy(%a : !row) no_create(%gain : memref<i32>) {
    acc.exit_data delete(%a : !row) attributes {finalize}
    acc.parallel {
      acc.loop gang private(%t : memref<i32>) {
        scf.for %i = %c0 to %c4 step %c1 {
          %n = arith.index_cast %i : index to i32
          memref.store %n, %a[%c2] : !row // expect: loop-race
        }
        acc.yield
      }
      acc.yield
    }
    acc.terminator
  }
  %y = memref.load %a[%c2] : !row
  vector.print %y : i32
  %kept = memref.load %t[] : memref<i32>
  vector.print %kept : i32
  return
}
