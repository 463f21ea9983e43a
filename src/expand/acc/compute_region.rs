//! `acc.compute_region`, as an `acc.parallel` with one gang for each block.

use super::accumulators::has_shared_target;
use super::{is_block_dimension, iter_loop_dimensions};
use crate::expand::collect_ops;
use crate::expand::expander::{Expander, mark_unsupported};
use crate::ir::OpKind::{self, *};
use crate::ir::{Attribute, Module, Op, OpBuilder, OpId, Operation, ValueId, acc, source};

const BLOCK_DIMENSIONS: [&str; 3] = ["block_x", "block_y", "block_z"];

/// Makes the region use its operands in place of its arguments.
pub fn forward_arguments(module: &mut Module, region: OpId) {
    let block = module.op(region).region(0)[0];
    let replacements = module.take_arguments(block).into_iter().zip(module[region].operands.iter().copied()).collect();
    module.replace_uses(&[block], &replacements);
}

pub fn convert_to_construct(module: &mut Module, region: OpId) {
    let op = module.op(region);
    if op.get_operand(acc::STREAM).is_some() {
        return mark_unsupported(&mut module[region], "`acc.compute_region` with a stream".into());
    }
    let widths =
        BLOCK_DIMENSIONS.map(|dimension| find_width(op, dimension).and_then(|width| width.operands.first().copied()));
    let launched: Vec<_> =
        BLOCK_DIMENSIONS.into_iter().filter(|dimension| find_width(op, dimension).is_some()).collect();
    let has_parallel_loop =
        !collect_ops(module, region, &|inner| iter_loop_dimensions(inner).next().is_some()).is_empty();
    let kind = match op.get_attribute(acc::ORIGIN) {
        // The body of a routine runs on the threads of its caller.
        Some("acc.routine") => ScfExecuteRegion,
        Some("acc.serial") if launched.is_empty() && !has_parallel_loop => AccSerial,
        _ => AccParallel,
    };
    for id in collect_ops(module, region, &is_unassigned_loop) {
        module[id].attributes.insert(acc::INDEPENDENT, Attribute::create_default_device_types());
    }
    let has_several_gangs = kind == AccParallel && !needs_single_gang(module, region);
    for id in collect_ops(module, region, &|inner| inner.kind == AccPredicateRegion) {
        convert_predicate_region(module, id, &launched);
    }
    change_kind(&mut module[region], kind);
    if kind == ScfExecuteRegion {
        let terminator =
            *module[module.op(region).region(0)[0]].operations().last().expect("the block has a terminator");
        module[terminator].kind = ScfYield;
        return;
    }
    module[region].attributes.insert(source::COMPUTE_REGION, Attribute::Unit);
    if has_several_gangs && let Some(last) = widths.iter().rposition(Option::is_some) {
        let one = OpBuilder::before(module, region).emit_i64(1);
        let counts: Vec<ValueId> = widths[..=last].iter().map(|width| width.unwrap_or(one)).collect();
        let segments = Attribute::DenseArray(module.types.intern_integer(32), vec![counts.len() as i64]);
        module[region].set_operands(acc::NUM_GANGS, &counts);
        module[region].attributes.insert(acc::NUM_GANGS_SEGMENTS, segments);
        module[region].attributes.insert(acc::NUM_GANGS_DEVICE_TYPES, Attribute::create_default_device_types());
    }
}

/// Gives `operation` another `kind`, and no operands.
fn change_kind(operation: &mut Operation, kind: OpKind) {
    operation.kind = kind;
    operation.operands.clear();
    operation.segments = Operation::new(kind, None).segments;
}

fn find_width<'m>(region: Op<'m>, dimension: &str) -> Option<Op<'m>> {
    let mut widths =
        region.get_operands(acc::LAUNCH_OPERANDS).iter().filter_map(|&width| region.module.get_defining_op(width));
    widths.find(|width| width.get_attribute(acc::PAR_DIM) == Some(dimension))
}

