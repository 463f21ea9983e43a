// No function is called: these findings need no execution. IR has no `nonportable` directive or call.
memref.global @table : memref<4xi32> = dense<1>
memref.global constant @weights : memref<4xi32> = dense<2>
acc.routine @lookup_routine func(@lookup)

func.func @lookup(%i: index) -> i32 {
  %weights = memref.get_global @weights : memref<4xi32>
  %table = memref.get_global @table : memref<4xi32>
  %weight = memref.load %weights[%i] : memref<4xi32>
  %entry = memref.load %table[%i] : memref<4xi32> // expect: missing-declare
  return %entry : i32
}

func.func @launch(%n: index, %callback: () -> ()) {
  acc.parallel {
    func.call_indirect %callback() : () -> ()
    acc.loop worker control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      acc.loop gang vector control(%j : index) = (%n : index) to (%n : index) step (%n : index) { // expect: invalid-nesting
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.loop vector control(%j : index) = (%n : index) to (%n : index) step (%n : index) {
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}

func.func @main() {
  return
}
