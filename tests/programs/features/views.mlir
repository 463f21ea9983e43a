// flags: --devices 2
// Sections of a matrix, views of them, and pointers to them, on a second device (BND-3, BND-6, ATT-4, HD-1).
!matrix = memref<3x4xi32>
!row = memref<4xi32, strided<[1], offset: ?>>
!cell = memref<!matrix>

func.func @library(%m: !matrix, %value: i32) {
  %c1 = arith.constant 1 : index
  %device = acc.deviceptr varPtr(%m : !matrix) -> !matrix
  acc.serial dataOperands(%device : !matrix) {
    memref.store %value, %device[%c1, %c1] : !matrix
    acc.yield
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %m = memref.alloc() : !matrix
  %unused = memref.alloca() : memref<i32>
  %cell = memref.alloca() : !cell
  memref.store %m, %cell[] : !cell
  scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c4) step (%c1, %c1) {
    memref.store %zero, %m[%i, %j] : !matrix
  }
  acc.init
  acc.set device_num(%c1 : index)

  %columns = acc.bounds lowerbound(%c0 : index) upperbound(%c3 : index)
  %rows = acc.bounds lowerbound(%c1 : index) extent(%c2 : index)
  %lower = acc.copyin varPtr(%m : !matrix) bounds(%columns, %rows) -> !matrix {dataClause = #acc<data_clause acc_copy>}
  %maybe = acc.nocreate varPtr(%unused : memref<i32>) -> memref<i32>
  acc.data dataOperands(%lower, %maybe : !matrix, memref<i32>) {
    %view = memref.subview %m[%c2, 0] [1, 4] [1, 1] : !matrix to !row
    memref.store %six, %view[%c0] : !row
    %sent = acc.update_device varPtr(%view : !row) -> !row
    acc.update dataOperands(%sent : !row)
    %there = acc.present varPtr(%view : !row) -> !row
    acc.parallel dataOperands(%there : !row) {
      %first = memref.load %there[%c0] : !row
      memref.store %first, %there[%c3] : !row
      acc.yield
    }
    acc.delete accPtr(%there : !row) {dataClause = #acc<data_clause acc_present>}
    %used = acc.use_device varPtr(%m : !matrix) -> !matrix
    acc.host_data dataOperands(%used : !matrix) {
      func.call @library(%used, %seven) : (!matrix, i32) -> ()
      acc.terminator
    }
    acc.terminator
  }
  acc.copyout accPtr(%lower : !matrix) bounds(%columns, %rows) to varPtr(%m : !matrix) {dataClause = #acc<data_clause acc_copy>}
  acc.delete accPtr(%maybe : memref<i32>) {dataClause = #acc<data_clause acc_no_create>}

  %parent = acc.copyin varPtr(%cell : !cell) -> !cell
  %target = acc.copyin varPtr(%m : !matrix) -> !matrix {dataClause = #acc<data_clause acc_copy>}
  %attached = acc.attach varPtr(%cell : !cell) -> !cell
  acc.serial dataOperands(%attached, %parent, %target : !cell, !cell, !matrix) {
    %through = memref.load %attached[] : !cell
    %a = memref.load %through[%c1, %c1] : !matrix
    %b = memref.load %through[%c2, %c3] : !matrix
    %product = arith.muli %a, %b : i32
    memref.store %product, %through[%c0, %c0] : !matrix
    acc.yield
  }
  acc.detach accPtr(%attached : !cell) {dataClause = #acc<data_clause acc_attach>}
  acc.copyout accPtr(%target : !matrix) to varPtr(%m : !matrix) {dataClause = #acc<data_clause acc_copy>}
  acc.delete accPtr(%parent : !cell) {dataClause = #acc<data_clause acc_copyin>}
  acc.shutdown
  %result = memref.load %m[%c0, %c0] : !matrix
  vector.print %result : i32
  memref.dealloc %m : !matrix
  return
}
