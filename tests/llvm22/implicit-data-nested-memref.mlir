// Pass:     mlir-opt-22 --acc-implicit-data
// Symptom:  the pass crashes with signal 11
// Expected: an implicit `copy` of %s
func.func @main() {
  %a = memref.alloca() : memref<6xi32>
  %s = memref.alloca() : memref<memref<6xi32>>
  memref.store %a, %s[] : memref<memref<6xi32>>
  acc.serial {
    %p = memref.load %s[] : memref<memref<6xi32>>
    acc.yield
  }
  return
}
