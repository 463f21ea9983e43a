// The forms of FIR that `variety.f90` does not make flang emit.
!vector = !fir.box<!fir.array<?xf32>>
!node = !fir.type<node{weight:f32,links:!fir.array<2x!fir.type<link{to:!fir.box<!fir.ptr<!fir.type<node>>>,kind:i8}>>}>

func.func @rare(%variable: !fir.ref<!vector>, %box: !vector, %node: !fir.ref<!node>, %sum: !fir.ref<i32>, %i: index, %k: i32) {
  %yes = arith.constant true
  %base = fir.box_offset %variable base_addr : (!fir.ref<!vector>) -> !fir.llvm_ptr<!fir.ref<!fir.array<?xf32>>>
  %size = fir.box_elesize %box : (!vector) -> index
  %count = fir.box_total_elements %box : (!vector) -> index
  %dense = fir.is_contiguous_box %box whole : (!vector) -> i1
  %packed = fir.pack_array %box stack whole no_copy constraints {max_size = 100 : ui64} heuristics <loop_only> : (!vector) -> !vector
  fir.unpack_array %packed to %box stack no_copy : !vector
  %kind = fir.coordinate_of %node, links, %i, kind : (!fir.ref<!node>, index) -> !fir.ref<i8>
  %description = fir.type_desc !node
  %length = fir.len_param_index n, !fir.type<sized(n:i32){a:i32}>
  %tight = fir.alloca !fir.type<tight<{a:i8,b:i32}>>
  %texts = fir.alloca !fir.array<?x!fir.char<1,?>>(%i : index), %i {bindc_name = "texts"}
  %latin = fir.string_lit "caf\E9"(4) : !fir.char<1,4>
  %last = fir.do_loop %j = %i to %i step %i reduce(#fir.reduce_attr<add> -> %sum : !fir.ref<i32>) -> index {
    fir.result %j : index
  }
  %both:2 = fir.do_loop %j = %i to %i step %i iter_args(%carried = %k) -> (index, i32) {
    fir.result %j, %carried : index, i32
  }
  %going = fir.iterate_while (%j = %i to %i step %i) and (%ok = %yes) {
    fir.result %ok : i1
  }
  %pair:2 = fir.iterate_while (%j = %i to %i step %i) and (%ok = %yes) iter_args(%carried = %k) -> (i32) {
    fir.result %ok, %carried : i1, i32
  }
  fir.if %yes weights([1, 2]) {
  }
  fir.select %k : i32 [1, ^with(%k : i32), unit, ^without]
^without:
  fir.select_rank %k : i32 [0, ^with(%k : i32), unit, ^end]
^with(%passed: i32):
  return
^end:
  fir.unreachable
}

func.func @main() {
  %i = arith.constant 1 : index
  %k = arith.constant 1 : i32
  %variable = fir.alloca !vector
  %node = fir.alloca !node
  %sum = fir.alloca i32
  %data = fir.alloca !fir.array<?xf32>, %i
  %shape = fir.shape %i : (index) -> !fir.shape<1>
  %box = fir.embox %data(%shape) : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>) -> !vector
  %roots = fir.address_of(@roots) : !fir.ref<!fir.array<2xcomplex<f32>>>
  %sized = fir.address_of(@sized) : !fir.ref<i32>
  fir.call @rare(%variable, %box, %node, %sum, %i, %k) : (!fir.ref<!vector>, !vector, !fir.ref<!node>, !fir.ref<i32>, index, i32) -> ()
  return
}

fir.global common @block(dense<0> : vector<8xi8>) {alignment = 4 : i64} : !fir.array<8xi8>
fir.global @roots(dense<[(1.0, 0.0), (0.0, -1.0)]> : tensor<2xcomplex<f32>>) constant target : !fir.array<2xcomplex<f32>>
fir.global @sized : i32 {
  fir.global_len n, 4 : i32
  %value = fir.zero_bits i32
  fir.has_value %value : i32
}
