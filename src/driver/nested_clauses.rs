//! Gives a loop its own clause where it lists the private copy of an enclosing loop or construct (OP-9).
//!
//! LLVM's loop tiling repeats the operands of a loop on each loop that it creates. Lowering needs one value for each copy.

use hashbrown::HashMap;

use crate::ir::{Module, OpId, OpKind, ValueId, acc};

pub fn separate_nested_clauses(module: &mut Module) {
    let mut loops = Vec::new();
    for &unit in &module.units {
        module.op(unit).walk(&mut |op| loops.extend((op.kind == OpKind::AccLoop).then_some(op.id)));
    }
    for id in loops {
        for group in [acc::PRIVATE_OPERANDS, acc::FIRSTPRIVATE_OPERANDS, acc::REDUCTION_OPERANDS] {
            let mut copies = module[id].get_operands(group).to_vec();
            for copy in &mut copies {
                if module.op(id).ancestors().any(|outer| outer.get_operands(group).contains(copy)) {
                    *copy = repeat_private_clause(module, id, *copy).unwrap_or(*copy);
                }
            }
            module[id].set_operands(group, &copies);
        }
    }
}

/// Repeats the clause that defines `outer_copy` on that copy, and makes the body of `loop_op` use the result.
fn repeat_private_clause(module: &mut Module, loop_op: OpId, outer_copy: ValueId) -> Option<ValueId> {
    let mut clause = module.get_defining_op(outer_copy).filter(|op| op.kind.is_data_entry())?.operation().clone();
    let inner_copy = module.create_value(module.type_of(outer_copy));
    clause.results[0] = inner_copy;
    clause.set_operands(acc::VAR, &[outer_copy]);
    let clause = module.create_op(clause);
    module.insert_before(loop_op, clause);
    let blocks = module.op(loop_op).region(0).to_vec();
    module.replace_uses(&blocks, &HashMap::from([(outer_copy, inner_copy)]));
    Some(inner_copy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse_module;

    #[test]
    fn each_nested_loop_gets_a_copy_of_the_enclosing_copy() {
        let text = r#"
            acc.private.recipe @recipe : memref<i32> init {
            ^bb0(%original: memref<i32>):
              %copy = memref.alloca() : memref<i32>
              acc.yield %copy : memref<i32>
            }
            func.func @main(%variable: memref<i32>, %bound: i32) {
              %copy = acc.private varPtr(%variable : memref<i32>) recipe(@recipe) -> memref<i32>
              acc.parallel private(%copy : memref<i32>) {
                acc.loop private(%copy : memref<i32>) control(%i : i32) = (%bound : i32) to (%bound : i32) step (%bound : i32) {
                  acc.loop private(%copy : memref<i32>) control(%j : i32) = (%bound : i32) to (%bound : i32) step (%bound : i32) {
                    memref.store %j, %copy[] : memref<i32>
                    acc.yield
                  } attributes {independent = [#acc.device_type<none>]}
                  memref.store %i, %copy[] : memref<i32>
                  acc.yield
                } attributes {independent = [#acc.device_type<none>]}
                memref.store %bound, %copy[] : memref<i32>
                acc.yield
              }
              return
            }"#;
        let mut module = Module::default();
        let unit = parse_module(&mut module, "nested.mlir", text.as_bytes()).unwrap();
        separate_nested_clauses(&mut module);

        let mut copies = Vec::new();
        let mut store_targets = Vec::new();
        module.op(unit).walk(&mut |op| {
            copies.extend(op.get_operand(acc::PRIVATE_OPERANDS));
            store_targets.extend((op.kind == OpKind::MemrefStore).then(|| op.operands[1]));
        });
        let &[construct_copy, outer_copy, inner_copy] = &copies[..] else { panic!("expected 3 copies: {copies:?}") };
        let get_original = |copy| module.get_defining_op(copy).unwrap().get_operand(acc::VAR);
        assert_eq!(get_original(outer_copy), Some(construct_copy));
        assert_eq!(get_original(inner_copy), Some(outer_copy));
        assert_eq!(store_targets, [inner_copy, outer_copy, construct_copy]);
    }
}
