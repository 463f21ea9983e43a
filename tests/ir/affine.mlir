// The `affine` and `linalg` dialects. The tests compare the output with mlir-runner's, also after each lowering.
#skew = affine_map<(d0, d1)[s0] -> (d0 * 3 - d1 + s0, -d0 mod 4, (d1 - 9) floordiv 2, (d1 - 9) ceildiv 2)>
#triangle = affine_set<(i, j)[n] : (i - j >= 0, j <= n - 3)>
!matrix = memref<3x3xi32>
memref.global "private" constant @kernel : memref<2xf32> = dense<[0.5, -2.0]>

func.func @show(%m: !matrix) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %element = affine.load %m[%i, %j] : !matrix
      vector.print %element : i32
    }
  }
  return
}

func.func @loops(%n: index) {
  %zero = arith.constant 0 : index
  %total = affine.for %i = max affine_map<()[s0] -> (1, s0 - 4)>()[%n] to min affine_map<()[s0] -> (9, s0 * 2)>()[%n] step 3
      iter_args(%sum = %zero) -> index {
    %low = affine.min #skew(%i, %n)[%n]
    %high = affine.max #skew(%i, %n)[%n]
    %remainder = affine.apply affine_map<(d0) -> (-d0 mod 4 + (d0 - 9) ceildiv 2 + 20)>(%i)
    %term = affine.if #triangle(%i, %i)[%n] -> index {
      affine.yield %high : index
    } else {
      %difference = arith.subi %remainder, %low : index
      affine.yield %difference : index
    }
    %next = arith.addi %sum, %term : index
    affine.yield %next : index
  }
  vector.print %total : index
  %sum, %union = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 3)) to (symbol(%n), min(8, symbol(%n) * 2)) step (1, 2)
      reduce ("addi", "ori") -> (i32, i32) {
    %linear = affine.linearize_index [%i, %j] by (%n, 8) : index
    %value = arith.index_cast %linear : index to i32
    affine.yield %value, %value : i32, i32
  }
  vector.print %sum : i32
  vector.print %union : i32
  %parts:3 = affine.delinearize_index %total into (100, %n, 2) : index, index, index
  vector.print %parts#0 : index
  vector.print %parts#1 : index
  vector.print %parts#2 : index
  return
}

func.func @main() {
  %n = arith.constant 5 : index
  call @loops(%n) : (index) -> ()
  %zero = arith.constant 0 : i32
  %a = memref.alloc() : !matrix
  %b = memref.alloca() : !matrix
  %c = memref.alloca() : !matrix
  %row = memref.alloca() : memref<3xi32>
  %scalar = memref.alloca() : memref<i32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : !matrix) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %position = affine.apply affine_map<(i, j) -> (i * 5 - j + 1)>(%i, %j)
    %value = arith.index_cast %position : index to i32
    linalg.yield %value : i32
  }
  linalg.transpose ins(%a : !matrix) outs(%b : !matrix) permutation = [1, 0]
  linalg.fill ins(%zero : i32) outs(%c : !matrix)
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  call @show(%c) : (!matrix) -> ()
  linalg.fill ins(%zero : i32) outs(%row : memref<3xi32>)
  linalg.reduce { arith.addi } ins(%c : !matrix) outs(%row : memref<3xi32>) dimensions = [1]
  linalg.broadcast ins(%row : memref<3xi32>) outs(%b : !matrix) dimensions = [0]
  linalg.map { arith.subi } ins(%b, %a : !matrix, !matrix) outs(%c : !matrix)
  linalg.max ins(%c, %b : !matrix, !matrix) outs(%c : !matrix)
  linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%c, %a : !matrix, !matrix) outs(%b : !matrix)
  call @show(%b) : (!matrix) -> ()
  linalg.fill ins(%zero : i32) outs(%scalar : memref<i32>)
  linalg.dot ins(%row, %row : memref<3xi32>, memref<3xi32>) outs(%scalar : memref<i32>)
  %product = affine.load %scalar[] : memref<i32>
  vector.print %product : i32

  %signal = memref.alloca() : memref<3xf32>
  %filtered = memref.alloca() : memref<2xf32>
  %kernel = memref.get_global @kernel : memref<2xf32>
  linalg.copy ins(%row : memref<3xi32>) outs(%signal : memref<3xf32>)
  %real_zero = arith.constant 0.0 : f32
  linalg.fill ins(%real_zero : f32) outs(%filtered : memref<2xf32>)
  linalg.conv_1d ins(%signal, %kernel : memref<3xf32>, memref<2xf32>) outs(%filtered : memref<2xf32>)
  linalg.abs ins(%filtered : memref<2xf32>) outs(%filtered : memref<2xf32>)
  %pair = affine.vector_load %filtered[0] : memref<2xf32>, vector<2xf32>
  vector.print %pair : vector<2xf32>

  %flipped = memref.transpose %a (i, j) -> (j, i) : !matrix to memref<3x3xi32, strided<[1, 3]>>
  %corner = affine.load %flipped[0, 2] : memref<3x3xi32, strided<[1, 3]>>
  vector.print %corner : i32
  memref.dealloc %a : !matrix
  return
}
