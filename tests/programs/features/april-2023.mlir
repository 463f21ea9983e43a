// April 2023: separate operations whose exits have no `structured = false`, and entries with no exit (FL-20).
!row = memref<4xi32>
!cell = memref<!row>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %three = arith.constant 3 : i32
  %a = memref.alloca() : !row
  %cell = memref.alloca() : !cell
  memref.store %three, %a[%c1] : !row
  memref.store %a, %cell[] : !cell
  %middle = acc.bounds lowerbound(%c1 : index) upperbound(%c2 : index) stride(%c1 : index)
  %parent = acc.copyin varPtr(%cell : !cell) -> !cell {structured = false}
  %target = acc.copyin varPtr(%a : !row) varPtrPtr(%cell : !cell) bounds(%middle) -> !row {structured = false}
  acc.enter_data dataOperands(%target, %parent : !row, !cell)

  %there = acc.present varPtr(%cell : !cell) -> !cell
  acc.parallel dataOperands(%there : !cell) {
    %through = memref.load %there[] : !cell
    %x = memref.load %through[%c1] : !row
    %square = arith.muli %x, %x : i32
    memref.store %square, %through[%c2] : !row
  }
  %again = acc.copyin varPtr(%a : !row) bounds(%middle) -> !row {decomposedFrom = 3}
  acc.kernels dataOperands(%again : !row) {
    %x = memref.load %again[%c2] : !row
    %sum = arith.addi %x, %three : i32
    memref.store %sum, %again[%c2] : !row
  }
  acc.copyout accPtr(%again : !row) bounds(%middle) to varPtr(%a : !row) {decomposedFrom = 3}

  %leaving = acc.getdeviceptr varPtr(%a : !row) bounds(%middle) -> !row
  %holder = acc.getdeviceptr varPtr(%cell : !cell) -> !cell
  acc.exit_data dataOperands(%leaving, %holder : !row, !cell)
  acc.copyout accPtr(%leaving : !row) bounds(%middle) to varPtr(%a : !row)
  acc.copyout accPtr(%holder : !cell) to varPtr(%cell : !cell)
  %back = memref.load %cell[] : !cell
  %result = memref.load %back[%c2] : !row
  vector.print %result : i32
  return
}
