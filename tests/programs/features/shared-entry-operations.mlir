// The data of an entry operation stays mapped from its first construct to its exit operation (OP-10).
!pair = memref<2xi32>

func.func @show(%a: !pair) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.load %a[%c0] : !pair
  %second = memref.load %a[%c1] : !pair
  vector.print %first : i32
  vector.print %second : i32
  return
}

func.func @add(%a: !pair, %index: index, %term: i32) {
  %old = memref.load %a[%index] : !pair
  %new = arith.addi %old, %term : i32
  memref.store %new, %a[%index] : !pair
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32
  %a = memref.alloca() : !pair

  // Two constructs, of which the last decides the queue of the exit.
  %twice = acc.create varPtr(%a : !pair) -> !pair {dataClause = #acc<data_clause acc_copyout_zero>}
  acc.serial dataOperands(%twice : !pair) {
    func.call @add(%twice, %c0, %five) : (!pair, index, i32) -> ()
    acc.yield
  }
  acc.serial dataOperands(%twice : !pair) async(%five : i32) {
    func.call @add(%twice, %c1, %seven) : (!pair, index, i32) -> ()
    acc.yield
  }
  acc.copyout accPtr(%twice : !pair) to varPtr(%a : !pair) {dataClause = #acc<data_clause acc_copyout_zero>}
  acc.wait
  call @show(%a) : (!pair) -> ()

  // One construct in a loop.
  %repeated = acc.create varPtr(%a : !pair) -> !pair {modifiers = #acc<data_clause_modifier zero>}
  scf.for %i = %c0 to %c3 step %c1 {
    acc.serial dataOperands(%repeated : !pair) {
      func.call @add(%repeated, %c1, %five) : (!pair, index, i32) -> ()
      acc.yield
    }
  }
  acc.copyout accPtr(%repeated : !pair) to varPtr(%a : !pair)
  call @show(%a) : (!pair) -> ()

  // Each construct has its own exit operation, so the second starts from zeros and is copied out.
  %separate = acc.create varPtr(%a : !pair) -> !pair {modifiers = #acc<data_clause_modifier zero>}
  acc.serial dataOperands(%separate : !pair) {
    func.call @add(%separate, %c1, %five) : (!pair, index, i32) -> ()
    acc.yield
  }
  acc.delete accPtr(%separate : !pair)
  acc.serial dataOperands(%separate : !pair) {
    func.call @add(%separate, %c0, %seven) : (!pair, index, i32) -> ()
    acc.yield
  }
  acc.copyout accPtr(%separate : !pair) to varPtr(%a : !pair)
  call @show(%a) : (!pair) -> ()

  // The host has no result before the exit operation.
  %early = acc.copyin varPtr(%a : !pair) -> !pair {dataClause = #acc<data_clause acc_copy>}
  acc.serial dataOperands(%early : !pair) {
    func.call @add(%early, %c0, %five) : (!pair, index, i32) -> ()
    acc.yield
  }
  %stale = memref.load %a[%c0] : !pair // expect: stale-host
  vector.print %stale : i32
  acc.data dataOperands(%early : !pair) {
    acc.terminator
  }
  acc.copyout accPtr(%early : !pair) to varPtr(%a : !pair) {dataClause = #acc<data_clause acc_copy>}
  call @show(%a) : (!pair) -> ()
  return
}
