// A complex accumulator that nothing initializes starts with the identity: (1 + i)^4 is -4.
!cell = memref<complex<f32>>
func.func @main() {
  %c4 = arith.constant 4 : index
  %threads = acc.par_width %c4 par_dim(#acc.par_dim<thread_x>)
  acc.compute_region launch(%thread_count = %threads) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %product = memref.alloca() : !cell
    %factor = complex.constant [1.0 : f32, 1.0 : f32] : complex<f32>
    scf.parallel (%thread) = (%c0) to (%thread_count) step (%c1) {
      acc.reduction_accumulate %factor to %product <mul> par_dims(#acc<par_dims[thread_x]>) : complex<f32> -> !cell
      scf.reduce
    } {acc.par_dims = #acc<par_dims[thread_x]>}
    acc.predicate_region {
      %value = memref.load %product[] : !cell
      %real_part = complex.re %value : complex<f32>
      vector.print %real_part : f32
    }
    acc.yield
  } <origin = "acc.parallel">
  return
}
