// A compute construct taken apart: its data and its queue in `acc.kernel_environment`, and a firstprivate value mapped.
!row = memref<2xi32>
!cell = memref<i32>

acc.firstprivate.recipe @first : !cell init {
^entry(%original: !cell):
  %copy = memref.alloca() : !cell
  acc.yield %copy : !cell
} copy {
^entry(%original: !cell, %copy: !cell):
  %value = memref.load %original[] : !cell
  memref.store %value, %copy[] : !cell
  acc.terminator
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %queue = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %a = memref.alloca() : !row
  %s = memref.alloca() : !cell
  memref.store %seven, %s[] : !cell

  %out = acc.create varPtr(%a : !row) async(%queue : i32) -> !row {dataClause = #acc<data_clause acc_copyout>}
  %initial = acc.firstprivate_map varPtr(%s : !cell) -> !cell
  acc.kernel_environment dataOperands(%out : !row) async(%queue : i32) {
    %mine = acc.firstprivate varPtr(%initial : !cell) recipe(@first) -> !cell
    acc.serial firstprivate(%mine : !cell) {
      %value = memref.load %mine[] : !cell
      memref.store %value, %out[%c0] : !row
      %twice = arith.addi %value, %value : i32
      memref.store %twice, %mine[] : !cell
      memref.store %twice, %out[%c1] : !row
      acc.yield
    }
  }
  acc.copyout accPtr(%out : !row) async(%queue : i32) to varPtr(%a : !row)
  %early = memref.load %a[%c0] : !row // expect: async-race
  vector.print %early : i32
  acc.wait(%queue : i32)
  %late = memref.load %a[%c1] : !row
  vector.print %late : i32

  // The mapped value is the device's, so this leaves the host's alone.
  %copied = acc.copyin varPtr(%a : !row) -> !row {dataClause = #acc<data_clause acc_copy>}
  %direct = acc.firstprivate_map varPtr(%s : !cell) -> !cell
  acc.kernel_environment dataOperands(%copied : !row) wait {
    acc.serial {
      %value = memref.load %direct[] : !cell
      %next = arith.addi %value, %queue : i32
      memref.store %next, %direct[] : !cell
      memref.store %next, %copied[%c0] : !row
      acc.yield
    }
  }
  acc.copyout accPtr(%copied : !row) to varPtr(%a : !row) {dataClause = #acc<data_clause acc_copy>}
  %result = memref.load %a[%c0] : !row
  vector.print %result : i32
  %kept = memref.load %s[] : !cell
  vector.print %kept : i32
  return
}
