//! The `init`, `set` and `shutdown` directives.

use super::clause::get_if_condition;
use crate::code::{CodeBuilder, DeviceTypeSelector, DirectiveCode, Result};
use crate::ir::OpKind::*;
use crate::ir::{Attribute, Op, acc};
use crate::lower::lowering::Lowering;

pub fn lower_device_directive<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) -> Result {
    let names = op.get_attribute(acc::DEVICE_TYPES).iter().chain(op.get_attribute(acc::DEVICE_TYPE));
    let device_type = |name: &Attribute| match name.as_str() {
        Some("host") => DeviceTypeSelector::Host,
        Some("nvidia") => DeviceTypeSelector::Simulated,
        Some("star") if op.kind == AccShutdown => DeviceTypeSelector::All,
        Some("default" | "star" | "none") => DeviceTypeSelector::Default,
        _ => DeviceTypeSelector::Unavailable,
    };
    let mut types: Vec<_> = names.map(device_type).collect();
    if types.is_empty() {
        let is_for_all_types = op.kind == AccSet || op.kind == AccShutdown && op.get_operand(acc::DEVICE_NUM).is_none();
        types.push(if is_for_all_types { DeviceTypeSelector::All } else { DeviceTypeSelector::Current });
    }
    let [number, default_async] = [acc::DEVICE_NUM, acc::DEFAULT_ASYNC]
        .map(|group| op.get_operand(group).map(|operand| lowering.get_slot(operand)));
    lowering.emit_if(get_if_condition(lowering, op), |lowering| {
        for device_type in types {
            lowering.emit_directive(match op.kind {
                AccShutdown => DirectiveCode::Shutdown { device_type, number },
                _ => DirectiveCode::SelectDevice { device_type, number, default_async },
            });
        }
        Ok(())
    })
}
