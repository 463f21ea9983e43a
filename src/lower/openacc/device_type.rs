//! Selects among the clauses that follow `device_type` (DEV-5, OP-8).

use crate::ir::keys::{AttributeKey, AttributeReader, OperandGroup};
use crate::ir::{Attribute, Op, ValueId, acc, keys};

/// The device types that match the simulated device, most specific first.
const MATCHING_DEVICE_TYPES: [&str; 3] = ["nvidia", "default", "star"];

/// An attribute that lists the device type of each occurrence of a clause.
type DeviceTypeList = AttributeKey<keys::Array>;

/// The device type of the `device_type` group of `op` that applies, if any, and then that of the default clauses.
fn iter_applicable_device_types(op: Op<'_>) -> impl Iterator<Item = &'static str> {
    let elements = op.attributes.iter().flat_map(|(_, attribute)| keys::Array::decode(Some(attribute)));
    let get_priority = |element: &Attribute| match element {
        Attribute::Enum { name, value } if name == "acc.device_type" => {
            MATCHING_DEVICE_TYPES.iter().position(|name| name == value)
        }
        _ => None,
    };
    elements.filter_map(get_priority).min().map(|index| MATCHING_DEVICE_TYPES[index]).into_iter().chain(["none"])
}

/// Of the alternative `lists`, the one that has an applicable clause, and the index of that clause.
pub fn select_clause(op: Op<'_>, lists: &[DeviceTypeList]) -> Option<(DeviceTypeList, usize)> {
    if !lists.iter().any(|&list| op.attributes.contains(list)) {
        return None;
    }
    for device_type in iter_applicable_device_types(op) {
        for &list in lists {
            if let Some(index) = op.get_attribute(list).iter().position(|element| element.as_str() == Some(device_type))
            {
                return Some((list, index));
            }
        }
    }
    None
}

/// The operands of the clause at `index`, with their offset in `group`, which `sizes_key` divides into clauses.
pub fn get_segment(
    op: Op<'_>,
    group: OperandGroup,
    sizes_key: AttributeKey<keys::Integers>,
    index: usize,
) -> (usize, &[ValueId]) {
    let sizes = op.get_attribute(sizes_key);
    let start = sizes.iter().take(index).map(|&size| size as usize).fold(0, usize::saturating_add);
    let len = sizes.get(index).map_or(0, |&size| size as usize);
    (start, op.get_operands(group).get(start..start.saturating_add(len)).unwrap_or_default())
}

/// The name that the `bind` clause of `routine` gives its procedure on the device.
pub fn find_bound_name(routine: Op<'_>) -> Option<&str> {
    let (list, index) = select_clause(routine, &[acc::BIND_ID_DEVICE_TYPES, acc::BIND_STR_DEVICE_TYPES])?;
    let names = if list == acc::BIND_ID_DEVICE_TYPES { acc::BIND_ID_NAMES } else { acc::BIND_STR_NAMES };
    routine.get_attribute(names).get(index)?.as_str()
}
