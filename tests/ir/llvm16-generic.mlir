"builtin.module"() ({
  "func.func"() ({
    %0 = "arith.constant"() {value = 0 : index} : () -> index
    %1 = "arith.constant"() {value = 1 : index} : () -> index
    %2 = "arith.constant"() {value = 4 : index} : () -> index
    %3 = "arith.constant"() {value = 2 : i64} : () -> i64
    %4 = "arith.constant"() {value = true} : () -> i1
    %5 = "memref.alloca"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<4xi64>
    %6 = "memref.alloca"(%2) {operand_segment_sizes = array<i32: 1, 0>} : (index) -> memref<?xi64>
    %7 = "memref.alloca"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<i64>
    %8 = "memref.alloca"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<i64>
    %9 = "memref.alloca"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<i64>
    "memref.store"(%3, %7) : (i64, memref<i64>) -> ()
    "memref.store"(%3, %9) : (i64, memref<i64>) -> ()
    "acc.enter_data"(%3, %6) {operand_segment_sizes = array<i32: 0, 1, 0, 0, 0, 0, 1, 0>} : (i64, memref<?xi64>) -> ()
    "acc.data"(%4, %7, %5) ({
      "acc.parallel"(%3, %1, %3, %3, %7, %5, %6, %9) ({
        "acc.loop"(%3, %3, %8) ({
          "scf.for"(%0, %2, %1) ({
          ^bb0(%arg0: index):
            %12 = "memref.load"(%9) : (memref<i64>) -> i64
            "memref.store"(%12, %8) : (i64, memref<i64>) -> ()
            "memref.store"(%12, %5, %arg0) : (i64, memref<4xi64>, index) -> ()
            %13 = "memref.load"(%7) : (memref<i64>) -> i64
            %14 = "arith.addi"(%13, %12) : (i64, i64) -> i64
            "memref.store"(%14, %7) : (i64, memref<i64>) -> ()
            "scf.yield"() : () -> ()
          }) : (index, index, index) -> ()
          "acc.yield"() : () -> ()
        }) {collapse = 1 : i64, exec_mapping = 5 : i64, operand_segment_sizes = array<i32: 1, 1, 0, 0, 0, 1, 0>} : (i64, i64, memref<i64>) -> ()
        "acc.loop"() ({
          "acc.yield"() : () -> ()
        }) {exec_mapping = 0 : i64, operand_segment_sizes = array<i32: 0, 0, 0, 0, 0, 0, 0>, seq} : () -> ()
        "acc.yield"() : () -> ()
      }) {defaultAttr = #acc<defaultvalue none>, operand_segment_sizes = array<i32: 0, 2, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1>, reductionOp = #acc<reduction_op redop_add>} : (i64, index, i64, i64, memref<i64>, memref<4xi64>, memref<?xi64>, memref<i64>) -> ()
      "acc.terminator"() : () -> ()
    }) {operand_segment_sizes = array<i32: 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0>} : (i1, memref<i64>, memref<4xi64>) -> ()
    "acc.update"(%0, %3, %6) {async, operand_segment_sizes = array<i32: 0, 0, 1, 1, 0, 1, 0>} : (index, i64, memref<?xi64>) -> ()
    "acc.exit_data"(%6) {finalize, operand_segment_sizes = array<i32: 0, 0, 0, 0, 0, 1, 0>, wait} : (memref<?xi64>) -> ()
    "scf.parallel"(%0, %1, %1) ({
    ^bb0(%arg0: index):
      "scf.yield"() : () -> ()
    }) {operand_segment_sizes = array<i32: 1, 1, 1, 0>} : (index, index, index) -> ()
    %10:2 = "scf.parallel"(%0, %2, %1, %3, %1) ({
    ^bb0(%arg0: index):
      "scf.reduce"(%3) ({
      ^bb0(%arg1: i64, %arg2: i64):
        %12 = "arith.muli"(%arg1, %arg2) : (i64, i64) -> i64
        "scf.reduce.return"(%12) : (i64) -> ()
      }) : (i64) -> ()
      "scf.reduce"(%arg0) ({
      ^bb0(%arg1: index, %arg2: index):
        %12 = "arith.addi"(%arg1, %arg2) : (index, index) -> index
        "scf.reduce.return"(%12) : (index) -> ()
      }) : (index) -> ()
      "scf.yield"() : () -> ()
    }) {operand_segment_sizes = array<i32: 1, 1, 1, 2>} : (index, index, index, i64, index) -> (i64, index)
    "vector.print"(%10#0) : (i64) -> ()
    "vector.print"(%10#1) : (index) -> ()
    %11 = "memref.load"(%7) : (memref<i64>) -> i64
    "vector.print"(%11) : (i64) -> ()
    "func.return"() : () -> ()
  }) {function_type = () -> (), sym_name = "main"} : () -> ()
}) : () -> ()

