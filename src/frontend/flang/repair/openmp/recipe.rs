//! The private copies of variables, which the regions of an `omp.private` or an `omp.declare_reduction` describe.

use super::{convert_terminators, create_builder_after, emit_alloca, emit_load, get_pointee};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Module, Op, OpBuilder, OpId, Operation, Type, TypeKind, ValueId, func, symbol};

/// The suffixes of the functions that the regions of a recipe become.
const INITIALIZE: &str = ".initialize";
const COPY: &str = ".copy";
const DEALLOCATE: &str = ".deallocate";
const COMBINE: &str = ".combine";

/// The index and the suffix of each region that is used.
const PRIVATE_REGIONS: &[(usize, &str)] = &[(0, INITIALIZE), (1, COPY), (2, DEALLOCATE)];
const REDUCTION_REGIONS: &[(usize, &str)] = &[(1, INITIALIZE), (2, COMBINE)];

pub fn is_recipe(op: Op<'_>) -> bool {
    op.kind == Unknown && matches!(op.name(), "omp.private" | "omp.declare_reduction")
}

/// Replaces `recipe` by one function for each of its regions that is not empty.
pub fn convert_recipe(module: &mut Module, recipe: OpId) {
    let used_regions = if module[recipe].name() == "omp.private" { PRIVATE_REGIONS } else { REDUCTION_REGIONS };
    let Operation { regions, attributes, location, .. } = module[recipe].clone();
    for &(index, suffix) in used_regions {
        let Some(&entry) = regions.get(index).and_then(|&region| module.blocks(region).first()) else { continue };
        let inputs: Vec<_> = module[entry].arguments.iter().map(|&argument| module.type_of(argument)).collect();
        let results = inputs.iter().copied().take(usize::from(suffix != DEALLOCATE)).collect();
        let ty = module.types.intern(TypeKind::Function { inputs, results });
        let name = format!("{}{suffix}", attributes.read(symbol::NAME).unwrap_or_default());
        let mut function = Operation::new(FuncFunc, location);
        function.regions.push(regions[index]);
        function.attributes.insert(symbol::NAME, Attribute::String(name.into()));
        function.attributes.insert(symbol::VISIBILITY, Attribute::String("private".into()));
        function.attributes.insert(func::FUNCTION_TYPE, Attribute::Type(ty));
        let function = module.create_op(function);
        module.insert_before(recipe, function);
        convert_terminators(module, function, FuncReturn);
    }
    module.remove_op(recipe);
}

/// Calls the function for the region `suffix` of `recipe`.
fn emit_call(builder: &mut OpBuilder<'_>, recipe: &str, suffix: &str, operands: &[ValueId], results: &[Type]) -> OpId {
    let call = builder.emit_op(FuncCall, operands, results);
    builder.module[call].attributes.insert(func::CALLEE, Attribute::Symbol(format!("{recipe}{suffix}").into()));
    call
}

/// Returns the copy of `original` that `construct` uses, or `None` if `recipe` does not create one.
pub fn emit_private_copy(module: &mut Module, construct: OpId, original: ValueId, recipe: &str) -> Option<ValueId> {
    let mut suffixes = Vec::new();
    for function in module.op(construct).ancestors().last()?.children() {
        let suffix = function.get_attribute(symbol::NAME).and_then(|name| name.strip_prefix(recipe));
        suffixes.extend([INITIALIZE, COPY, DEALLOCATE].into_iter().filter(|&known| Some(known) == suffix));
    }
    let ty = module.type_of(original);
    let mut builder = OpBuilder::before(module, construct);
    // A string of variable length is passed by value, and its initializer allocates it.
    let mut copy = match builder.module.types.get_pointee(ty) {
        Some(pointee) => emit_alloca(&mut builder, pointee, ty),
        None => suffixes.contains(&INITIALIZE).then_some(original)?,
    };
    for suffix in [INITIALIZE, COPY].into_iter().filter(|suffix| suffixes.contains(suffix)) {
        let call = emit_call(&mut builder, recipe, suffix, &[original, copy], &[ty]);
        if builder.module.types.get_pointee(ty).is_none() {
            copy = builder.module[call].results[0];
        }
    }
    if suffixes.contains(&DEALLOCATE) {
        emit_call(&mut create_builder_after(module, construct), recipe, DEALLOCATE, &[copy], &[]);
    }
    Some(copy)
}

/// Returns the variable into which `construct` accumulates. That is `original` itself, unless it is a scalar.
pub fn emit_reduction_copy(module: &mut Module, construct: OpId, original: ValueId, recipe: &str) -> ValueId {
    if recipe.contains("byref") {
        return original;
    }
    let ty = get_pointee(module, original);
    let address_type = module.type_of(original);
    let mut builder = OpBuilder::before(module, construct);
    let copy = emit_alloca(&mut builder, ty, address_type);
    let old = emit_load(&mut builder, original);
    let identity = emit_call(&mut builder, recipe, INITIALIZE, &[old], &[ty]);
    builder.emit_op(FirStore, &[builder.module[identity].results[0], copy], &[]);

    let mut builder = create_builder_after(module, construct);
    let operands = [original, copy].map(|address| emit_load(&mut builder, address));
    let combination = emit_call(&mut builder, recipe, COMBINE, &operands, &[ty]);
    builder.emit_op(FirStore, &[builder.module[combination].results[0], original], &[]);
    copy
}
