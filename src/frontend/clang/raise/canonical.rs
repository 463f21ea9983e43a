//! Recognizes `for (..; i < bound; i += step)` in the blocks that clang emits for a `for` statement:
//!
//! ```text
//! for.cond:  load i; compute bound; compare; br for.body, for.end
//! for.inc:   load i; compute step; add; store i; br for.cond
//! ```

use hashbrown::HashMap;

use super::cfg::{BlockSet, get_successors, get_terminator};
use super::expression::{find_load, is_store_to, strip_conversions};
use crate::ir::OpKind::*;
use crate::ir::{BlockId, Module, OpBuilder, OpId, RegionId, Type, TypeKind, ValueId, arith, enums, llvm};

pub type BlockLabels<'t> = HashMap<BlockId, &'t str>;

pub struct CanonicalLoop {
    pub header: BlockId,
    /// The block that ends the condition.
    pub test: BlockId,
    pub body: BlockId,
    pub latch: BlockId,
    pub end: BlockId,
    /// The address of the loop variable.
    pub variable: ValueId,
    /// The load of the variable in the condition.
    pub counter: ValueId,
    pub condition: ValueId,
    pub bound: ValueId,
    pub comparison: Comparison,
    pub is_signed: bool,
    /// Whether the variable is extended with its sign.
    is_variable_signed: bool,
    /// The store of the next value.
    pub increment: OpId,
    pub step: ValueId,
    pub is_step_negated: bool,
    /// If the variable is a pointer, the type that it points to.
    pub pointee: Option<Type>,
}

/// The variable is the left operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    NotEqual,
}

/// Whether `block` has `label`, to which clang appends a number to make it unique.
fn has_label(labels: &BlockLabels<'_>, block: BlockId, label: &str) -> bool {
    labels.get(&block).is_some_and(|name| name.trim_end_matches(|character: char| character.is_ascii_digit()) == label)
}

pub fn is_loop_header(labels: &BlockLabels<'_>, block: BlockId) -> bool {
    has_label(labels, block, "for.cond")
}

/// The blocks from `start` to the first that satisfies `is_last`, if no loop starts in between.
pub fn find_blocks_until(
    module: &Module,
    labels: &BlockLabels<'_>,
    start: BlockId,
    is_last: impl Fn(BlockId) -> bool,
) -> Option<(Vec<BlockId>, BlockId)> {
    let mut blocks: BlockSet = [start].into_iter().collect();
    let mut last = None;
    let mut index = 0;
    while let Some(&block) = blocks.get_index(index) {
        if is_last(block) {
            last = last.or(Some(block));
        } else if index > 0 && is_loop_header(labels, block) {
            return None;
        } else {
            blocks.extend(get_successors(module, block));
        }
        index += 1;
    }
    Some((blocks.into_iter().collect(), last?))
}

