//! Emits the checks of the subscripts of one designator, for any dialect.

use super::lowering::Lowering;
use super::site::SiteRole;
use crate::code::{CodeBuilder, Instruction, Slot, SlotList, SubscriptCheck, SubscriptRole};
use crate::ir::ValueId;

/// What the checks of one designator share. [`SubscriptCheck`] describes the fields.
pub struct CheckedDesignator {
    /// The value that findings name, unless the current operation names it.
    pub value: Option<ValueId>,
    pub guard: Slot,
    pub target: Option<Slot>,
    pub subscripts: SlotList,
}

/// Whether the current operation gets bounds checks. The compiler's own code in a recipe needs none.
pub fn should_check_bounds(lowering: &Lowering<'_, '_>) -> bool {
    lowering.program.options.checks_bounds && lowering.code.scope.site_override.is_none()
}

impl CheckedDesignator {
    pub fn emit_check(&self, lowering: &mut Lowering<'_, '_>, operands: [Slot; 3], role: SubscriptRole) {
        self.emit_limited_check(lowering, operands, None, role)
    }

    /// `available_extent` is the part of `extent` that is inside the actual argument of a dummy (SUB-7).
    pub fn emit_limited_check(
        &self,
        lowering: &mut Lowering<'_, '_>,
        [index, lower, extent]: [Slot; 3],
        available_extent: Option<Slot>,
        role: SubscriptRole,
    ) {
        let declared_extent = available_extent.map(|_| extent);
        let extent = available_extent.unwrap_or(extent);
        let site = match self.value {
            Some(value) => lowering.create_site(lowering.op, SiteRole::Argument(value)),
            None => lowering.get_site(),
        };
        let Self { guard, target, ref subscripts, .. } = *self;
        let check = SubscriptCheck {
            index,
            lower,
            extent,
            declared_extent,
            guard,
            target,
            subscripts: subscripts.clone(),
            role,
            site,
        };
        if !check.is_statically_valid(&lowering.code.slots) {
            lowering.emit(Instruction::CheckSubscript(Box::new(check)));
        }
    }
}
