//! The `linear` clause (OpenMP 5.0, 2.19.4.6).

use super::{create_builder_after, emit_alloca, emit_load, get_pointee, is_openmp_operation};
use crate::ir::OpKind::*;
use crate::ir::{Module, OpBuilder, OpId, TypeKind, ValueId, omp};

/// Gives the linear variables of `construct` their values. One that is also among `private_variables` is the counter.
///
/// Returns `None` if a variable is not an integer scalar.
pub fn update_linear_variables(module: &mut Module, construct: OpId, private_variables: &[ValueId]) -> Option<()> {
    let op = module.op(construct);
    if !matches!(op.name(), "omp.wsloop" | "omp.simd") {
        return Some(());
    }
    // In both operations, the third operand group has the variables and the fourth their steps.
    let &[first_size, second_size, variable_count, ..] = op.get_attribute(omp::SEGMENT_SIZES) else { return None };
    let operands = op.operands.get((first_size + second_size) as usize..)?.to_vec();
    let (variables, steps) = operands.split_at_checked(variable_count as usize)?;
    let mut nest = op;
    while nest.name() != "omp.loop_nest" {
        nest = nest.children().find(|&child| is_openmp_operation(child))?;
    }
    let nest = nest.id;
    for (&variable, &step) in variables.iter().zip(steps) {
        let is_integer = |ty| matches!(module.types[ty], TypeKind::Integer { .. });
        if !is_integer(get_pointee(module, variable)) || !is_integer(module.type_of(step)) {
            return None;
        }
        if private_variables.contains(&variable) {
            store_final_counter(module, construct, nest, variable)?;
        } else {
            store_in_each_iteration(module, construct, nest, variable, step)?;
        }
    }
    Some(())
}

/// Gives `counter` the value that it would have after a sequential loop.
fn store_final_counter(module: &mut Module, construct: OpId, nest: OpId, counter: ValueId) -> Option<()> {
    let bounds: [ValueId; 3] = module[nest].operands[..].try_into().ok()?;
    let index_type = module.types.intern(TypeKind::Index);
    let mut builder = create_builder_after(module, construct);
    let [first, last, step] = bounds.map(|bound| builder.emit_value(FirConvert, &[bound], index_type));
    let distance = builder.emit_binary(ArithSubi, last, first);
    let distance = builder.emit_binary(ArithAddi, distance, step);
    let trip_count = builder.emit_binary(ArithDivsi, distance, step);
    let zero = builder.emit_integer(0, index_type);
    let trip_count = builder.emit_binary(ArithMaxsi, trip_count, zero);
    let offset = builder.emit_binary(ArithMuli, trip_count, step);
    let value = builder.emit_binary(ArithAddi, first, offset);
    let value = builder.emit_value(FirConvert, &[value], get_pointee(builder.module, counter));
    builder.emit_op(FirStore, &[value, counter], &[]);
    Some(())
}

/// Iteration `n` starts with the initial value of `variable` plus `n` times `step`.
fn store_in_each_iteration(
    module: &mut Module,
    construct: OpId,
    nest: OpId,
    variable: ValueId,
    step: ValueId,
) -> Option<()> {
    let first_statement = module.op(nest).children().next()?.id;
    let ty = get_pointee(module, variable);
    let address_type = module.type_of(variable);
    let mut builder = OpBuilder::before(module, construct);
    let step = builder.emit_value(FirConvert, &[step], ty);
    let next = emit_alloca(&mut builder, ty, address_type);
    let initial_value = emit_load(&mut builder, variable);
    builder.emit_op(FirStore, &[initial_value, next], &[]);

    let mut builder = OpBuilder::before(module, first_statement);
    let value = emit_load(&mut builder, next);
    builder.emit_op(FirStore, &[value, variable], &[]);
    let next_value = builder.emit_binary(ArithAddi, value, step);
    builder.emit_op(FirStore, &[next_value, next], &[]);
    Some(())
}
