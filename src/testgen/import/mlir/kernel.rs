//! Recovers the clauses, the loops and the scalar statements of a compute construct.

use strum::VariantArray;

use super::MlirImporter;
use crate::ir::OpKind::*;
use crate::ir::keys::{self, AttributeKey, OperandGroup};
use crate::ir::{Op, acc};
use crate::testgen::export::{get_default_schedule, get_level_key, get_schedule_key};
use crate::testgen::import::directive::create_tile;
use crate::testgen::sequence::*;

impl<'m> MlirImporter<'m> {
    /// Returns the operand in `group` whose entry in the list `key` is `device_type`.
    pub fn find_clause_argument(
        &self,
        op: Op<'m>,
        group: OperandGroup,
        key: AttributeKey<keys::Array>,
        device_type: &str,
    ) -> Option<u8> {
        let index = op.get_attribute(key).iter().position(|entry| entry.as_str() == Some(device_type))?;
        self.get_constant(*op.get_operands(group).get(index)?)
    }

    /// Returns the kind of the directive `op`, and fills `kernel`.
    pub fn import_kernel(&self, op: Op<'m>, kernel: &mut KernelOptions) -> Option<SequenceDirectiveKind> {
        let construct = op.name().trim_prefix("acc.").parse().ok()?;
        self.import_construct_clauses(op, kernel);
        let loop_op = op.children().find(|child| child.kind == AccLoop)?;
        let range = self.import_loop_clauses(loop_op, construct, kernel)?;
        let SequenceStatement::Assign(body) = self.import_loop(loop_op, range)? else { return None };
        kernel.scalar = self.import_scalar_use(op, loop_op);
        // The two forms differ only in where they put `private` and `reduction`.
        let is_privatized =
            matches!(kernel.get_scalar_operation(), Some(ScalarOperation::Private | ScalarOperation::Reduce(_)));
        kernel.is_separate = is_privatized && !op.get_attribute(acc::COMBINED);
        Some(SequenceDirectiveKind::Compute(construct, body))
    }

    fn import_construct_clauses(&self, op: Op<'m>, kernel: &mut KernelOptions) {
        let find_gang_count = |name| self.find_clause_argument(op, acc::NUM_GANGS, acc::NUM_GANGS_DEVICE_TYPES, name);
        kernel.launch_sizes = [
            find_gang_count("none"),
            self.get_group_constant(op, acc::NUM_WORKERS),
            self.get_group_constant(op, acc::VECTOR_LENGTH),
        ];
        kernel.default = op.get_attribute(acc::DEFAULT).and_then(|name| name.parse().ok());
        kernel.self_condition = self.import_condition(op, acc::SELF_COND);
        kernel.is_firstprivate = op.get_operand(acc::FIRSTPRIVATE_OPERANDS).is_some();
        for &device_type in DeviceType::VARIANTS {
            let name = device_type.into();
            if let Some(queue) = self.find_clause_argument(op, acc::ASYNC_OPERANDS, acc::ASYNC_DEVICE_TYPES, name) {
                kernel.device_type = Some((device_type, DeviceTypeClause::Async(queue)));
            } else if let Some(count) = find_gang_count(name) {
                kernel.device_type = Some((device_type, DeviceTypeClause::NumGangs(count)));
            }
        }
    }

    /// Returns the range of the outermost loop.
    fn import_loop_clauses(
        &self,
        op: Op<'m>,
        construct: ComputeConstruct,
        kernel: &mut KernelOptions,
    ) -> Option<ElementRange> {
        let tile_sizes = op.get_operands(acc::TILE_OPERANDS).iter().map(|&size| self.get_constant(size).unwrap_or(0));
        let loop_count = op.get_operands(acc::STEP).len();
        kernel.nest = create_tile(tile_sizes).or((loop_count > 1).then_some(LoopNest::Collapse(loop_count)));
        kernel.levels = LevelClause::VARIANTS
            .iter()
            .copied()
            .filter(|&level| op.attributes.contains(get_level_key(level)))
            .collect();
        let schedule =
            LoopSchedule::VARIANTS.iter().find(|&&schedule| op.attributes.contains(get_schedule_key(schedule)));
        kernel.schedule = schedule.copied().filter(|&schedule| schedule != get_default_schedule(construct, kernel));

        let step = op.get_operand(acc::STEP)?;
        let factor = self.module.get_defining_op(step)?.operands.first().copied();
        kernel.control = LoopControl {
            step: self.get_constant(factor.unwrap_or(step))?,
            has_variable_step: factor.is_some(),
            is_inclusive: op.attributes.contains(acc::INCLUSIVE_UPPERBOUND),
            is_empty: false,
        };
        let first = self.get_group_constant(op, acc::LOWERBOUND)?;
        kernel.control.recover_range(first, self.get_group_constant(op, acc::UPPERBOUND)?)
    }

    fn import_scalar_use(&self, construct: Op<'m>, loop_op: Op<'m>) -> Option<ScalarUse> {
        let mut accesses = Vec::new();
        loop_op.walk(&mut |op| {
            let address = op.operands.get(usize::from(op.kind == MemrefStore));
            if matches!(op.kind, MemrefLoad | MemrefStore | AccAtomicRead | AccAtomicWrite | AccAtomicUpdate) {
                accesses.extend(address.and_then(|&address| Some((self.get_scalar(address)?, op.kind))));
            }
        });
        let name = accesses.first()?.0;
        let kinds: Vec<_> = accesses.iter().map(|&(_, kind)| kind).collect();
        let operation = match kinds[..] {
            [MemrefLoad] => ScalarOperation::Read,
            [MemrefLoad, MemrefStore, MemrefLoad] => ScalarOperation::Count,
            [MemrefStore, MemrefLoad] => ScalarOperation::Private,
            [AccAtomicUpdate] => ScalarOperation::AtomicUpdate,
            [AccAtomicWrite] => ScalarOperation::AtomicWrite,
            [AccAtomicRead] => ScalarOperation::AtomicRead,
            [AccAtomicUpdate, AccAtomicRead] => ScalarOperation::AtomicCapture,
            _ => ScalarOperation::Reduce(construct.children().find_map(Op::find_reduction_operator)?.parse().ok()?),
        };
        Some(ScalarUse { name, operation })
    }
}
