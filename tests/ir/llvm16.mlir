// LLVM 16: a clause is a list of operands on its construct.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %two = arith.constant 2 : i64
  %yes = arith.constant true
  %a = memref.alloca() : memref<4xi64>
  %b = memref.alloca(%c4) : memref<?xi64>
  %sum = memref.alloca() : memref<i64>
  %scratch = memref.alloca() : memref<i64>
  %start = memref.alloca() : memref<i64>
  memref.store %two, %sum[] : memref<i64>
  memref.store %two, %start[] : memref<i64>
  acc.enter_data async(%two : i64) create_zero(%b : memref<?xi64>)
  acc.data if(%yes) copy(%sum : memref<i64>) copyout(%a : memref<4xi64>) {
    acc.parallel wait(%two : i64, %c1 : index) num_gangs(%two : i64) vector_length(%two : i64) reduction(%sum : memref<i64>) present(%a : memref<4xi64>, %b : memref<?xi64>) firstprivate(%start : memref<i64>) {
      acc.loop gang(num=%two : i64, static=%two : i64) vector private(%scratch : memref<i64>) {
        scf.for %i = %c0 to %c4 step %c1 {
          %value = memref.load %start[] : memref<i64>
          memref.store %value, %scratch[] : memref<i64>
          memref.store %value, %a[%i] : memref<4xi64>
          %old = memref.load %sum[] : memref<i64> // accsim: allow(invalid-reduction)
          %new = arith.addi %old, %value : i64
          memref.store %new, %sum[] : memref<i64>
        }
        acc.yield
      } attributes {collapse = 1}
      acc.loop {
        acc.yield
      } attributes {seq}
      acc.yield
    } attributes {defaultAttr = #acc<defaultvalue none>, reductionOp = #acc<reduction_op redop_add>}
    acc.terminator
  }
  acc.update wait_devnum(%c0 : index) wait(%two : i64) host(%b : memref<?xi64>) attributes {async}
  acc.exit_data delete(%b : memref<?xi64>) attributes {finalize, wait}
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    scf.yield
  }
  %both:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%two, %c1) -> (i64, index) {
    scf.reduce(%two) : i64 {
    ^merge(%x: i64, %y: i64):
      %z = arith.muli %x, %y : i64
      scf.reduce.return %z : i64
    }
    scf.reduce(%i) : index {
    ^merge(%x: index, %y: index):
      %z = arith.addi %x, %y : index
      scf.reduce.return %z : index
    }
  }
  vector.print %both#0 : i64
  vector.print %both#1 : index
  %total = memref.load %sum[] : memref<i64>
  vector.print %total : i64
  return
}
