// Recipes with bounds, a reduction over two gangs, and each atomic operation (EXE-5 to EXE-7, FL-17).
!row = memref<4xi32>
!cell = memref<i32>
#any = #acc.device_type<none>

acc.private.recipe @private : !cell init {
^entry(%original: !cell):
  %copy = memref.alloc() : !cell
  acc.yield %copy : !cell
} destroy {
^entry(%original: !cell, %copy: !cell):
  memref.dealloc %copy : !cell
  acc.terminator
}

acc.firstprivate.recipe @section : !row init {
^entry(%original: !row, %bounds: !acc.data_bounds_ty):
  %copy = memref.alloca() : !row
  acc.yield %copy : !row
} copy {
^entry(%original: !row, %copy: !row, %bounds: !acc.data_bounds_ty):
  %lower = acc.get_lowerbound %bounds : (!acc.data_bounds_ty) -> index
  %extent = acc.get_extent %bounds : (!acc.data_bounds_ty) -> index
  %stride = acc.get_stride %bounds : (!acc.data_bounds_ty) -> index
  %end = arith.addi %lower, %extent : index
  scf.for %i = %lower to %end step %stride {
    %value = memref.load %original[%i] : !row
    memref.store %value, %copy[%i] : !row
  }
  acc.terminator
}

acc.reduction.recipe @sum : !cell reduction_operator <add> init {
^entry(%original: !cell):
  %zero = arith.constant 0 : i32
  %copy = memref.alloca() : !cell
  memref.store %zero, %copy[] : !cell
  acc.yield %copy : !cell
} combiner {
^entry(%into: !cell, %from: !cell):
  %a = memref.load %into[] : !cell
  %b = memref.load %from[] : !cell
  %sum = arith.addi %a, %b : i32
  memref.store %sum, %into[] : !cell
  acc.yield %into : !cell
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %thousand = arith.constant 1000 : i32
  %table = memref.alloca() : !row
  %total = memref.alloca() : !cell
  %tickets = memref.alloca() : !cell
  %scratch = memref.alloca() : !cell
  memref.store %thousand, %total[] : !cell
  memref.store %one, %tickets[] : !cell
  scf.for %i = %c0 to %c3 step %c1 {
    %n = arith.index_cast %i : index to i32
    %value = arith.muli %n, %thousand : i32
    memref.store %value, %table[%i] : !row
  }

  %middle = acc.bounds lowerbound(%c1 : index) extent(%c2 : index) stride(%c1 : index)
  %last = acc.get_upperbound %middle : (!acc.data_bounds_ty) -> index
  %first = acc.firstprivate varPtr(%table : !row) bounds(%middle) recipe(@section) -> !row
  %part = acc.reduction varPtr(%total : !cell) recipe(@sum) -> !cell
  %next = acc.copyin varPtr(%tickets : !cell) -> !cell {dataClause = #acc<data_clause acc_copy>}
  acc.parallel dataOperands(%next : !cell) firstprivate(%first : !row) num_gangs({%c2 : index}) reduction(%part : !cell) {
    %mine = acc.private varPtr(%scratch : !cell) recipe(@private) -> !cell
    %cached = acc.cache varPtr(%first : !row) -> !row
    acc.loop gang private(%mine : !cell) cache(%cached : !row) control(%i : index) = (%c1 : index) to (%last : index) step (%c1 : index) {
      acc.atomic.write %mine = %one : !cell, i32
      acc.atomic.capture {
        acc.atomic.read %mine = %next : !cell, !cell, i32
        acc.atomic.update %next : !cell {
        ^entry(%old: i32):
          %new = arith.addi %old, %one : i32
          acc.yield %new : i32
        }
      }
      %ticket = memref.load %mine[] : !cell
      %value = memref.load %cached[%i] : !row
      %before = memref.load %part[] : !cell
      %both = arith.addi %ticket, %value : i32
      %after = arith.addi %before, %both : i32
      memref.store %after, %part[] : !cell
      acc.yield
    } attributes {inclusiveUpperbound = array<i1: true>, independent = [#any]}
    acc.yield
  }
  acc.copyout accPtr(%next : !cell) to varPtr(%tickets : !cell) {dataClause = #acc<data_clause acc_copy>}
  %sum = memref.load %total[] : !cell
  vector.print %sum : i32
  %count = memref.load %tickets[] : !cell
  vector.print %count : i32
  return
}
