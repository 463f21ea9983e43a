//! Raises a `for` statement without a directive to `scf.for`, if its trip count cannot change. Only that can be batched.

use hashbrown::HashSet;

use super::canonical::{BlockLabels, CanonicalLoop, Comparison};
use super::cfg::{Statement, get_terminator, list_operations, redirect_block};
use super::expression::{find_constant, get_callee, get_variable_name, is_store_to};
use crate::frontend::clang::reader::DECLARATION_OP;
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Module, Op, OpBuilder, OpId, RegionId, Type, TypeKind, ValueId};

/// What a function's loops can assume about its memory.
pub struct AliasInfo<'a> {
    /// The variables that only loads and stores of their own address access.
    private_variables: HashSet<ValueId>,
    pure_functions: &'a HashSet<&'a str>,
}

impl<'a> AliasInfo<'a> {
    pub fn from_function(function: Op<'_>, pure_functions: &'a HashSet<&'a str>) -> Self {
        let mut private_variables = HashSet::new();
        let mut escaping_values = HashSet::<ValueId>::new();
        function.walk(&mut |op| {
            match op.kind {
                LlvmAlloca | AccPrivate | AccFirstprivate => drop(private_variables.insert(op.results[0])),
                LlvmLoad | AccLoop | AccParallel | AccSerial => {}
                LlvmStore => drop(escaping_values.insert(op.operands[0])),
                _ if op.name() == DECLARATION_OP => {}
                _ => escaping_values.extend(&op.operands[..]),
            };
        });
        private_variables.retain(|variable| !escaping_values.contains(variable));
        Self { private_variables, pure_functions }
    }

    fn is_pure_call(&self, op: Op<'_>) -> bool {
        get_callee(op).is_some_and(|symbol| self.pure_functions.contains(symbol))
    }

    /// Whether `op` may change the object of type `ty` at `address`. As in C, only `char` aliases other types.
    fn may_modify(&self, op: Op<'_>, address: ValueId, ty: Type) -> bool {
        if self.private_variables.contains(&address) {
            return is_store_to(op, address);
        }
        match op.kind {
            LlvmStore => {
                let stored_type = op.module.type_of(op.operands[0]);
                let is_byte = |ty: Type| matches!(op.module.types[ty], TypeKind::Integer { bits: 8, .. });
                let may_alias = stored_type == ty || is_byte(stored_type) || is_byte(ty);
                may_alias && !self.private_variables.contains(&op.operands[1])
            }
            LlvmIntrMemcpy | LlvmIntrMemmove | LlvmIntrMemset => true,
            FuncCall | LlvmCall => !self.is_pure_call(op),
            _ => op.name().starts_with("acc."),
        }
    }
}

/// The constant step of `shape`, if the variable then reaches its bound without wrapping around.
fn find_safe_step(module: &Module, shape: &CanonicalLoop) -> Option<i64> {
    let step = find_constant(module, shape.step).filter(|step| step.unsigned_abs() < 1 << 31)?;
    let step = if shape.is_step_negated { -step } else { step };
    let is_wide = !matches!(module.types[module.type_of(shape.counter)], TypeKind::Integer { bits: ..32 | 65.., .. });
    let is_safe = match shape.comparison {
        Comparison::Less | Comparison::LessOrEqual => step > 0,
        Comparison::Greater | Comparison::GreaterOrEqual if shape.is_signed => step < 0,
        Comparison::Greater => step == -1,
        Comparison::GreaterOrEqual => false,
        // Only a range-based `for` is known to reach its end.
        Comparison::NotEqual => step == 1 && get_variable_name(module, shape.variable)?.starts_with("__begin"),
    };
    (is_wide && is_safe).then_some(step)
}

/// Whether only the increment changes the condition of `shape`, whose other operations are `body`.
fn has_invariant_bound(module: &Module, aliases: &AliasInfo<'_>, shape: &CanonicalLoop, body: &[Op<'_>]) -> bool {
    module.operations(shape.header).all(|op| match op.kind {
        LlvmLoad => {
            let is_counter = op.results[0] == shape.counter;
            let ty = module.type_of(op.results[0]);
            body.iter().all(|&other| {
                is_counter && other.id == shape.increment || !aliases.may_modify(other, op.operands[0], ty)
            })
        }
        LlvmGetelementptr | LlvmMlirAddressof | LlvmMlirZero | LlvmPtrtoint | CfCondBr => true,
        _ => op.name().starts_with("arith.") || op.name().starts_with("math.") || aliases.is_pure_call(op),
    })
}

/// Raises the loop at `header` if possible, and returns the `scf.execute_region` that holds its body.
pub fn raise_counted_loop(
    module: &mut Module,
    labels: &BlockLabels<'_>,
    aliases: &AliasInfo<'_>,
    region: RegionId,
    header: BlockId,
) -> Option<OpId> {
    let (shape, _) =
        CanonicalLoop::match_blocks(module, labels, region, header).filter(|(shape, _)| shape.test == header)?;
    let step = find_safe_step(module, &shape)?;
    // The increment stays in the body, so the variable has its final value after the loop.
    let body = Statement::from_edges(module, region, shape.body, header);
    let is_entered_only_at_header = body.blocks.contains(&shape.latch);
    if !body.escapes.is_empty()
        || !is_entered_only_at_header
        || !has_invariant_bound(module, aliases, &shape, &list_operations(module, &body.blocks))
    {
        return None;
    }
    let location = get_terminator(module, header).location;
    let anchor = redirect_block(module, header, shape.end);
    let mut builder = OpBuilder { location, ..OpBuilder::before(module, anchor) };
    // `scf.for` only counts upwards.
    let emit_ascending = |builder: &mut OpBuilder<'_>, value| {
        let sign = builder.emit_i64(step.signum());
        builder.emit_binary(ArithMuli, value, sign)
    };
    let [lower, upper] =
        shape.emit_limits(&mut builder, shape.counter).map(|limit| emit_ascending(&mut builder, limit));
    let stride = builder.emit_i64(step.abs());
    let loop_op = builder.emit_op(ScfFor, &[lower, upper, stride], &[]);
    let loop_region = module.append_region(loop_op);
    let block = module.create_block();
    module.append_block(loop_region, block);
    let induction = module.create_value(module.type_of(lower));
    module.append_argument(block, induction);
    let mut builder = OpBuilder::at_end(module, block, location);
    let induction = emit_ascending(&mut builder, induction);
    let value = shape.emit_variable_value(&mut builder, shape.counter, induction);
    builder.emit_store(value, shape.variable);
    let container = builder.emit_op(ScfExecuteRegion, &[], &[]);
    builder.emit_op(ScfYield, &[], &[]);
    body.move_into_op(module, region, container, ScfYield);
    Some(container)
}
