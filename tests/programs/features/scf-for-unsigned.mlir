// `unsigned` compares the bounds as unsigned numbers, so the first loop crosses the sign bit and the second is empty.
func.func @main() {
  %c1 = arith.constant 1 : i8
  %c126 = arith.constant 126 : i8
  %c129 = arith.constant -127 : i8
  scf.for unsigned %i = %c126 to %c129 step %c1 : i8 {
    %wide = arith.extsi %i : i8 to i32
    vector.print %wide : i32
  }
  scf.for unsigned %i = %c129 to %c126 step %c1 : i8 {
    vector.print %i : i8
  }
  return
}
