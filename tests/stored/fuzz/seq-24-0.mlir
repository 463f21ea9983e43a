// accsim fuzz: seed=24 index=0 directives=24 plant=false features=regions,dynamic,finalize,update,if,no-create,sections,pointers,procedures,members,nested,declare,async,routines,stale,zero,always,devices,doubtful
module {
  func.func private @acc_copyout_async(index, index, i32)
  func.func private @acc_is_present(index, index) -> i32
  func.func @main() {
    %a = memref.alloca() : memref<6xi32>
    %b = memref.alloca() : memref<6xi32>
    %q = memref.alloc() : memref<6xi32>
    %p = memref.alloca() : memref<memref<6xi32>>
    %r = memref.alloca() : memref<memref<6xi32>>
    memref.store %q, %r[] : memref<memref<6xi32>>
    %0 = arith.constant 0 : index
    %1 = arith.constant 6 : index
    %2 = arith.constant 1 : index
    %3 = arith.constant 310 : i32
    scf.for %4 = %0 to %1 step %2 {
      %5 = arith.index_cast %4 : index to i32
      %6 = arith.addi %5, %3 : i32
      memref.store %6, %a[%4] : memref<6xi32>
      scf.yield
    }
    %7 = arith.constant 290 : i32
    scf.for %8 = %0 to %1 step %2 {
      %9 = arith.index_cast %8 : index to i32
      %10 = arith.addi %9, %7 : i32
      memref.store %10, %b[%8] : memref<6xi32>
      scf.yield
    }
    %11 = memref.load %r[] : memref<memref<6xi32>>
    %12 = arith.constant 370 : i32
    scf.for %13 = %0 to %1 step %2 {
      %14 = arith.index_cast %13 : index to i32
      %15 = arith.addi %14, %12 : i32
      memref.store %15, %11[%13] : memref<6xi32>
      scf.yield
    }
    memref.store %b, %p[] : memref<memref<6xi32>>
    %16 = acc.copyin varPtr(%r : memref<memref<6xi32>>) -> memref<memref<6xi32>> {name = "r", structured = false}
    acc.enter_data dataOperands(%16 : memref<memref<6xi32>>)
    %17 = acc.attach varPtr(%r : memref<memref<6xi32>>) -> memref<memref<6xi32>> {name = "r%q", structured = false}
    acc.enter_data dataOperands(%17 : memref<memref<6xi32>>)
    %18 = arith.constant 4 : index
    %19 = arith.constant 2 : index
    %20 = acc.bounds lowerbound(%18 : index) extent(%19 : index)
    %21 = acc.copyin varPtr(%a : memref<6xi32>) bounds(%20) -> memref<6xi32> {name = "a", structured = false}
    %22 = arith.constant 2 : i32
    acc.enter_data async(%22 : i32) dataOperands(%21 : memref<6xi32>)
    %23 = memref.load %r[] : memref<memref<6xi32>>
    %24 = acc.create varPtr(%23 : memref<6xi32>) varPtrPtr(%r : memref<memref<6xi32>>) -> memref<6xi32> {name = "r%q", structured = false}
    acc.enter_data dataOperands(%24 : memref<6xi32>)
    acc.wait(%22 : i32)
    %25 = arith.constant 5 : index
    %26 = acc.bounds lowerbound(%25 : index) extent(%2 : index)
    %27 = acc.copyin varPtr(%a : memref<6xi32>) bounds(%26) -> memref<6xi32> {name = "a", structured = false}
    acc.enter_data dataOperands(%27 : memref<6xi32>)
    %28 = acc.bounds lowerbound(%2 : index) extent(%25 : index)
    %29 = acc.create varPtr(%b : memref<6xi32>) bounds(%28) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, name = "b"}
    %30 = memref.load %p[] : memref<memref<6xi32>>
    %31 = acc.create varPtr(%30 : memref<6xi32>) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, modifiers = #acc<data_clause_modifier zero>, name = "p"}
    %32 = arith.constant 600 : i32
    acc.kernels dataOperands(%29, %31 : memref<6xi32>, memref<6xi32>) async(%22 : i32) {
      acc.loop control(%33 : index) = (%2 : index) to (%1 : index) step (%2 : index) {
        %34 = memref.load %29[%33] : memref<6xi32>
        %35 = arith.addi %34, %32 : i32
        memref.store %35, %29[%33] : memref<6xi32>
        acc.yield
      } attributes {auto_ = [#acc.device_type<none>]}
      acc.terminator
    }
    acc.copyout accPtr(%29 : memref<6xi32>) bounds(%28) to varPtr(%b : memref<6xi32>) {name = "b"}
    acc.copyout accPtr(%31 : memref<6xi32>) to varPtr(%30 : memref<6xi32>) {name = "p"}
    acc.wait(%22 : i32)
    %36 = arith.constant 3 : index
    %37 = acc.bounds lowerbound(%0 : index) extent(%36 : index)
    %38 = acc.getdeviceptr varPtr(%30 : memref<6xi32>) bounds(%37) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, name = "p", structured = false}
    acc.exit_data dataOperands(%38 : memref<6xi32>)
    acc.copyout accPtr(%38 : memref<6xi32>) bounds(%37) to varPtr(%30 : memref<6xi32>) {name = "p", structured = false}
    %39 = memref.load %r[] : memref<memref<6xi32>>
    scf.for %40 = %2 to %18 step %2 {
      %41 = memref.load %39[%40] : memref<6xi32>
      vector.print %41 : i32
      scf.yield
    }
    %42 = acc.getdeviceptr varPtr(%a : memref<6xi32>) bounds(%20) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, name = "a", structured = false}
    acc.exit_data dataOperands(%42 : memref<6xi32>)
    acc.copyout accPtr(%42 : memref<6xi32>) bounds(%20) to varPtr(%a : memref<6xi32>) {name = "a", structured = false}
    %43 = memref.load %r[] : memref<memref<6xi32>>
    %44 = memref.extract_aligned_pointer_as_index %43 : memref<6xi32> -> index
    %45 = arith.constant 24 : index
    %46 = arith.constant 1 : i32
    func.call @acc_copyout_async(%44, %45, %46) : (index, index, i32) -> ()
    acc.wait
    %47 = memref.load %r[] : memref<memref<6xi32>>
    %48 = acc.getdeviceptr varPtr(%47 : memref<6xi32>) varPtrPtr(%r : memref<memref<6xi32>>) -> memref<6xi32> {dataClause = #acc<data_clause acc_delete>, name = "r%q", structured = false}
    acc.exit_data dataOperands(%48 : memref<6xi32>)
    acc.delete accPtr(%48 : memref<6xi32>) {name = "r%q", structured = false}
    %49 = memref.extract_aligned_pointer_as_index %b : memref<6xi32> -> index
    %50 = func.call @acc_is_present(%49, %45) : (index, index) -> i32
    vector.print %50 : i32
    %51 = arith.constant 450 : i32
    acc.serial async(%22 : i32) {
      acc.loop control(%52 : index) = (%0 : index) to (%1 : index) step (%2 : index) {
        %53 = memref.load %30[%52] : memref<6xi32>
        %54 = arith.addi %53, %51 : i32
        memref.store %54, %30[%52] : memref<6xi32>
        acc.yield
      } attributes {seq = [#acc.device_type<none>]}
      acc.yield
    }
    acc.wait(%22 : i32)
    scf.for %55 = %0 to %1 step %2 {
      %56 = memref.load %30[%55] : memref<6xi32>
      vector.print %56 : i32
      scf.yield
    }
    %57 = arith.constant 50 : i32
    acc.parallel {
      acc.loop control(%58 : index) = (%2 : index) to (%1 : index) step (%2 : index) {
        %59 = arith.index_cast %58 : index to i32
        %60 = arith.addi %59, %57 : i32
        memref.store %60, %b[%58] : memref<6xi32>
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    }
    %61 = acc.present varPtr(%a : memref<6xi32>) bounds(%20) -> memref<6xi32> {name = "a"}
    %62 = arith.constant 650 : i32
    acc.kernels dataOperands(%61 : memref<6xi32>) {
      acc.loop control(%63 : index) = (%18 : index) to (%1 : index) step (%2 : index) {
        %64 = memref.load %61[%63] : memref<6xi32>
        %65 = arith.addi %64, %62 : i32
        memref.store %65, %61[%63] : memref<6xi32>
        acc.yield
      } attributes {auto_ = [#acc.device_type<none>]}
      acc.terminator
    }
    acc.delete accPtr(%61 : memref<6xi32>) bounds(%20) {dataClause = #acc<data_clause acc_present>, name = "a"}
    %66 = acc.create varPtr(%30 : memref<6xi32>) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, modifiers = #acc<data_clause_modifier zero>, name = "p"}
    %67 = arith.constant 950 : i32
    acc.parallel dataOperands(%66 : memref<6xi32>) {
      acc.loop control(%68 : index) = (%0 : index) to (%1 : index) step (%2 : index) {
        %69 = memref.load %66[%68] : memref<6xi32>
        %70 = arith.addi %69, %67 : i32
        memref.store %70, %66[%68] : memref<6xi32>
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    }
    acc.copyout accPtr(%66 : memref<6xi32>) to varPtr(%30 : memref<6xi32>) {name = "p"}
    acc.set device_num(%46 : i32)
    %71 = memref.load %30[%25] : memref<6xi32>
    %72 = arith.constant 860 : i32
    %73 = arith.addi %71, %72 : i32
    memref.store %73, %30[%25] : memref<6xi32>
    %74 = acc.getdeviceptr varPtr(%30 : memref<6xi32>) bounds(%37) -> memref<6xi32> {dataClause = #acc<data_clause acc_delete>, name = "p", structured = false}
    acc.exit_data async(%22 : i32) dataOperands(%74 : memref<6xi32>)
    acc.delete accPtr(%74 : memref<6xi32>) bounds(%37) {name = "p", structured = false}
    acc.wait(%22 : i32)
    scf.for %75 = %0 to %1 step %2 {
      %76 = memref.load %30[%75] : memref<6xi32>
      vector.print %76 : i32
      scf.yield
    }
    %77 = arith.constant 330 : i32
    acc.parallel {
      acc.loop control(%78 : index) = (%0 : index) to (%1 : index) step (%2 : index) {
        %79 = memref.load %b[%78] : memref<6xi32>
        %80 = arith.addi %79, %77 : i32
        memref.store %80, %b[%78] : memref<6xi32>
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    }
    %81 = arith.constant 0 : i32
    acc.set device_num(%81 : i32)
    %82 = acc.getdeviceptr varPtr(%r : memref<memref<6xi32>>) -> memref<memref<6xi32>> {dataClause = #acc<data_clause acc_delete>, name = "r", structured = false}
    acc.exit_data dataOperands(%82 : memref<memref<6xi32>>)
    acc.delete accPtr(%82 : memref<memref<6xi32>>) {name = "r", structured = false}
    %83 = acc.getdeviceptr varPtr(%a : memref<6xi32>) bounds(%20) -> memref<6xi32> {dataClause = #acc<data_clause acc_copyout>, name = "a", structured = false}
    acc.exit_data dataOperands(%83 : memref<6xi32>)
    acc.copyout accPtr(%83 : memref<6xi32>) bounds(%20) to varPtr(%a : memref<6xi32>) {name = "a", structured = false}
    scf.for %84 = %0 to %1 step %2 {
      %85 = memref.load %a[%84] : memref<6xi32>
      vector.print %85 : i32
      scf.yield
    }
    scf.for %86 = %0 to %1 step %2 {
      %87 = memref.load %b[%86] : memref<6xi32>
      vector.print %87 : i32
      scf.yield
    }
    func.return
  }
}
