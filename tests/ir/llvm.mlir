// The `llvm` dialect. The tests compare the output with mlir-runner's.
!node = !llvm.struct<"node", (i8, array<3 x i32>, ptr)>
llvm.mlir.global internal constant @format("%d %ld %.2f\0A\00")
llvm.mlir.global private @table(dense<[3, 1, 4]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.global internal @root() : !node {
  %zero = llvm.mlir.zero : !node
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %linked = llvm.insertvalue %table, %zero[2] : !node
  %seven = llvm.mlir.constant(7 : i32) : i32
  %filled = llvm.insertvalue %seven, %linked[1, 1] : !node
  llvm.return %filled : !node
}
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func internal @show(%narrow: i32, %wide: i64, %real: f64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%format, %narrow, %wide, %real) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i64, f64) -> i32
  llvm.return
}

llvm.func internal @divide(%left: i32 {llvm.noundef}, %right: i32) -> !llvm.struct<(i32, i32)> {
  %quotient = llvm.sdiv %left, %right : i32
  %remainder = llvm.urem %left, %right : i32
  %empty = llvm.mlir.poison : !llvm.struct<(i32, i32)>
  %half = llvm.insertvalue %quotient, %empty[0] : !llvm.struct<(i32, i32)>
  %pair = llvm.insertvalue %remainder, %half[1] : !llvm.struct<(i32, i32)>
  llvm.return %pair : !llvm.struct<(i32, i32)>
}

// It changes only its own copy of the node.
llvm.func internal @clear(%node: !llvm.ptr {llvm.byval = !node}) -> i32 {
  %member = llvm.getelementptr %node[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !node
  %old = llvm.load %member : !llvm.ptr -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.store %zero, %member : i32, !llvm.ptr
  llvm.return %old : i32
}

llvm.func @main() {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %big = llvm.mlir.constant(-2147483641 : i32) : i32
  %root = llvm.mlir.addressof @root : !llvm.ptr
  %copy = llvm.alloca %one x !node {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %value = llvm.load %root : !llvm.ptr -> !node
  %numbers = llvm.extractvalue %value[1] : !node
  %again = llvm.insertvalue %numbers, %value[1] : !node
  llvm.store %again, %copy : !node, !llvm.ptr
  %table = llvm.extractvalue %again[2] : !node
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %member = llvm.getelementptr inbounds|nuw %copy[0, 1, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !node
  %entry = llvm.getelementptr %table[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %divisor = llvm.load %entry atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %old = llvm.atomicrmw add %member, %big acq_rel : !llvm.ptr, i32
  %sum = llvm.load volatile %member : !llvm.ptr -> i32
  %divide = llvm.mlir.addressof @divide : !llvm.ptr
  %pair = llvm.call %divide(%sum, %divisor) : !llvm.ptr, (i32, i32) -> !llvm.struct<(i32, i32)>
  %quotient = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i32)>
  %remainder = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i32)>
  %checked = "llvm.intr.smul.with.overflow"(%quotient, %divisor) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %overflows = llvm.extractvalue %checked[1] : !llvm.struct<(i32, i1)>
  %rotated = llvm.intr.fshl(%quotient, %remainder, %divisor) : (i32, i32, i32) -> i32
  %chosen = llvm.select %overflows, %old, %rotated : i1, i32
  %wide = llvm.zext %quotient : i32 to i64
  %real = llvm.sitofp %remainder : i32 to f64
  %negated = llvm.fneg %real {fastmathFlags = #llvm.fastmath<contract>} : f64
  %fused = llvm.intr.fmuladd(%real, %real, %negated) : (f64, f64, f64) -> f64
  llvm.call @show(%chosen, %wide, %fused) : (i32, i64, f64) -> ()
  %next = llvm.add %i, %one overflow<nsw, nuw> : i32
  llvm.switch %next : i32, ^loop(%next : i32) [
    3: ^done
  ]
^done:
  %three = llvm.mlir.constant(3 : i32) : i32
  %exchange = llvm.cmpxchg %table, %three, %big acq_rel monotonic : !llvm.ptr, i32
  %is_exchanged = llvm.extractvalue %exchange[1] : !llvm.struct<(i32, i1)>
  %is_different = llvm.icmp "ne" %table, %root : !llvm.ptr
  %both = llvm.and %is_exchanged, %is_different : i1
  %flag = llvm.sext %both : i1 to i64
  %stored = llvm.load %table : !llvm.ptr -> i32
  %bits = llvm.mlir.constant(4611686018427387904 : i64) : i64
  %two = llvm.bitcast %bits : i64 to f64
  %root_of_two = llvm.intr.sqrt(%two) : (f64) -> f64
  llvm.call @show(%stored, %flag, %root_of_two) : (i32, i64, f64) -> ()

  // Only one member has a value.
  %node_count = llvm.mlir.constant(1 : i32) : i32
  %original = llvm.alloca %node_count x !node : (i32) -> !llvm.ptr
  %defined = llvm.getelementptr %original[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !node
  llvm.store %node_count, %defined : i32, !llvm.ptr
  %first_call = llvm.call @clear(%original) : (!llvm.ptr {llvm.byval = !node}) -> i32
  %second_call = llvm.call @clear(%original) : (!llvm.ptr {llvm.byval = !node}) -> i32
  llvm.call @show(%second_call, %flag, %two) : (i32, i64, f64) -> ()
  llvm.return
}
