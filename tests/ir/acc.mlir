// Every operation of LLVM 22's `acc` dialect, and every form of clause.
!array = memref<8xf32>
!scalar = memref<f32>
#any = #acc.device_type<none>
#nvidia = #acc.device_type<nvidia>

acc.private.recipe @private : !scalar init {
^entry(%original: !scalar):
  %copy = memref.alloc() : !scalar
  acc.yield %copy : !scalar
} destroy {
^entry(%original: !scalar, %copy: !scalar):
  memref.dealloc %copy : !scalar
  acc.terminator
}
acc.firstprivate.recipe @firstprivate : !scalar init {
^entry(%original: !scalar):
  %copy = memref.alloca() : !scalar
  acc.yield %copy : !scalar
} copy {
^entry(%original: !scalar, %copy: !scalar):
  memref.copy %original, %copy : !scalar to !scalar
  acc.terminator
}
acc.reduction.recipe @sum : !scalar reduction_operator <add> init {
^entry(%original: !scalar):
  %zero = arith.constant 0.0 : f32
  %copy = memref.alloca() : !scalar
  memref.store %zero, %copy[] : !scalar
  acc.yield %copy : !scalar
} combiner {
^entry(%into: !scalar, %from: !scalar):
  %a = memref.load %into[] : !scalar
  %b = memref.load %from[] : !scalar
  %sum = arith.addf %a, %b : f32
  memref.store %sum, %into[] : !scalar
  acc.yield %into : !scalar
}

