// A branch on a poison value is undefined behavior.
func.func @main() {
  %condition = ub.poison : i1
  scf.if %condition { // expect: program-error
    vector.print str "taken\n"
  }
  return
}
