"builtin.module"() ({
  "acc.private.recipe"() <{sym_name = "private", type = memref<i32>}> ({
  ^bb0(%arg6: memref<i32>):
    %17 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "acc.yield"(%17) : (memref<i32>) -> ()
  }, {
  ^bb0(%arg5: memref<i32>):
    "memref.dealloc"(%arg5) : (memref<i32>) -> ()
    "acc.terminator"() : () -> ()
  }) : () -> ()
  "acc.reduction.recipe"() <{reductionOperator = #acc.reduction_operator<add>, sym_name = "sum", type = memref<i32>}> ({
  ^bb0(%arg4: memref<i32>):
    %15 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %16 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%15, %16) : (i32, memref<i32>) -> ()
    "acc.yield"(%16) : (memref<i32>) -> ()
  }, {
  ^bb0(%arg2: memref<i32>, %arg3: memref<i32>):
    %12 = "memref.load"(%arg2) : (memref<i32>) -> i32
    %13 = "memref.load"(%arg3) : (memref<i32>) -> i32
    %14 = "arith.addi"(%12, %13) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    "memref.store"(%14, %arg2) : (i32, memref<i32>) -> ()
    "acc.yield"(%arg2) : (memref<i32>) -> ()
  }) : () -> ()
  "acc.routine"() <{bindName = ["other"], bindNameDeviceType = [#acc.device_type<none>], func_name = "main", gang = [], gangDim = [1], gangDimDeviceType = [#acc.device_type<none>], sym_name = "routine"}> : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 4 : index}> : () -> index
    %3 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %4 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    %5 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%3, %4) : (i32, memref<i32>) -> ()
    %6 = "acc.private"(%5) <{dataClause = #acc<data_clause acc_private>, implicit = false, operandSegmentSizes = array<i32: 1, 0, 0, 0>, structured = true}> : (memref<i32>) -> memref<i32>
    "acc.parallel"(%4, %6) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0>, privatizations = [@private], reductionRecipes = [@sum]}> ({
      "acc.loop"(%0, %2, %1) <{gang = [#acc.device_type<none>], operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0, 0, 0, 0, 0>}> ({
      ^bb0(%arg1: index):
        "acc.atomic.read"(%4, %6) <{element_type = i32}> : (memref<i32>, memref<i32>) -> ()
        %10 = "memref.load"(%6) : (memref<i32>) -> i32
        %11 = "arith.addi"(%10, %3) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "memref.store"(%11, %4) : (i32, memref<i32>) -> ()
        "acc.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "acc.yield"() : () -> ()
    }) : (memref<i32>, memref<i32>) -> ()
    %7 = "acc.copyin"(%4) <{dataClause = #acc<data_clause acc_copyin>, implicit = false, operandSegmentSizes = array<i32: 1, 0, 0, 0>, structured = true}> : (memref<i32>) -> memref<i32>
    "acc.kernels"(%7) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 1>}> ({
      "acc.loop"(%0, %2, %1) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0, 0, 0, 0, 0>}> ({
      ^bb0(%arg0: index):
        "acc.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "acc.terminator"() : () -> ()
    }) : (memref<i32>) -> ()
    %8 = "acc.update_device"(%4) <{dataClause = #acc<data_clause acc_update_device>, implicit = false, operandSegmentSizes = array<i32: 1, 0, 0, 0>, structured = true}> : (memref<i32>) -> memref<i32>
    "acc.update"(%8) <{async = [#acc.device_type<none>], ifPresent, operandSegmentSizes = array<i32: 0, 0, 0, 1>, waitOnly = [#acc.device_type<none>]}> : (memref<i32>) -> ()
    "acc.wait"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>}> : () -> ()
    %9 = "memref.load"(%4) : (memref<i32>) -> i32
    "vector.print"(%9) <{punctuation = #vector.punctuation<newline>}> : (i32) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

