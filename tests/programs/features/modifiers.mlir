// OpenACC 3.4's modifiers, on data that is already present and on data that is not (CL-13 to CL-16).
!cell = memref<i32>

func.func @show(%x: !cell) {
  %value = memref.load %x[] : !cell
  vector.print %value : i32
  return
}

func.func @add(%x: !cell, %n: i32) {
  %old = memref.load %x[] : !cell
  %new = arith.addi %old, %n : i32
  memref.store %new, %x[] : !cell
  return
}

func.func @main() {
  %c1 = arith.constant 1 : i32
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %x = memref.alloca() : !cell
  %y = memref.alloca() : !cell
  memref.store %c1, %x[] : !cell
  %entered = acc.create varPtr(%x : !cell) -> !cell {structured = false}
  acc.enter_data dataOperands(%entered : !cell)

  %both = acc.copyin varPtr(%x : !cell) -> !cell {dataClause = #acc<data_clause acc_copy>, modifiers = #acc<data_clause_modifier always>}
  acc.serial dataOperands(%both : !cell) {
    func.call @add(%both, %c10) : (!cell, i32) -> ()
    acc.yield
  }
  acc.copyout accPtr(%both : !cell) to varPtr(%x : !cell) {dataClause = #acc<data_clause acc_copy>, modifiers = #acc<data_clause_modifier always>}
  call @show(%x) : (!cell) -> ()

  call @add(%x, %c100) : (!cell, i32) -> ()
  %in = acc.copyin varPtr(%x : !cell) -> !cell {dataClause = #acc<data_clause acc_copy>, modifiers = #acc<data_clause_modifier alwaysin>}
  acc.serial dataOperands(%in : !cell) {
    func.call @add(%in, %c1) : (!cell, i32) -> ()
    acc.yield
  }
  acc.copyout accPtr(%in : !cell) to varPtr(%x : !cell) {dataClause = #acc<data_clause acc_copy>, modifiers = #acc<data_clause_modifier alwaysin>}
  %old = memref.load %x[] : !cell // expect: stale-host
  vector.print %old : i32

  // `zero` clears only what its clause allocates.
  %out = acc.create varPtr(%x : !cell) -> !cell {dataClause = #acc<data_clause acc_copyout>, modifiers = #acc<data_clause_modifier zero>}
  %fresh = acc.create varPtr(%y : !cell) -> !cell {dataClause = #acc<data_clause acc_copyout>, modifiers = #acc<data_clause_modifier zero,capture>}
  acc.serial dataOperands(%out, %fresh : !cell, !cell) {
    func.call @add(%out, %c1) : (!cell, i32) -> ()
    func.call @add(%fresh, %c1) : (!cell, i32) -> ()
    acc.yield
  }
  acc.copyout accPtr(%out : !cell) to varPtr(%x : !cell) {modifiers = #acc<data_clause_modifier alwaysout>}
  acc.copyout accPtr(%fresh : !cell) to varPtr(%y : !cell)
  call @show(%x) : (!cell) -> ()
  call @show(%y) : (!cell) -> ()

  // One reference remains after the first of these, and yet it copies.
  memref.store %c100, %x[] : !cell
  %again = acc.copyin varPtr(%x : !cell) -> !cell {modifiers = #acc<data_clause_modifier always>, structured = false}
  acc.enter_data dataOperands(%again : !cell)
  memref.store %c1, %x[] : !cell
  %back = acc.getdeviceptr varPtr(%x : !cell) -> !cell {dataClause = #acc<data_clause acc_copyout>, structured = false}
  acc.exit_data dataOperands(%back : !cell)
  acc.copyout accPtr(%back : !cell) to varPtr(%x : !cell) {modifiers = #acc<data_clause_modifier always>, structured = false}
  %overwritten = memref.load %x[] : !cell // expect: stale-host
  vector.print %overwritten : i32
  %last = acc.getdeviceptr varPtr(%x : !cell) -> !cell {dataClause = #acc<data_clause acc_delete>, structured = false}
  acc.exit_data dataOperands(%last : !cell)
  acc.delete accPtr(%last : !cell) {structured = false}

  %promised = acc.copyin varPtr(%y : !cell) -> !cell {modifiers = #acc<data_clause_modifier readonly>}
  acc.serial dataOperands(%promised : !cell) {
    memref.store %c10, %promised[] : !cell // expect: readonly-write
    acc.yield
  }
  acc.delete accPtr(%promised : !cell) {dataClause = #acc<data_clause acc_copyin>}
  return
}
