// An unranked memref keeps its rank and its sizes.
func.func @describe(%m: memref<*xf32>) {
  %c1 = arith.constant 1 : index
  %rank = memref.rank %m : memref<*xf32>
  %last = arith.subi %rank, %c1 : index
  %size = memref.dim %m, %last : memref<*xf32>
  vector.print %rank : index
  vector.print %size : index
  return
}

func.func @main() {
  %cube = memref.alloca() : memref<5x6x7xf32>
  %m = memref.cast %cube : memref<5x6x7xf32> to memref<*xf32>
  call @describe(%m) : (memref<*xf32>) -> ()
  return
}
