//! Replaces the operations of the `omp` dialect by what a team of one thread executes on the host.
//!
//! An operation that is not listed here stays unsupported.

mod linear;
mod recipe;

use hashbrown::HashMap;

pub use recipe::{convert_recipe, is_recipe};

use crate::ir::OpKind::*;
use crate::ir::{
    Attribute, InsertionPoint, Module, Op, OpBuilder, OpId, OpKind, Operation, Type, TypeKind, ValueId, fir, omp,
};

pub fn is_openmp_operation(op: Op<'_>) -> bool {
    op.kind == Unknown && op.name().starts_with("omp.")
}

pub fn serialize_operation(module: &mut Module, op: OpId) {
    let Operation { operands, results, .. } = module[op].clone();
    match (module[op].name().trim_prefix("omp."), &operands[..]) {
        (
            "barrier" | "flush" | "taskwait" | "taskyield" | "ordered" | "critical.declare" | "declare_mapper"
            | "map.bounds" | "target_enter_data" | "target_exit_data" | "target_update",
            _,
        ) => module.remove_op(op),
        ("threadprivate" | "map.info", &[variable, ..]) => {
            if let Some(scope) = module.op(op).parent().map(|parent| parent.id) {
                replace_values(module, scope, &[(results[0], variable)].into());
            }
            module.remove_op(op);
        }
        ("atomic.write", &[variable, value]) => {
            OpBuilder::before(module, op).emit_op(FirStore, &[value, variable], &[]);
            module.remove_op(op);
        }
        ("atomic.read", &[variable, destination]) => {
            let mut builder = OpBuilder::before(module, op);
            let value = emit_load(&mut builder, variable);
            let converted = builder.emit_value(FirConvert, &[value], get_pointee(builder.module, destination));
            builder.emit_op(FirStore, &[converted, destination], &[]);
            module.remove_op(op);
        }
        ("atomic.update", &[variable]) => {
            let old = emit_load(&mut OpBuilder::before(module, op), variable);
            convert_to_block(module, op, &[old]);
            let new = module.append_result(op, module.type_of(old));
            let store = OpBuilder::before(module, op).emit_op(FirStore, &[new, variable], &[]);
            module.insert_after(op, store);
        }
        ("loop_nest", _) => convert_loop_nest(module, op),
        (
            "parallel" | "wsloop" | "simd" | "distribute" | "teams" | "sections" | "single" | "master" | "critical"
            | "task" | "taskgroup" | "workshare" | "ordered.region" | "atomic.capture" | "target" | "target_data",
            _,
        ) => convert_construct(module, op),
        _ => {}
    }
}

fn get_pointee(module: &Module, address: ValueId) -> Type {
    let ty = module.type_of(address);
    module.types.get_pointee(ty).unwrap_or(ty)
}

fn emit_load(builder: &mut OpBuilder<'_>, address: ValueId) -> ValueId {
    builder.emit_value(FirLoad, &[address], get_pointee(builder.module, address))
}

fn emit_alloca(builder: &mut OpBuilder<'_>, ty: Type, address_type: Type) -> ValueId {
    builder.emit_with_attribute(FirAlloca, &[], address_type, (fir::IN_TYPE, Attribute::Type(ty)))
}

/// Inserts operations after `construct`, with its location. Its block must already have a terminator.
fn create_builder_after(module: &mut Module, construct: OpId) -> OpBuilder<'_> {
    let (_, following) = module.op(construct).split_block();
    let point = InsertionPoint::Before(following[0]);
    OpBuilder { location: module[construct].location, module, point }
}

/// Applies `replacements` in all regions of `scope`.
fn replace_values(module: &mut Module, scope: OpId, replacements: &HashMap<ValueId, ValueId>) {
    let blocks: Vec<_> = module[scope].regions.iter().flat_map(|&region| module.blocks(region)).copied().collect();
    module.replace_uses(&blocks, replacements);
}

/// Changes `op` to an operation of `kind` with no attributes.
fn change_kind(module: &mut Module, op: OpId, kind: OpKind) {
    let operation = &mut module[op];
    operation.kind = kind;
    operation.unknown_name = None;
    operation.segments.clear();
    operation.attributes = Default::default();
}

