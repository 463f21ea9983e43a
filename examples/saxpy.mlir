// y = 2x + y on the device. Without the `acc.copyout`, the host would print its old y.
func.func @main() {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %count = arith.constant 4 : index
  %a = arith.constant 2.0 : f32
  %ten = arith.constant 10.0 : f32
  %x = memref.alloca() : memref<4xf32>
  %y = memref.alloca() : memref<4xf32>
  scf.for %i = %first to %count step %step {
    %integer = arith.index_cast %i : index to i32
    %real = arith.sitofp %integer : i32 to f32
    memref.store %real, %x[%i] : memref<4xf32>
    memref.store %ten, %y[%i] : memref<4xf32>
  }

  // !$acc parallel loop copyin(x) copy(y)
  %device_x = acc.copyin varPtr(%x : memref<4xf32>) -> memref<4xf32> {name = "x"}
  %device_y = acc.copyin varPtr(%y : memref<4xf32>) -> memref<4xf32> {dataClause = #acc<data_clause acc_copy>, name = "y"}
  acc.parallel dataOperands(%device_x, %device_y : memref<4xf32>, memref<4xf32>) {
    acc.loop control(%i : index) = (%first : index) to (%count : index) step (%step : index) {
      %xi = memref.load %device_x[%i] : memref<4xf32>
      %yi = memref.load %device_y[%i] : memref<4xf32>
      %product = arith.mulf %a, %xi : f32
      %sum = arith.addf %product, %yi : f32
      memref.store %sum, %device_y[%i] : memref<4xf32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.delete accPtr(%device_x : memref<4xf32>) {dataClause = #acc<data_clause acc_copyin>, name = "x"}
  acc.copyout accPtr(%device_y : memref<4xf32>) to varPtr(%y : memref<4xf32>) {dataClause = #acc<data_clause acc_copy>, name = "y"}

  scf.for %i = %first to %count step %step {
    %yi = memref.load %y[%i] : memref<4xf32>
    vector.print %yi : f32
  }
  return
}