/// Whether `op` is an independent loop whose dimensions a later pass chooses.
fn is_unassigned_loop(op: Op<'_>) -> bool {
    let is_redundant_code =
        |outer: Op<'_>| matches!(outer.kind, AccReductionInit | AccReductionCombineRegion | AccPredicateRegion);
    op.kind == ScfParallel && !op.attributes.contains(acc::LOOP_PAR_DIMS) && !op.ancestors().any(is_redundant_code)
}

/// Whether one gang must run all blocks: a loop spans several block dimensions, or each block needs the total of all.
///
/// A combination with the original variable needs only its block's part of the total, if the block has its own copy.
fn needs_single_gang(module: &Module, region: OpId) -> bool {
    let contains = |predicate: &dyn Fn(Op<'_>) -> bool| !collect_ops(module, region, predicate).is_empty();
    let count_block_dimensions = |op: Op<'_>| iter_loop_dimensions(op).filter(|name| is_block_dimension(name)).count();
    let reduces_across_blocks = |op: Op<'_>| match op.kind {
        AccReductionAccumulate | AccReductionAccumulateArray => {
            op.get_attribute(acc::PAR_DIMS).iter().any(is_block_dimension)
        }
        _ => !op.results.is_empty() && (count_block_dimensions(op) > 0 || is_unassigned_loop(op)),
    };
    contains(&|op| count_block_dimensions(op) > 1 || reduces_across_blocks(op) && has_shared_target(op))
        || contains(&reduces_across_blocks)
            && !contains(&|op| matches!(op.kind, AccReductionCombine | AccReductionCombineRegion))
}

/// Moves into `region` the loads and arithmetic before it that only it uses, since the other blocks discard those values.
fn sink_inputs(module: &mut Module, region: OpId) -> Option<()> {
    let parent = module.op(region).parent()?.id;
    let siblings = module[module[region].block()?].operations().to_vec();
    let body = module.op(region).region(0)[0];
    for &id in siblings.iter().rev().skip_while(|&&id| id != region).skip(1) {
        let op = module.op(id);
        let is_access = matches!(op.kind, MemrefLoad | FirLoad | FirConvert | FirArrayCoor | FirCoordinateOf);
        (is_access || op.name().starts_with("arith.") || op.name().starts_with("math.")).then_some(())?;
        let is_outside_user = |user: Op<'_>| {
            user.operands.iter().any(|operand| op.results.contains(operand))
                && user.ancestors().all(|outer| outer.id != region)
        };
        if collect_ops(module, parent, &is_outside_user).is_empty() {
            module.insert_before(*module[body].operations().first()?, id);
        }
    }
    Some(())
}

/// Each gang runs the region once. In a `launched` dimension that is not active, only the first gang does.
fn convert_predicate_region(module: &mut Module, id: OpId, launched: &[&str]) {
    let op = module.op(id);
    let is_predicated = |dimension: &&&str| {
        op.attributes.contains(acc::ACTIVE_PAR_DIMS)
            && !op.get_attribute(acc::ACTIVE_PAR_DIMS).contains(dimension)
            && !op.ancestors().flat_map(iter_loop_dimensions).any(|name| name == **dimension)
    };
    let predicated: Vec<_> = launched.iter().filter(is_predicated).collect();
    let block = op.region(0)[0];
    let location = op.location;
    module[id].kind = ScfExecuteRegion;
    if !predicated.is_empty() {
        sink_inputs(module, id);
    }
    for &&dimension in &predicated {
        let body = module.create_block();
        module.move_operations(block, body);
        let mut expander = Expander::at_end(module, block, location);
        let [zero, one] = [0, 1].map(|value| expander.emit_index(value));
        let single_iteration = expander.emit_grouped(ScfParallel, &[&[zero], &[one], &[one]], &[]);
        expander.append_region(single_iteration, &[expander.type_of(one)], ScfReduce, &mut |expander, _| {
            expander.module.move_operations(body, expander.block);
            Some(Vec::new())
        });
        module[single_iteration]
            .attributes
            .insert(acc::LOOP_PAR_DIMS, Attribute::from_enum_case("acc.par_dims", dimension));
    }
    OpBuilder::at_end(module, block, location).emit_op(ScfYield, &[], &[]);
}
