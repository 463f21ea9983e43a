// `acc.reduction_accumulate` gives its target the total over the threads, whatever the target held.
!cell = memref<index>
func.func @main() {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca() : memref<4xindex>
  %device = acc.create varPtr(%a : memref<4xindex>) dataClause(acc_copyout) synthetic <modifiers = [zero]> -> memref<4xindex>
  %blocks = acc.par_width %c2 par_dim(#acc.par_dim<block_x>)
  %threads = acc.par_width %c4 par_dim(#acc.par_dim<thread_x>)
  acc.data dataOperands(%device : memref<4xindex>) {
    %handle = acc.privatize : () -> !acc.private_type<!cell>
    acc.compute_region launch(%thread_count = %threads) ins(%output = %device, %private = %handle)
        : (memref<4xindex>, !acc.private_type<!cell>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %row_count = arith.constant 2 : index
      // Each row starts a new total: 0 + 1 + 2 + 3, and then 1 + 2 + 3 + 4.
      %total = acc.private_local %private : (!acc.private_type<!cell>) -> !cell
      scf.for %row = %c0 to %row_count step %c1 {
        scf.parallel (%thread) = (%c0) to (%thread_count) step (%c1) {
          %term = arith.addi %row, %thread : index
          acc.reduction_accumulate %term to %total <add> par_dims(#acc<par_dims[thread_x]>) : index -> !cell
          scf.reduce
        } {acc.par_dims = #acc<par_dims[thread_x]>}
        acc.predicate_region {
          %value = memref.load %total[] : !cell
          memref.store %value, %output[%row] : memref<4xindex>
        }
      }
      // Each of the 4 threads counts to 1 in its own copy.
      %count = memref.alloca() : !cell
      memref.store %c0, %count[] : !cell
      scf.parallel (%thread) = (%c0) to (%thread_count) step (%c1) {
        %old = memref.load %count[] : !cell
        %new = arith.addi %old, %c1 : index
        memref.store %new, %count[] : !cell
        %own = memref.load %count[] : !cell
        acc.reduction_accumulate %own to %count <add> par_dims(#acc<par_dims[thread_x]>) : index -> !cell
        scf.reduce
      } {acc.par_dims = #acc<par_dims[thread_x]>}
      acc.predicate_region {
        %value = memref.load %count[] : !cell
        memref.store %value, %output[%row_count] : memref<4xindex>
      }
      acc.yield
    } <origin = "acc.parallel">
    // Only the first block stores its increment, so the loads of the others are no race.
    acc.compute_region launch(%block_count = %blocks) ins(%output = %device) : (memref<4xindex>) {
      %c3 = arith.constant 3 : index
      %old = memref.load %output[%c3] : memref<4xindex>
      %new = arith.addi %old, %c3 : index
      acc.predicate_region {
        memref.store %new, %output[%c3] : memref<4xindex>
      } {acc.active_par_dims = #acc<active_par_dims[]>}
      acc.yield
    } <origin = "acc.kernels">
    acc.terminator
  }
  acc.copyout accPtr(%device : memref<4xindex>) to varPtr(%a : memref<4xindex>)
  affine.for %i = 0 to 4 {
    %element = affine.load %a[%i] : memref<4xindex>
    vector.print %element : index
  }
  return
}