/// Ends each block that leaves the region of `op` with an operation of `kind`. The region of a loop wrapper has none.
fn convert_terminators(module: &mut Module, op: OpId, kind: OpKind) {
    for block in module.op(op).region(0).to_vec() {
        let last = module.operations(block).next_back();
        match last {
            Some(last) if matches!(last.name(), "omp.yield" | "omp.terminator") => change_kind(module, last.id, kind),
            Some(last) if last.kind.is_terminator() => {}
            _ => drop(OpBuilder::at_end(module, block, None).emit_op(kind, &[], &[])),
        }
    }
}

/// Makes `op` execute its region once, with `arguments` as the values of the region's arguments.
fn convert_to_block(module: &mut Module, op: OpId, arguments: &[ValueId]) {
    let entry = module.op(op).region(0)[0];
    let parameters = module.take_arguments(entry);
    replace_values(module, op, &parameters.into_iter().zip(arguments.iter().copied()).collect());
    convert_terminators(module, op, ScfYield);
    change_kind(module, op, ScfExecuteRegion);
    module[op].operands.clear();
}

/// Converts a construct. The arguments of its region are its last operands that are variables: those that it maps,
/// then those that it privatizes, and then those that it reduces.
fn convert_construct(module: &mut Module, op: OpId) {
    let Some(&entry) = module.op(op).region(0).first() else { return };
    let is_number = |value| matches!(module.types[module.type_of(value)], TypeKind::Integer { .. } | TypeKind::Index);
    let arguments = &module[entry].arguments;
    let mut variables = module[op].operands.to_vec();
    variables.retain(|&operand| !is_number(operand));
    // Among the variables of a `target`, those without an argument do not all come first.
    if module[op].name() != "omp.target" || arguments.is_empty() {
        variables.drain(..variables.len().saturating_sub(arguments.len()));
    }
    if variables.len() != arguments.len() || arguments.iter().any(|&argument| is_number(argument)) {
        return;
    }
    let privatizers = module[op].get_attribute(omp::PRIVATE_SYMBOLS).to_vec();
    let reductions = module[op].get_attribute(omp::REDUCTION_SYMBOLS).to_vec();
    let Some(first_copy) = variables.len().checked_sub(privatizers.len() + reductions.len()) else { return };
    let (private_variables, reduced_variables) = variables[first_copy..].split_at_mut(privatizers.len());
    if linear::update_linear_variables(module, op, private_variables).is_none() {
        return;
    }
    for (variable, name) in private_variables.iter_mut().zip(&privatizers) {
        let name = name.as_str().unwrap_or_default();
        let Some(copy) = recipe::emit_private_copy(module, op, *variable, name) else { return };
        *variable = copy;
    }
    for (variable, name) in reduced_variables.iter_mut().zip(&reductions) {
        *variable = recipe::emit_reduction_copy(module, op, *variable, name.as_str().unwrap_or_default());
    }
    let sections = module.op(op).children().filter(|child| child.name() == "omp.section");
    for section in sections.map(|section| section.id).collect::<Vec<_>>() {
        convert_to_block(module, section, &variables);
    }
    convert_to_block(module, op, &variables);
}

/// The operands of `nest` are the first values of its loops, then their last values, and then their steps.
fn convert_loop_nest(module: &mut Module, nest: OpId) {
    let operands = module[nest].operands.clone();
    let depth = operands.len() / 3;
    let index_type = module.types.intern(TypeKind::Index);
    let mut counters = Vec::new();
    for level in 0..depth {
        let mut builder = OpBuilder::before(module, nest);
        let bounds =
            [0, 1, 2].map(|group| builder.emit_value(FirConvert, &[operands[group * depth + level]], index_type));
        let loop_op = builder.emit_op(FirDoLoop, &[], &[]);
        for (group, value) in [fir::LOWER_BOUND, fir::UPPER_BOUND, fir::STEP].into_iter().zip(bounds) {
            module[loop_op].set_operands(group, &[value]);
        }
        let region = module.append_region(loop_op);
        let body = module.create_block();
        module.append_block(region, body);
        let induction = module.create_value(index_type);
        module.append_argument(body, induction);
        let location = module[nest].location;
        let mut builder = OpBuilder::at_end(module, body, location);
        counters.push(builder.emit_value(FirConvert, &[induction], builder.module.type_of(operands[level])));
        builder.insert_op(nest);
        builder.emit_op(FirResult, &[], &[]);
    }
    convert_to_block(module, nest, &counters);
}
