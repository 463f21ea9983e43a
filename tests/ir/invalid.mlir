// Each part breaks one rule. accsim and MLIR must both refuse it at the line that has the mark.
func.func @f(%a: memref<i32>, %i: index) {
  %b = acc.bounds lowerbound(%i : index) stride(%i : index) // error: needs an extent or an upper bound
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_delete>} // error: cannot come from `acc_delete`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {modifiers = #acc<data_clause_modifier zero>} // error: cannot have the modifier `zero`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {dataClause = #acc<data_clause acc_move>} // error: not a case of `acc.data_clause`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%a : memref<i32>) -> memref<f32> // error: has a result of type (memref<f32>)
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%a : memref<i32>) varType(memref<i32>) -> memref<i32> // error: as `varType`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.copyin varPtr(%i : index) -> index // error: needs a pointer or a descriptor
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.private varPtr(%a : memref<i32>) -> memref<i32> // error: a private copy without a recipe
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.reduction varPtr(%a : memref<i32>) -> memref<i32> // error: needs a recipe
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.private varPtr(%a : memref<i32>) recipe(@f) -> memref<i32> // error: no `acc.private.recipe`
  return
}

// -----

acc.private.recipe @r : memref<i32> init {
^entry(%x: memref<i32>):
  acc.yield %x : memref<i32>
}
func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.private varPtr(%a : memref<i32>) recipe(@r) -> memref<i32>
  acc.serial private(%d, %d : memref<i32>, memref<i32>) { // error: lists a value twice
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.data { // error: needs an operand or the attribute
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %b = memref.alloca() : memref<i32>
  acc.parallel dataOperands(%b : memref<i32>) { // error: needs data operands that come from
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.parallel copy(%a : memref<i32>) { // error: a data clause as a list of operands
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.parallel num_gangs({%i : index, %i : index, %i : index, %i : index}) { // error: at most three
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.parallel async(%i : index) { // error: `async` both with and without
  } attributes {asyncOnly = [#acc.device_type<none>]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.kernels wait({%i : index}) { // error: `wait` both with and without
  } attributes {waitOnly = [#acc.device_type<none>]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.serial if(%c) if(%c) { // error: can appear only once
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.create varPtr(%a : memref<i32>) -> memref<i32>
  acc.update dataOperands(%d : memref<i32>) // error: `acc.update_device`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %d = acc.create varPtr(%a : memref<i32>) -> memref<i32>
  acc.host_data dataOperands(%d : memref<i32>) { // error: `acc.use_device`
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %t = acc.declare_enter // error: at least one data operand
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.wait wait_devnum(%i : index) // error: `wait_devnum` without `wait`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.wait async(%i : index) attributes {async} // error: `async` both with and without
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.set if(%c) // error: needs `default_async`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.serial {
    acc.init // error: cannot be nested
    acc.yield
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: not marked `seq`
    acc.yield
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop gang control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: together with `seq`
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: more than one of `auto`
    acc.yield
  } attributes {seq = [#acc.device_type<none>], auto_ = [#acc.device_type<none>]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: `collapseDeviceType`
    acc.yield
  } attributes {seq = [#acc.device_type<none>], collapse = [1]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: `inclusiveUpperbound`
    acc.yield
  } attributes {seq = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true, true>}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop control(%k : index) = (%i : index) to (%i : index) step (%i : index) { // error: is unstructured
    acc.yield
  } attributes {seq = [#acc.device_type<none>], unstructured}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop { // error: lacks a nest
    scf.for %k = %i to %i step %i {
    }
    scf.for %k = %i to %i step %i {
    }
    acc.yield
  } attributes {seq = [#acc.device_type<none>], collapse = [2], collapseDeviceType = [#acc.device_type<none>]}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.loop { // error: has an empty region
  } attributes {seq = [#acc.device_type<none>], unstructured}
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.kernels {
    acc.yield // error: cannot end this region
  }
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.atomic.read %a = %a : memref<i32>, memref<i32>, i32 // error: the same address
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.atomic.write %a = %i : memref<i32>, index // error: has a value of type (index)
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  acc.atomic.capture {
    acc.atomic.write %a = %n : memref<i32>, i32 // error: do not make up an atomic capture
    acc.atomic.write %a = %n : memref<i32>, i32
  }
  return
}

// -----

acc.routine @r func(@f) gang seq // error: more than one of `gang`
func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  return
}

// -----

acc.routine @r func(@f) gang seq([#acc.device_type<host>]) // error: a level for all device types
func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  return
}

// -----

acc.private.recipe @r : memref<i32> init { // error: `init` region
^entry(%x: memref<f32>):
  acc.yield
}
func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  return
}

// -----

func.func private @f()
func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) { // error: defines `@f` a second time
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = arith.addi %y, %y : i32 // error: does not dominate
  %y = arith.constant 1 : i32
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  cf.cond_br %c, ^one, ^two
^one:
  %x = arith.constant 1 : i32
  cf.br ^two
^two:
  %y = arith.addi %x, %x : i32 // error: does not dominate
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  scf.if %c {
    %x = arith.constant 1 : i32
  }
  %y = arith.addi %x, %x : i32 // error: `%x` is not defined
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %n = arith.constant 1 : i32 // error: already defined
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = arith.addi %n, %n : i64 // error: has type `i32`, but is used as `i64`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = arith.addf %n, %n : i32 // error: needs a float
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = arith.extsi %n : i32 to i8 // error: must widen
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = arith.constant 256 : i8 // error: does not fit
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = "arith.addi"(%n) : (i32) -> i32 // error: cannot have 1 operands
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = "memref.alloc"(%i) <{operandSegmentSizes = array<i32: 2, 0>}> : (index) -> memref<?xi32> // error: `operandSegmentSizes`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = memref.load %a[%i] : memref<i32> // error: needs 0 indices
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = memref.alloc() : memref<?xi32> // error: one size for each `?`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = memref.alloc() : memref<4xi32>
  %y = memref.subview %x[3] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 3>> // error: exceeds the bounds
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = memref.get_global @absent : memref<i32> // error: no `memref.global`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  func.call @absent() : () -> () // error: no `func.func`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  func.call @f(%i) : (index) -> () // error: has arguments of type (index)
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  cf.br ^next(%n : i32) // error: has branch operands
^next:
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  cf.br ^absent // error: no block `^absent`
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  return // error: must be the last
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index, %n: i32, %c: i1) {
  %x = scf.if %c -> i32 { // error: needs an `else`
    scf.yield %n : i32
  }
  return
}