acc.routine @plain func(@helper) seq
acc.routine @bound func(@helper) bind(@main, "other" [#nvidia]) gang(dim: 2 : i64 [#acc.device_type<host>]) vector([#nvidia]) nohost implicit
func.func @helper() attributes {acc.routine_info = #acc.routine_info<[@plain]>} {
  return
}

memref.global @resident : !array = dense<1.0> {acc.declare = #acc.declare<dataClause = acc_declare_device_resident>}
acc.global_ctor @start {
  %host = memref.get_global @resident : !array
  %device = acc.declare_device_resident varPtr(%host : !array) -> !array {structured = false}
  %token = acc.declare_enter dataOperands(%device : !array)
  acc.terminator
}
acc.global_dtor @finish {
  %host = memref.get_global @resident : !array
  %device = acc.getdeviceptr varPtr(%host : !array) -> !array {dataClause = #acc<data_clause acc_declare_device_resident>}
  acc.declare_exit dataOperands(%device : !array)
  acc.delete accPtr(%device : !array) {dataClause = #acc<data_clause acc_declare_device_resident>}
  acc.terminator
}

func.func @unusual(%a: !array, %cell: memref<!array>, %raw: !llvm.ptr, %s: !scalar, %n: index) {
  %link = acc.declare_link varPtr(%a : !array) -> !array
  %token = acc.declare_enter dataOperands(%link : !array)
  %attached = acc.attach varPtr(%cell : memref<!array>) -> memref<!array>
  %target = acc.copyin varPtr(%a : !array) varPtrPtr(%cell : memref<!array>) -> !array
  %pointer = acc.deviceptr varPtr(%raw : !llvm.ptr) varType(i32) -> !llvm.ptr
  %maybe = acc.nocreate varPtr(%s : !scalar) -> !scalar
  %mapped = acc.firstprivate_map varPtr(%s : !scalar) -> !scalar
  acc.kernel_environment dataOperands(%attached, %target, %pointer, %maybe : memref<!array>, !array, !llvm.ptr, !scalar) async {
    func.call @helper() : () -> ()
  }
  acc.detach accPtr(%attached : memref<!array>) {dataClause = #acc<data_clause acc_attach>}
  acc.declare_exit token(%token)
  acc.kernels async(%n : index [#nvidia]) num_gangs({%n : index}, {%n : index} [#nvidia]) {
    acc.loop gang({static = %n : index} [#nvidia]) worker(%n : index [#nvidia]) {
      acc.yield
    } attributes {auto_ = [#any], unstructured}
    acc.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %queue = arith.constant 1 : i32
  %yes = arith.constant true
  %no = arith.constant false
  %one = arith.constant 1.0 : f32
  %a = memref.alloca() {acc.var_name = #acc.var_name<"a">} : !array
  %s = memref.alloca() : !scalar
  %t = memref.alloca() : !scalar
  %u = memref.alloca() : !scalar
  memref.store %one, %s[] : !scalar
  memref.store %one, %t[] : !scalar
  acc.init device_num(%c0 : index) if(%yes) attributes {device_types = [#nvidia]}
  acc.set default_async(%queue : i32) attributes {device_type = #nvidia}

  %all = acc.bounds lowerbound(%c0 : index) extent(%c8 : index) stride(%c1 : index) startIdx(%c1 : index)
  %extent = acc.get_extent %all : (!acc.data_bounds_ty) -> index
  %lower = acc.get_lowerbound %all : (!acc.data_bounds_ty) -> index
  %upper = acc.get_upperbound %all : (!acc.data_bounds_ty) -> index
  %stride = acc.get_stride %all : (!acc.data_bounds_ty) -> index
  %made = acc.create varPtr(%a : !array) bounds(%all) async(%queue : i32) -> !array {modifiers = #acc<data_clause_modifier zero>, name = "a", structured = false}
  acc.enter_data if(%yes) async(%queue : i32) wait_devnum(%c0 : index) wait(%queue, %c2 : i32, index) dataOperands(%made : !array)

  %there = acc.present varPtr(%a : !array) -> !array
  %first = acc.firstprivate varPtr(%t : !scalar) recipe(@firstprivate) -> !scalar
  %sum = acc.reduction varPtr(%s : !scalar) recipe(@sum) -> !scalar
  acc.parallel combined(loop) dataOperands(%there : !array) firstprivate(%first : !scalar) num_gangs({%c2 : index, %c1 : index}) num_workers(%c1 : index [#nvidia]) vector_length(%c8 : index) wait({devnum: %c0 : index, %queue : i32}) self(%no) reduction(%sum : !scalar) {
    %mine = acc.private varPtr(%u : !scalar) recipe(@private) -> !scalar
    %cached = acc.cache varPtr(%there : !array) -> !array {modifiers = #acc<data_clause_modifier readonly>}
    acc.loop combined(parallel) gang({num = %c2 : index, dim = %c1 : index}) worker vector(%c8 : index) private(%mine : !scalar) tile({%c2 : index}) cache(%cached : !array) control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      acc.atomic.write %mine = %one : !scalar, f32
      acc.atomic.capture if(%yes) {
        acc.atomic.update %sum : !scalar {
        ^entry(%old: f32):
          %new = arith.addf %old, %one : f32
          acc.yield %new : f32
        }
        acc.atomic.read %mine = %sum : !scalar, !scalar, f32
      }
      memref.store %one, %there[%i] : !array
      acc.yield
    } attributes {inclusiveUpperbound = array<i1: false>, independent = [#any]}
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue present>}
  acc.delete accPtr(%there : !array) {dataClause = #acc<data_clause acc_present>}

  %copied = acc.copyin varPtr(%t : !scalar) -> !scalar {dataClause = #acc<data_clause acc_copy>, implicit = true}
  acc.data if(%yes) wait dataOperands(%copied : !scalar) {
    %used = acc.use_device varPtr(%t : !scalar) -> !scalar
    acc.host_data dataOperands(%used : !scalar) {
      acc.terminator
    } attributes {ifPresent}
    acc.serial async {
      acc.loop control(%i : index, %j : i32) = (%c0, %queue : index, i32) to (%c2, %queue : index, i32) step (%c1, %queue : index, i32) {
        acc.yield
      } attributes {collapse = [2], collapseDeviceType = [#any], seq = [#any]}
      acc.yield
    }
    acc.wait
    %out = acc.update_device varPtr(%t : !scalar) -> !scalar
    %in = acc.getdeviceptr varPtr(%a : !array) -> !array {dataClause = #acc<data_clause acc_update_self>}
    acc.update async(%queue : i32) dataOperands(%out, %in : !scalar, !array) attributes {ifPresent}
    acc.update_host accPtr(%in : !array) async(%queue : i32) to varPtr(%a : !array) {dataClause = #acc<data_clause acc_update_self>}
    acc.wait(%queue : i32) wait_devnum(%c0 : index) if(%yes)
    acc.terminator
  }
  acc.copyout accPtr(%copied : !scalar) to varPtr(%t : !scalar) {dataClause = #acc<data_clause acc_copy>}

  %declared = acc.present varPtr(%a : !array) -> !array
  acc.declare dataOperands(%declared : !array) {
    acc.terminator
  }
  %leaving = acc.getdeviceptr varPtr(%a : !array) bounds(%all) -> !array {dataClause = #acc<data_clause acc_copyout>, structured = false}
  acc.exit_data async wait dataOperands(%leaving : !array) attributes {finalize}
  acc.copyout accPtr(%leaving : !array) bounds(%all) async to varPtr(%a : !array) {structured = false}
  acc.wait
  acc.shutdown
  %total = memref.load %s[] : !scalar
  vector.print %total : f32
  %cell = memref.alloca() : memref<!array>
  memref.store %a, %cell[] : memref<!array>
  %null = llvm.mlir.zero : !llvm.ptr
  func.call @unusual(%a, %cell, %null, %s, %c1) : (!array, memref<!array>, !llvm.ptr, !scalar, index) -> ()
  return
}
