// Pass:     fir-opt-22 --acc-initialize-fir-analyses --acc-implicit-data
// Symptom:  the pass crashes with signal 11
// Expected: no crash
//
// flang passes such a tuple to an internal procedure that uses a variable of its host. An array or a scalar with
// no `fir.declare` crashes the pass too, and the faulting address varies between runs.
func.func private @internal(!fir.ref<tuple<!fir.ref<i32>>>)
func.func @main() {
  %host = fir.alloca tuple<!fir.ref<i32>>
  acc.serial {
    fir.call @internal(%host) : (!fir.ref<tuple<!fir.ref<i32>>>) -> ()
    acc.yield
  }
  return
}
