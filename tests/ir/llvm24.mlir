// The operations and the spelling of LLVM 24. Each comment derives the output of its function.
!row = memref<4xi32>
!cell = memref<i32>

// Block b sums b * 4 + t over its threads t, through a private copy of the term: 6 and 22.
func.func @sum_rows(%totals: memref<2xi32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %byte_count = arith.constant 8 : i64
  %device = acc.map_info varPtr(%totals : memref<2xi32>) varType(i32) size(%byte_count : i64) elementSize(4) name("totals")
      descKind(none) mapFlags(from) -> memref<2xi32>
  acc.kernel_environment dataOperands(%device : memref<2xi32>) {
    %blocks = acc.par_width %c2 par_dim(#acc.par_dim<block_x>)
    %threads = acc.par_width %c4 par_dim(#acc.par_dim<thread_x>)
    %handle = acc.privatize : () -> !acc.private_type<!cell>
    acc.compute_region launch(%block_count = %blocks, %thread_count = %threads) ins(%output = %device, %private = %handle)
        : (memref<2xi32>, !acc.private_type<!cell>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0 : i32
      scf.parallel (%block) = (%c0) to (%block_count) step (%c1) {
        %partial = acc.gpu_shared_memory {num_copies = 1 : i64, static_upper_bound_bytes = 4 : i64} : () -> !cell
        acc.predicate_region {
          memref.store %zero, %partial[] : !cell
        }
        scf.parallel (%thread) = (%c0) to (%thread_count) step (%c1) {
          %term = acc.private_local %private : (!acc.private_type<!cell>) -> !cell
          %offset = arith.muli %block, %thread_count : index
          %position = arith.addi %offset, %thread : index
          %value = arith.index_cast %position : index to i32
          memref.store %value, %term[] : !cell
          %loaded = memref.load %term[] : !cell
          acc.reduction_accumulate %loaded to %partial <add> par_dims(#acc<par_dims[thread_x]>) : i32 -> !cell
          scf.reduce
        } {acc.par_dims = #acc<par_dims[thread_x]>}
        acc.predicate_region {
          %total = memref.load %partial[] : !cell
          memref.store %total, %output[%block] : memref<2xi32>
        }
        scf.reduce
      } {acc.par_dims = #acc<par_dims[block_x]>}
      acc.yield
    } <{origin = "acc.parallel"}>
  }
  return
}

// Eight iterations increment the bin of their index modulo 4, so each bin grows by 2.
func.func @count_residues(%bins: !row) {
  %device = acc.copyin varPtr(%bins : !row) dataClause(acc_reduction) name("bins") -> !row
  acc.kernel_environment dataOperands(%device : !row) {
    %threads = acc.par_width par_dim(#acc.par_dim<thread_x>)
    acc.compute_region launch(%thread_count = %threads) ins(%original = %device) : (!row) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %partial = acc.reduction_init %original <add> : !row {
        %copy = memref.alloca() : !row
        linalg.fill ins(%zero : i32) outs(%copy : !row)
        acc.yield %copy : !row
      }
      scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
        %bin = arith.remui %i, %c4 : index
        %old = memref.load %partial[%bin] : !row
        %new = arith.addi %old, %one : i32
        memref.store %new, %partial[%bin] : !row
        scf.reduce
      } {acc.par_dims = #acc<par_dims[thread_x]>}
      %bounds = acc.bounds extent(%c4 : index)
      acc.reduction_accumulate_array %partial bounds(%bounds) <add> par_dims(#acc<par_dims[thread_x]>) : !row
      acc.predicate_region {
        acc.reduction_combine_region %partial into %original : !row {
          linalg.add ins(%original, %partial : !row, !row) outs(%original : !row)
        }
      }
      acc.yield
    } <{origin = "acc.parallel"}>
  }
  acc.copyout accPtr(%device : !row) to varPtr(%bins : !row) dataClause(acc_reduction) name("bins")
  return
}

// `maxnumf` ignores the NaN, and the device is `acc_device_not_host`: 2.5.
func.func @find_maximum(%maximum: memref<f32>) {
  %device = acc.copyin varPtr(%maximum : memref<f32>) dataClause(acc_copy) structured(true) implicit(true) name("maximum") -> memref<f32>
  acc.kernel_environment dataOperands(%device : memref<f32>) async {
    %handle = acc.privatize : () -> !acc.private_type<memref<f32>>
    acc.compute_region ins(%original = %device, %private = %handle) : (memref<f32>, !acc.private_type<memref<f32>>) {
      %not_host = arith.constant 4 : i32
      %is_device = acc.on_device %not_host : i32 -> i1
      %on_device = arith.constant 2.5 : f32
      %on_host = arith.constant -1.0 : f32
      %value = arith.select %is_device, %on_device, %on_host : f32
      %partial = acc.unwrap_private %private : !acc.private_type<memref<f32>> to memref<f32>
      memref.store %value, %partial[] : memref<f32>
      acc.reduction_combine %partial into %original <maxnumf> : memref<f32>
      acc.yield
    } <{origin = "acc.serial"}>
  }
  acc.copyout accPtr(%device : memref<f32>) async to varPtr(%maximum : memref<f32>) dataClause(acc_copy) name("maximum")
  acc.wait
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %totals = memref.alloc() alignment = 64 : memref<2xi32>
  call @sum_rows(%totals) : (memref<2xi32>) -> ()
  %pair = vector.load %totals[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %pair : vector<2xi32>
  memref.dealloc %totals : memref<2xi32>

  %bins = memref.alloca() : !row
  %initial = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  vector.store %initial, %bins[%c0] : !row, vector<4xi32>
  call @count_residues(%bins) : (!row) -> ()
  %final = vector.load %bins[%c0] : !row, vector<4xi32>
  vector.print %final : vector<4xi32>

  %maximum = memref.alloca() : memref<f32>
  %nan = arith.constant 0x7FC00000 : f32
  memref.store %nan, %maximum[] : memref<f32>
  call @find_maximum(%maximum) : (memref<f32>) -> ()
  %result = memref.load %maximum[] : memref<f32>
  vector.print %result : f32
  return
}
