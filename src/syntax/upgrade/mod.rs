//! Turns the forms of older releases into those of LLVM 22. Each change is noted in [`Module::upgrades`].

mod attributes;
mod layouts;
mod lists;
mod loops;
mod newer;
mod recipes;

pub(super) use layouts::find_legacy_layout;
pub(super) use newer::{convert_newer_clauses, find_newer_layout};

use crate::ir::OpKind::{self, *};
use crate::ir::{BlockId, LlvmRelease, Module, OpId, Operation, SyntaxUpgrade, ValueId, acc};

/// Operands in the order of the text, each with the name of its group. Older releases have groups of their own.
pub(super) type GroupedOperands = Vec<(&'static str, ValueId)>;

/// An operation that has been read, and is about to be appended to its block.
pub(super) struct Upgrader<'a> {
    pub module: &'a mut Module,
    pub block: BlockId,
    pub operation: &'a mut Operation,
    pub operands: &'a mut GroupedOperands,
    /// The operations to append after it.
    pub exits: Vec<OpId>,
}

/// The error describes the form that cannot be upgraded.
type Result<T = ()> = std::result::Result<T, &'static str>;

/// The kind of an operation that has since been renamed.
pub(super) fn find_renamed_kind(name: &str) -> Option<OpKind> {
    match name {
        "arith.maxf" => Some(ArithMaximumf),
        "arith.minf" => Some(ArithMinimumf),
        _ => None,
    }
}

/// The kind of an operation that had no dialect prefix in 2020, when it was built in or part of `std`.
pub(super) fn find_standard_kind(name: &str) -> Option<OpKind> {
    if name.contains('.') {
        return None;
    }
    ["arith", "func", "memref", "cf"].iter().find_map(|dialect| OpKind::from_name(&format!("{dialect}.{name}")))
}

impl Upgrader<'_> {
    pub fn upgrade_operation(&mut self) -> Result {
        match self.operation.kind {
            ScfParallel => self.upgrade_parallel_yield(),
            kind if kind.name().starts_with("acc.") => {
                self.upgrade_attributes()?;
                self.upgrade_scalar_clauses()?;
                self.upgrade_variable_lists()?;
                self.upgrade_private_operands()?;
            }
            _ => {}
        }
        Ok(())
    }

    fn record_upgrade(&mut self, form: &'static str, until: LlvmRelease) {
        self.module.upgrades.push(SyntaxUpgrade { location: self.operation.location, form, last_release: until });
    }

    fn count_operands(&self, group: &str) -> usize {
        self.operands.iter().filter(|(each, _)| *each == group).count()
    }

    /// Removes the operands of a group.
    fn take_operands(&mut self, group: &str) -> Vec<ValueId> {
        self.operands.extract_if(.., |(each, _)| *each == group).map(|(_, value)| value).collect()
    }

    /// `scf.parallel` ended with `scf.yield`, after one `scf.reduce` for each value.
    fn upgrade_parallel_yield(&mut self) {
        let Some(&body) = self.operation.regions.first().and_then(|&region| self.module.blocks(region).first()) else {
            return;
        };
        let Some(last) = self.module.operations(body).next_back() else { return };
        let reductions = self.module.operations(body).filter(|op| op.kind == ScfReduce && op.id != last.id);
        if last.kind != ScfYield && reductions.clone().next().is_none() {
            return;
        }
        let mut merged = Operation::new(ScfReduce, last.location);
        let old: Vec<_> =
            reductions.chain(matches!(last.kind, ScfYield | ScfReduce).then_some(last)).map(|op| op.id).collect();
        for op in old {
            merged.operands.append(&mut self.module[op].operands);
            merged.regions.append(&mut self.module[op].regions);
            self.module.remove_op(op);
        }
        let merged = self.module.create_op(merged);
        self.module.append_op(body, merged);
        self.record_upgrade("`scf.parallel` without a single, final `scf.reduce`", LlvmRelease::Llvm17);
    }
}

/// The changes that depend on an operation's surroundings.
pub(super) fn upgrade_unit(module: &mut Module, unit: OpId) {
    let mut loops = Vec::new();
    let mut private = Vec::new();
    let mut destroyers = Vec::new();
    module.op(unit).walk(&mut |op| match op.kind {
        AccPrivateRecipe => destroyers.extend(op.region(1).first()),
        AccFirstprivateRecipe => destroyers.extend(op.region(2).first()),
        AccLoop => loops.push(op.id),
        AccPrivate | AccFirstprivate | AccReduction if op.attributes.find(acc::RECIPE).is_none() => private.push(op.id),
        _ => {}
    });
    loops.into_iter().for_each(|op| loops::complete_loop_attributes(module, op));
    destroyers.into_iter().for_each(|block| recipes::add_original_argument(module, block));
    recipes::add_missing_recipes(module, unit, &private);
}
