//! The lowered code of small inputs, before and after optimization, as `accsim run --emit code` prints it.

use crate::project::{Project, assert_snapshot};

/// Compares both forms of `ir` with the snapshot `name`, and returns the unoptimized and the optimized text.
#[track_caller]
fn assert_code_snapshot(name: &str, ir: &str) -> [String; 2] {
    let project = Project::new(&[("input.mlir", ir)]);
    let [lowered, optimized] = ["--no-optimize", ""]
        .map(|flag| project.run_shell(&format!("accsim run --emit code {flag} input.mlir")).assert_status(0).stdout);
    assert_snapshot(&format!("code/{name}.txt"), &format!("# --no-optimize\n{lowered}\n# optimized\n{optimized}"));
    [lowered, optimized]
}

/// Also asserts that optimization removes every occurrence of `text`.
#[track_caller]
fn assert_optimization_removes(name: &str, text: &str, ir: &str) {
    let [lowered, optimized] = assert_code_snapshot(name, ir);
    assert!(lowered.contains(text) && !optimized.contains(text), "expected `{text}` only in the unoptimized code");
}

#[test]
fn compute_construct_gets_its_explicit_and_implicit_clauses() {
    let ir = "
        func.func @main() {
          %c0 = arith.constant 0 : index
          %a = memref.alloca() : memref<4xi32>
          %b = memref.alloca() : memref<4xi32>
          %d = acc.copyin varPtr(%a : memref<4xi32>) -> memref<4xi32>
          acc.serial dataOperands(%d : memref<4xi32>) {
            %x = memref.load %d[%c0] : memref<4xi32>
            memref.store %x, %b[%c0] : memref<4xi32>
            acc.yield
          }
          return
        }";
    let [lowered, _] = assert_code_snapshot("compute-construct", ir);
    assert!(lowered.contains("BeginRegion(Copyin, implicit Copy)"));
}

#[test]
fn branches_become_a_control_flow_graph() {
    let ir = "
        func.func @main(%condition: i1, %x: i32) -> i32 {
          %zero = arith.constant 0 : i32
          cf.cond_br %condition, ^divide, ^exit(%zero : i32)
        ^divide:
          %quotient = arith.divsi %x, %x : i32
          cf.br ^exit(%quotient : i32)
        ^exit(%result: i32):
          return %result : i32
        }";
    assert_code_snapshot("branches", ir);
}

#[test]
fn small_procedure_is_inlined_in_a_loop() {
    let ir = "
        func.func @square(%x: index) -> index {
          %y = arith.muli %x, %x : index
          return %y : index
        }
        func.func @main(%n: index) {
          %c1 = arith.constant 1 : index
          scf.for %i = %c1 to %n step %c1 {
            %y = func.call @square(%i) : (index) -> index
            vector.print %y : index
          }
          return
        }";
    assert_optimization_removes("inlining", "Call(@square)", ir);
}

#[test]
fn short_inner_loop_is_unrolled() {
    let ir = "
        func.func @main(%n: index) {
          %c1 = arith.constant 1 : index
          %c3 = arith.constant 3 : index
          scf.for %i = %c1 to %n step %c1 {
            scf.for %j = %c1 to %c3 step %c1 {
              vector.print %j : index
            }
          }
          return
        }";
    assert_optimization_removes("unrolling", "count 2:", ir);
}

#[test]
fn intrinsic_in_a_loop_is_expanded() {
    let ir = "
        func.func private @_FortranASumInteger4(!fir.box<none>, !fir.ref<i8>, i32, i32) -> i32
        func.func @main(%n: index, %array: !fir.box<!fir.array<8xi32>>, %file: !fir.ref<i8>) {
          %c1 = arith.constant 1 : index
          %zero = arith.constant 0 : i32
          scf.for %i = %c1 to %n step %c1 {
            %box = fir.convert %array : (!fir.box<!fir.array<8xi32>>) -> !fir.box<none>
            %sum = fir.call @_FortranASumInteger4(%box, %file, %zero, %zero)
              : (!fir.box<none>, !fir.ref<i8>, i32, i32) -> i32
            vector.print %sum : i32
          }
          return
        }";
    assert_optimization_removes("intrinsic-expansion", "_FortranASum", ir);
}

