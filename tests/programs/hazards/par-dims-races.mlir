// The iterations of an `scf.parallel` conflict only across the dimensions in its `acc.par_dims`.
func.func @main() {
  %c2 = arith.constant 2 : index
  %a = memref.alloca() : memref<4xindex>
  %device = acc.create varPtr(%a : memref<4xindex>) name("a") -> memref<4xindex>
  acc.kernel_environment dataOperands(%device : memref<4xindex>) {
    %blocks = acc.par_width %c2 par_dim(#acc.par_dim<block_x>)
    %threads = acc.par_width %c2 par_dim(#acc.par_dim<thread_x>)
    acc.compute_region launch(%block_count = %blocks, %thread_count = %threads) ins(%output = %device) : (memref<4xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.parallel (%block) = (%c0) to (%block_count) step (%c1) {
        scf.parallel (%i) = (%c0) to (%thread_count) step (%c1) {
          memref.store %i, %output[%block] : memref<4xindex>
          scf.reduce
        } {acc.par_dims = #acc<par_dims[sequential]>}
        %shared = arith.addi %block, %block_count : index
        scf.parallel (%thread) = (%c0) to (%thread_count) step (%c1) {
          memref.store %thread, %output[%shared] : memref<4xindex> // expect: loop-race
          scf.reduce
        } {acc.par_dims = #acc<par_dims[thread_x]>}
        scf.reduce
      } {acc.par_dims = #acc<par_dims[block_x]>}
      acc.yield
    } <{origin = "acc.parallel"}>
  }
  acc.delete accPtr(%device : memref<4xindex>) dataClause(acc_create) name("a")
  acc.kernel_environment dataOperands(%device : memref<4xindex>) {
    %blocks = acc.par_width %c2 par_dim(#acc.par_dim<block_x>)
    acc.compute_region launch(%block_count = %blocks) ins(%output = %device) : (memref<4xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.parallel (%block) = (%c0) to (%block_count) step (%c1) {
        memref.store %block, %output[%block] : memref<4xindex> // expect: gang-race
        scf.reduce
      } {acc.par_dims = #acc<par_dims[block_x]>}
      // No barrier separates two loops of blocks.
      scf.parallel (%block) = (%c0) to (%block_count) step (%c1) {
        %other = arith.subi %c1, %block : index
        %value = memref.load %output[%other] : memref<4xindex> // expect: gang-race
        %own = arith.addi %block, %block_count : index
        memref.store %value, %output[%own] : memref<4xindex>
        scf.reduce
      } {acc.par_dims = #acc<par_dims[block_x]>}
      acc.yield
    } <{origin = "acc.parallel"}>
  }
  acc.delete accPtr(%device : memref<4xindex>) dataClause(acc_create) name("a")
  return
}
