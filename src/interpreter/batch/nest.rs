//! Plans two-dimensional batches, in which each *row* of lanes is one whole execution of a short inner loop.
//!
//! Every lane repeats the code that surrounds the inner loop, so that code must have no effect but on variables.

use accsim_sim::Parallelism;

use super::plan::{BatchPlan, ColumnLoop, analyze_variables};
use crate::code::{Block, CodeProvider, Instruction, Loop, Pure, Slot};

/// Synthetic slots, which no frame has.
const COLUMN_INDEX: Slot = Slot(u32::MAX);
const COLUMN_COUNT: Slot = Slot(u32::MAX - 1);
const IS_COUNT_EXPECTED: Slot = Slot(u32::MAX - 2);

impl BatchPlan {
    /// Returns `None` unless the body of `outer` is one loop, and code that each of its iterations can repeat.
    pub fn new_nest(outer: &Loop, read_counts: &[u32], program: &dyn CodeProvider<'_>) -> Option<Self> {
        let position = outer.body.iter().position(|instruction| matches!(instruction, Instruction::Loop(_)))?;
        let (before, [Instruction::Loop(inner), after @ ..]) = outer.body.split_at(position) else { return None };
        let is_computation =
            |instruction: &Instruction| instruction.is_pure() || matches!(instruction, Instruction::Assign { .. });
        let is_applicable = has_nestable_schedules(outer, inner)
            && before.iter().all(|instruction| is_computation(instruction) || is_check_or_load(instruction))
            && after.iter().all(is_computation)
            && are_variables_separate(before, inner, after);
        is_applicable.then_some(())?;

        let mut body: Block = before.to_vec();
        body.extend([
            Instruction::Pure { f: Pure::Equal, to: IS_COUNT_EXPECTED, a: inner.count, b: COLUMN_COUNT },
            Instruction::Require { condition: IS_COUNT_EXPECTED, message: Box::default(), site: inner.site },
            Instruction::MulAdd { to: inner.induction, a: COLUMN_INDEX, b: inner.step, c: inner.start },
        ]);
        body.extend(inner.prologue.iter().chain(&inner.body).chain(after).cloned());
        let mut plan = Self::new(body, outer.induction, read_counts, program).filter(|plan| plan.carried.is_empty())?;
        let mut take_input = |slot| {
            let index = plan.inputs.iter().position(|input| input.slot == slot)?;
            Some(plan.inputs.swap_remove(index).register)
        };
        plan.columns = Some(ColumnLoop {
            id: inner.id,
            count: inner.count,
            parallelism: inner.schedule.parallelism,
            site: inner.site,
            index_register: take_input(COLUMN_INDEX)?,
            count_register: take_input(COLUMN_COUNT)?,
        });
        Some(plan)
    }
}

fn has_nestable_schedules(outer: &Loop, inner: &Loop) -> bool {
    inner.schedule.gang_dimension.is_none()
        && match (outer.schedule.parallelism, inner.schedule.parallelism) {
            // The machine decides which variables the lanes share by the innermost loop.
            (_, Some(Parallelism::Region)) | (Some(Parallelism::Lanes), Some(Parallelism::Gang)) => false,
            // The write set of the inner loop may differ between rows, and without it every read is recorded.
            (None, Some(_)) => inner.write_targets.is_none(),
            _ => true,
        }
}

fn is_check_or_load(instruction: &Instruction) -> bool {
    matches!(
        instruction,
        Instruction::Load { .. }
            | Instruction::LoadDescriptor { .. }
            | Instruction::Global { .. }
            | Instruction::CheckDescriptor { .. }
            | Instruction::CheckSubscript(_)
            | Instruction::Require { .. }
            | Instruction::UseTaint { .. }
    )
}

/// Whether repeating the code `before` and `after` `inner` in each of its iterations leaves every variable unchanged.
fn are_variables_separate(before: &[Instruction], inner: &Loop, after: &[Instruction]) -> bool {
    let [before, inside, after] = [before, &inner.body, after].map(analyze_variables);
    let is_always_assigned = |variable: &Slot| {
        let mut instructions = inner.body.iter();
        !inside.exposed.contains(variable)
            && instructions.any(|instruction| matches!(instruction, Instruction::Assign { to, .. } if to == variable))
    };
    let is_written = |variable| [&before, &inside, &after].iter().any(|flow| flow.written.contains(variable));
    let mut outer_uses = before.written.iter().chain(&after.written).chain(&after.exposed);
    // A variable that the surrounding code accumulates into would get each term once for every column.
    !before.exposed.iter().any(is_written)
        && after.exposed.is_disjoint(&after.written)
        && inside.exposed.is_disjoint(&after.written)
        && outer_uses.all(|variable| !inside.written.contains(variable) || is_always_assigned(variable))
}