#[test]
fn local_scalar_is_promoted() {
    let ir = "
        func.func @main(%condition: i1, %x: i32) -> i32 {
          %local = memref.alloca() : memref<i32>
          scf.if %condition {
            memref.store %x, %local[] : memref<i32>
          }
          %y = memref.load %local[] : memref<i32>
          return %y : i32
        }";
    assert_optimization_removes("promotion", "Alloca", ir);
}

#[test]
fn repeated_invariant_is_shared_and_hoisted() {
    let ir = "
        func.func @main(%n: index, %x: index) {
          %c1 = arith.constant 1 : index
          scf.for %i = %c1 to %n step %c1 {
            %a = arith.muli %x, %x : index
            %b = arith.muli %x, %x : index
            %sum = arith.addi %a, %i : index
            %result = arith.xori %sum, %b : index
            vector.print %result : index
          }
          return
        }";
    let texts = assert_code_snapshot("simplification", ir);
    assert_eq!(
        texts.map(|text| (text.matches("Mul ").count(), text.contains("loop prologue"))),
        [(2, false), (1, true)]
    );
}

#[test]
fn unused_computation_is_removed_but_its_load_is_kept() {
    let ir = "
        func.func @main(%address: memref<i32>) {
          %x = memref.load %address[] : memref<i32>
          %unused = arith.xori %x, %x : i32
          return
        }";
    assert_optimization_removes("dead-code", "Xor", ir);
}

#[test]
fn independent_loop_gets_a_write_set() {
    let ir = "
        func.func @main(%n: index, %source: !fir.ref<!fir.array<8xi32>>, %target: !fir.ref<!fir.array<8xi32>>) {
          %c1 = arith.constant 1 : index
          acc.loop vector control(%i : index) = (%c1 : index) to (%n : index) step (%c1 : index) {
            %from = fir.array_coor %source %i : (!fir.ref<!fir.array<8xi32>>, index) -> !fir.ref<i32>
            %to = fir.array_coor %target %i : (!fir.ref<!fir.array<8xi32>>, index) -> !fir.ref<i32>
            %x = fir.load %from : !fir.ref<i32>
            fir.store %x to %to : !fir.ref<i32>
            acc.yield
          } attributes {independent = [#acc.device_type<none>]}
          return
        }";
    let texts = assert_code_snapshot("write-set", ir);
    assert_eq!(texts.map(|text| text.contains(" writes(")), [false, true]);
}

#[test]
fn loop_counter_is_replaced_by_the_induction_value() {
    let ir = "
        func.func @main(%n: index) {
          %c1 = arith.constant 1 : index
          %one = arith.constant 1 : i32
          %last = scf.for %i = %c1 to %n step %c1 iter_args(%counter = %one) -> i32 {
            vector.print %counter : i32
            %next = arith.addi %counter, %one : i32
            scf.yield %next : i32
          }
          return
        }";
    assert_optimization_removes("counter", "Assign", ir);
}

#[test]
fn result_of_a_dominating_block_is_reused() {
    let ir = "
        func.func @main(%x: index, %first: i1, %second: i1) {
          cf.cond_br %first, ^dominator, ^exit
        ^dominator:
          %a = arith.muli %x, %x : index
          cf.cond_br %second, ^print, ^join
        ^print:
          vector.print %a : index
          cf.br ^join
        ^join:
          %b = arith.muli %x, %x : index
          vector.print %b : index
          cf.br ^exit
        ^exit:
          return
        }";
    assert_eq!(assert_code_snapshot("dominators", ir).map(|text| text.matches("Mul ").count()), [2, 1]);
}

#[test]
fn emit_reports_invalid_input_and_rejects_report_flags() {
    let project = Project::new(&[("invalid.mlir", "func.func @main( {")]);
    let run_result = project.run_shell("accsim run invalid.mlir");
    assert_ne!(run_result.status, Some(0));
    assert_eq!(project.run_shell("accsim run --emit code invalid.mlir"), run_result);
    project.run_shell("accsim run --emit code --trace invalid.mlir").assert_stderr_contains("cannot be used with");
}
