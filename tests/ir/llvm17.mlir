// April 2023: separate data operations, with clauses as numbers, beside the lists. Regions need no terminator.
func.func @main() {
  %one = arith.constant 1 : i32
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  memref.store %one, %a[] : memref<i32>
  memref.store %one, %b[] : memref<i32>
  %device = acc.copyin varPtr(%a : memref<i32>) -> memref<i32> {decomposedFrom = 3}
  acc.serial dataOperands(%device : memref<i32>) copyin_readonly(%b : memref<i32>) {
    %x = memref.load %b[] : memref<i32>
    %sum = arith.addi %x, %one : i32
    memref.store %sum, %device[] : memref<i32>
  } attributes {waitAttr}
  acc.copyout accPtr(%device : memref<i32>) to varPtr(%a : memref<i32>) {dataClause = 4, decomposedFrom = 3}
  %zeroed = "acc.create"(%b) {dataClause = 8, operand_segment_sizes = array<i32: 1, 0, 0>} : (memref<i32>) -> memref<i32>
  acc.kernels dataOperands(%zeroed : memref<i32>) {
  } attributes {asyncAttr}
  "acc.delete"(%b, %zeroed) {decomposedFrom = 8, operand_segment_sizes = array<i32: 1, 1, 0>} : (memref<i32>, memref<i32>) -> ()
  acc.wait
  %total = memref.load %a[] : memref<i32>
  vector.print %total : i32
  return
}
