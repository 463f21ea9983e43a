// A member or a subview whose address is computed outside a region belongs to an aggregate, which gets `copy` (IMP-4).
!pair = !fir.type<pair{first:i32,second:i32}>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : i32
  %pair = fir.alloca !pair
  %second = fir.coordinate_of %pair, second : (!fir.ref<!pair>) -> !fir.ref<i32>
  %array = memref.alloca() : memref<4xi32>
  %element = memref.subview %array[0] [1] [1] : memref<4xi32> to memref<i32>
  acc.parallel {
    fir.store %c7 to %second : !fir.ref<i32>
    memref.store %c7, %element[] : memref<i32>
    acc.yield
  }
  %member_value = fir.load %second : !fir.ref<i32>
  vector.print %member_value : i32
  %element_value = memref.load %array[%c0] : memref<4xi32>
  vector.print %element_value : i32
  return
}
