// The custom forms of the dialects around `acc`.
memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, -2], [3, 4]]> {alignment = 8}
memref.global @flags : memref<3xi1> = dense<[true, false, true]>
memref.global @splat : memref<4xf64> = dense<0.25>
memref.global @blank : memref<2xi32> = uninitialized
func.func private @declared(i32 {llvm.signext}, (i32) -> i32) -> (f32, index)

func.func @twice(%n: i32) -> i32 {
  %sum = arith.addi %n, %n overflow<nsw, nuw> : i32
  return %sum : i32
}

func.func @numbers(%n: i32, %x: f32, %i: index) -> f32 {
  %true = arith.constant true
  %byte = arith.constant 255 : i8
  %wide = arith.constant -170141183460469231731687303715884105728 : i128
  %tiny = arith.constant 1.0e-45 : f32
  %nan = arith.constant 0x7FC00001 : f32
  %half = arith.constant -0.1 : f16
  %long = arith.constant 1.5 : f80
  %lanes = arith.constant dense<[1, 2]> : vector<2xi32>
  %mask = arith.cmpi slt, %lanes, %lanes : vector<2xi32>
  %blend = arith.select %mask, %lanes, %lanes : vector<2xi1>, vector<2xi32>
  %quotient = arith.divsi %n, %n exact : i32
  %low, %carry = arith.addui_extended %n, %n : i32, i1
  %product:2 = arith.mulsi_extended %n, %n : i32
  %less = arith.cmpf ult, %x, %tiny fastmath<nnan,ninf> : f32
  %chosen = arith.select %less, %product#1, %low : i32
  %short = arith.trunci %chosen overflow<nsw> : i32 to i8
  %rounded = arith.truncf %x toward_zero : f32 to f16
  %double = arith.extf %x : f32 to f64
  %bits = arith.bitcast %x : f32 to i32
  %position = arith.index_cast %n : i32 to index
  %fused = math.fma %x, %x, %x : f32
  %clamped = math.clampf %x to [%tiny, %fused] : f32
  %power = math.fpowi %x, %n : f32, i32
  %sin, %cos = math.sincos %x : f32
  %finite = math.isfinite %sin : f32
  %ones = math.ctpop %n : i32
  %z = complex.create %sin, %cos : complex<f32>
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %turned = complex.mul %z, %unit fastmath<contract> : complex<f32>
  %cubed = complex.powi %z, %n : complex<f32>, i32
  %same = complex.eq %z, %turned : complex<f32>
  %size = complex.abs %turned : complex<f32>
  %seven = index.constant 7
  %next = index.add %i, %seven
  %below = index.cmp ult(%i, %next)
  %no = index.bool.constant false
  %width = index.sizeof
  %narrow = index.casts %width : index to i32
  %opaque = builtin.unrealized_conversion_cast %n, %x : i32, f32 to i64
  return %size : f32
}

func.func @views(%m: memref<4x4xf32>, %bytes: memref<64xi8>, %i: index, %x: f32) {
  %heap = memref.alloc(%i) {alignment = 64} : memref<?xf32>
  %grown = memref.realloc %heap(%i) : memref<?xf32> to memref<?xf32>
  %any = memref.cast %grown : memref<?xf32> to memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %extent = memref.dim %grown, %i : memref<?xf32>
  %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32> into memref<16xf32>
  %tall = memref.expand_shape %flat [[0, 1]] output_shape [8, 2] : memref<16xf32> into memref<8x2xf32>
  %odd = memref.reinterpret_cast %m to offset: [1], sizes: [%i], strides: [2] : memref<4x4xf32> to memref<?xf32, strided<[2], offset: 1>>
  %turned = memref.transpose %m (r, c) -> (c, r) : memref<4x4xf32> to memref<4x4xf32, strided<[1, 4]>>
  %floats = memref.view %bytes[%i][] : memref<64xi8> to memref<4xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<4x4xf32> -> memref<f32>, index, index, index, index, index
  %address = memref.extract_aligned_pointer_as_index %m : memref<4x4xf32> -> index
  %aligned = memref.assume_alignment %m, 16 : memref<4x4xf32>
  %far = memref.memory_space_cast %floats : memref<4xf32> to memref<4xf32, 1>
  memref.copy %row, %floats : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32>
  memref.prefetch %m[%i, %i], write, locality<3>, data : memref<4x4xf32>
  %old = memref.atomic_rmw maxnumf %x, %m[%i, %i] : (f32, memref<4x4xf32>) -> f32
  %new = memref.generic_atomic_rmw %flat[%i] : memref<16xf32> {
  ^entry(%current: f32):
    memref.atomic_yield %current : f32
  }
  memref.alloca_scope {
    %cell = memref.alloca() : memref<f32>
    memref.store %x, %cell[] : memref<f32>
  }
  memref.dealloc %grown : memref<?xf32>
  return
}

func.func @pointers(%n: i32) {
  %top = llvm.intr.stacksave : !llvm.ptr
  %cell = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.store %n, %cell : i32, !llvm.ptr
  %back = llvm.load volatile %cell : !llvm.ptr -> i32
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.intr.stackrestore %top : !llvm.ptr
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %table = memref.get_global @table : memref<2x2xi32>
  %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%partial = %one) -> i32 {
    %element = memref.load %table[%i, %i] : memref<2x2xi32>
    %more = arith.addi %partial, %element : i32
    scf.yield %more : i32
  }
  scf.for unsigned %k = %one to %nine step %nine : i32 {
    vector.print %k : i32 punctuation <comma>
  }
  %twice = func.constant @twice : (i32) -> i32
  %grown = scf.while (%n = %sum) : (i32) -> i32 {
    %small = arith.cmpi slt, %n, %nine : i32
    scf.condition(%small) %n : i32
  } do {
  ^body(%n: i32):
    %doubled = func.call_indirect %twice(%n) : (i32) -> i32
    scf.yield %doubled : i32
  }
  %total = scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c2) step (%c1, %c1) init (%one) -> i32 {
    scf.reduce(%grown : i32) {
    ^merge(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
  }
  scf.forall (%i, %j) in (%c1, 2) {
  }
  scf.forall (%i) = (1) to (%c2) step (3) {
  }
  %picked = scf.index_switch %c2 -> i32
  case 2 {
    scf.yield %total : i32
  }
  default {
    scf.yield %one : i32
  }
  %large = arith.cmpi sgt, %picked, %nine : i32
  %either = scf.if %large -> i32 {
    %called = func.call @twice(%picked) : (i32) -> i32
    scf.yield %called : i32
  } else {
    scf.yield %one : i32
  }
  scf.execute_region {
    vector.print str "a \"tab\"\t\E2\82\AC\n"
    scf.yield
  }
  cf.assert %large, "too small"
  cf.br ^define
^use(%value: i32):
  %late = arith.addi %early, %value : i32
  cf.cond_br %large, ^done(%late : i32), ^done(%one : i32)
^define:
  %early = arith.muli %either, %either : i32
  cf.switch %early : i32, [default: ^use(%one : i32), -1: ^done(%nine : i32), 4: ^use(%nine : i32)]
^done(%result: i32):
  vector.print %result : i32
  %x = arith.constant 0.5 : f32
  %matrix = memref.alloca() : memref<4x4xf32>
  %bytes = memref.alloca() : memref<64xi8>
  func.call @views(%matrix, %bytes, %c0, %x) : (memref<4x4xf32>, memref<64xi8>, index, f32) -> ()
  func.call @pointers(%one) : (i32) -> ()
  %size = func.call @numbers(%nine, %x, %c1) : (i32, f32, index) -> f32
  return
}
