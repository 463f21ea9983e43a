// One-dimensional vectors and `ub`. The tests compare the output with mlir-runner's, also after each lowering.
!ints = vector<4xi32>
!reals = vector<4xf32>
!mask = vector<4xi1>
!row = memref<6xf32>
memref.global "private" @data : !row = dense<[1.5, -2.0, 3.25, 4.0, -5.5, 6.0]>

func.func private @scale(%values: !reals, %factor: f32) -> !reals {
  %factors = vector.broadcast %factor : f32 to !reals
  %scaled = vector.fma %values, %factors, %values : !reals
  return %scaled : !reals
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %padding = arith.constant 9.0 : f32
  %offsets = arith.constant dense<[4, 0, -1, 2]> : !ints
  %data = memref.get_global @data : !row
  %head = vector.load %data[%c1] : !row, !reals
  %tail = vector.transfer_read %data[%c3], %padding : !row, !reals
  vector.print %tail : !reals
  %grown = scf.for %i = %c0 to %c3 step %c1 iter_args(%carried = %head) -> !reals {
    %next = func.call @scale(%carried, %padding) : (!reals, f32) -> !reals
    scf.yield %next : !reals
  }
  %is_less = arith.cmpf olt, %grown, %tail : !reals
  vector.print %is_less : !mask
  %smaller = arith.select %is_less, %grown, %tail : !mask, !reals
  %magnitude = math.absf %smaller : !reals
  %integers = arith.fptosi %magnitude : !reals to !ints
  %shifted = arith.subi %integers, %offsets : !ints
  %least = vector.reduction <minsi>, %shifted : !ints into i32
  %sum = vector.reduction <add>, %magnitude, %padding : !reals into f32
  vector.print %least : i32
  vector.print %sum : f32

  %poison = ub.poison : !reals
  %mask = vector.create_mask %c3 : !mask
  %gathered = vector.gather %data[%c1][%offsets], %mask, %tail : !row, !ints, !mask, !reals into !reals
  %element = vector.extract %gathered[%c1] : f32 from !reals
  %inserted = vector.insert %element, %poison [2] : f32 into !reals
  %mixed = vector.shuffle %gathered, %inserted [6, 2, 0] : !reals, !reals
  vector.print %mixed : vector<3xf32>
  %slice = vector.extract_strided_slice %gathered {offsets = [1], sizes = [2], strides = [1]} : !reals to vector<2xf32>
  %patched = vector.insert_strided_slice %slice, %tail {offsets = [2], strides = [1]} : vector<2xf32> into !reals
  vector.maskedstore %data[%c3], %mask, %patched : !row, !mask, !reals
  vector.compressstore %data[%c0], %is_less, %smaller : !row, !mask, !reals
  %first_two = vector.constant_mask [2] : !mask
  %loaded = vector.maskedload %data[%c0], %first_two, %patched : !row, !mask, !reals into !reals
  vector.print %loaded : !reals
  vector.transfer_write %loaded, %data[%c3] : !reals, !row
  %all = vector.load %data[%c0] : !row, vector<6xf32>
  vector.print %all : vector<6xf32>
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex>
  return
}