impl CanonicalLoop {
    /// Returns the loop that starts at `header`, with the blocks of its condition.
    pub fn match_blocks(
        module: &Module,
        labels: &BlockLabels<'_>,
        region: RegionId,
        header: BlockId,
    ) -> Option<(Self, Vec<BlockId>)> {
        let is_test =
            |block| matches!(get_successors(module, block), &[body, _] if has_label(labels, body, "for.body"));
        let (condition_blocks, test) = find_blocks_until(module, labels, header, is_test)?;
        let is_latch =
            |&block: &BlockId| has_label(labels, block, "for.inc") && get_successors(module, block) == [header];
        let latch = module.blocks(region).iter().copied().find(is_latch)?;
        let branch = get_terminator(module, test);
        let compare =
            module.get_defining_op(branch.operands[0]).filter(|op| matches!(op.kind, ArithCmpi | ArithCmpf))?;
        let (side, load, increment) = (0..2).find_map(|side| {
            let load = find_load(module, compare.operands[side])?;
            let increment = module.operations(latch).find(|&op| is_store_to(op, load.operands[0]))?;
            Some((side, load, increment))
        })?;
        let variable = load.operands[0];
        let predicate = enums::find_case_name(compare.kind.name(), compare.get_attribute(arith::PREDICATE)?)?;
        let comparison = match (&predicate[predicate.len().saturating_sub(2)..], side) {
            ("lt", 0) | ("gt", 1) => Comparison::Less,
            ("le", 0) | ("ge", 1) => Comparison::LessOrEqual,
            ("gt", 0) | ("lt", 1) => Comparison::Greater,
            ("ge", 0) | ("le", 1) => Comparison::GreaterOrEqual,
            ("ne", _) => Comparison::NotEqual,
            _ => return None,
        };
        let is_signed = compare.kind == ArithCmpf || !predicate.starts_with('u');
        let conversion = module.get_defining_op(compare.operands[side])?;
        let is_variable_signed = match conversion.kind {
            LlvmLoad | LlvmPtrtoint => is_signed,
            ArithExtsi | ArithSitofp => true,
            ArithExtui | ArithUitofp => false,
            _ => return None,
        };
        let sum = module.get_defining_op(strip_conversions(module, increment.operands[0]))?;
        let is_variable = |value| find_load(module, value).is_some_and(|load| load.operands[0] == variable);
        let step = match (sum.kind, &sum.operands[..]) {
            (ArithAddi | ArithSubi | LlvmGetelementptr, &[left, right]) if is_variable(left) => right,
            (ArithAddi, &[left, right]) if is_variable(right) => left,
            _ => return None,
        };
        let canonical_loop = Self {
            header,
            test,
            body: branch.successors[0],
            latch,
            end: branch.successors[1],
            variable,
            counter: load.results[0],
            condition: branch.operands[0],
            bound: compare.operands[1 - side],
            comparison,
            is_signed,
            is_variable_signed,
            increment: increment.id,
            step,
            is_step_negated: sum.kind == ArithSubi,
            pointee: sum.get_attribute(llvm::ELEMENT_TYPE),
        };
        let is_pointer = matches!(module.types[module.type_of(canonical_loop.counter)], TypeKind::LlvmPointer(_));
        (is_pointer == canonical_loop.pointee.is_some()).then_some((canonical_loop, condition_blocks))
    }

    /// Emits the first value of the induction variable and its exclusive limit, as `i64`.
    ///
    /// `start` is the first value of the variable. For a pointer, the induction variable counts elements from there.
    pub fn emit_limits(&self, builder: &mut OpBuilder<'_>, start: ValueId) -> [ValueId; 2] {
        let mut lower = builder.emit_integer_conversion(start, 64, self.is_variable_signed);
        let bound_type = builder.module.type_of(self.bound);
        let mut bound = self.bound;
        if let TypeKind::Float(_) = builder.module.types[bound_type] {
            let rounds_up = matches!(self.comparison, Comparison::Less | Comparison::GreaterOrEqual);
            let rounded = builder.emit_value(if rounds_up { MathCeil } else { MathFloor }, &[bound], bound_type);
            bound = builder.emit_value(ArithFptosi, &[rounded], builder.module.type_of(lower));
        }
        let mut upper = builder.emit_integer_conversion(bound, 64, self.is_signed);
        if let Some(pointee) = self.pointee {
            let one = builder.emit_i64(1);
            let next = builder.emit_element_address(start, one, pointee);
            let next = builder.emit_integer_conversion(next, 64, false);
            let [element_size, distance] = [next, upper].map(|address| builder.emit_binary(ArithSubi, address, lower));
            upper = builder.emit_binary(ArithDivsi, distance, element_size);
            lower = builder.emit_i64(0);
        } else if !self.is_signed && upper == bound {
            // A `size_t` that has wrapped around must not become negative.
            let maximum = builder.emit_i64(i64::MAX - 1);
            [lower, upper] = [lower, upper].map(|value| builder.emit_binary(ArithMinui, value, maximum));
        }
        let adjustment = match self.comparison {
            Comparison::LessOrEqual => builder.emit_i64(1),
            Comparison::GreaterOrEqual => builder.emit_i64(-1),
            _ => return [lower, upper],
        };
        [lower, builder.emit_binary(ArithAddi, upper, adjustment)]
    }

    /// Emits the value that the variable has for `induction`.
    pub fn emit_variable_value(&self, builder: &mut OpBuilder<'_>, start: ValueId, induction: ValueId) -> ValueId {
        match (self.pointee, &builder.module.types[builder.module.type_of(start)]) {
            (Some(pointee), _) => builder.emit_element_address(start, induction, pointee),
            (None, &TypeKind::Integer { bits, .. }) => {
                builder.emit_integer_conversion(induction, bits, self.is_variable_signed)
            }
            _ => induction,
        }
    }
}
