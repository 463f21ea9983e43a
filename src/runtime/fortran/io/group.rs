//! Namelist groups (Fortran 2023, 13.11): their objects, and the subobjects that input designates.

use super::error;
use super::error::Iostat;
use super::items::ItemTransfer;
use super::list_input::ListReader;
use super::modes::ConnectionModes;
use super::namelist::{DesignatorQualifier, NamelistDesignator, NamelistSubscript};
use super::transfer::TransferFormat;
use super::unit::IoUnit;
use crate::abi::descriptor::{Descriptor, Dimension, TypeCode};
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;
use crate::runtime::fortran::FortranRuntime;
use crate::runtime::fortran::type_info::{decode_pointer, decode_word, read_table};

struct NamelistGroup<'a, 'call, 'run> {
    name: String,
    objects: Vec<(String, Descriptor)>,
    items: ItemTransfer<'a, 'call, 'run>,
}

/// The designated subobject, or an error message.
type DesignatorResult = std::result::Result<Descriptor, String>;

impl<'a, 'call, 'run> NamelistGroup<'a, 'call, 'run> {
    /// The second argument points to the name, the number of objects, their names and descriptors, and defined I/O.
    fn from_arguments(call: &'a mut RoutineCall<'call>, runtime: &'a FortranRuntime<'run>) -> Result<Self> {
        let name = |call: &mut RoutineCall<'_>, address| call.read_c_string(address).map(String::from_utf8_lossy_owned);
        let header = read_table(call, call.get_address(1), 32)?;
        let objects =
            read_table(call, decode_pointer(&header, 16), (decode_word(&header, 8) as u64).saturating_mul(16))?;
        let object = |entry: &[u8; 16]| {
            Ok((name(call, decode_pointer(entry, 0))?, call.load_descriptor(decode_pointer(entry, 8))?))
        };
        let objects = objects.as_chunks::<16>().0.iter().map(object).collect::<Result<_>>()?;
        let name = name(call, decode_pointer(&header, 0))?;
        Ok(Self {
            name,
            objects,
            items: ItemTransfer::new(call, runtime).with_procedures(decode_pointer(&header, 24))?,
        })
    }

    fn resolve_designator(
        &mut self,
        NamelistDesignator { name, qualifiers }: &NamelistDesignator,
    ) -> Result<DesignatorResult> {
        let Some((_, object)) = self.objects.iter().find(|(object_name, _)| object_name == name) else {
            return Ok(Err(format!("'{name}' is not an item in NAMELIST group '{}'", self.name)));
        };
        let mut part = object.clone();
        let mut was_subscripted = false;
        for (index, qualifier) in qualifiers.iter().enumerate() {
            let next = match qualifier {
                DesignatorQualifier::Component(component) => self.select_component(&part, component, name)?,
                DesignatorQualifier::Subscripts(range) if was_subscripted || part.rank() == 0 => {
                    select_substring(&part, range, name)
                }
                DesignatorQualifier::Subscripts(subscripts) => {
                    select_section(&part, subscripts, index + 1 == qualifiers.len(), name)
                }
            };
            was_subscripted = matches!(qualifier, DesignatorQualifier::Subscripts(_));
            part = match next {
                Ok(next) => next,
                failure => return Ok(failure),
            };
        }
        Ok(Ok(part))
    }

    fn select_component(&mut self, object: &Descriptor, component_name: &str, name: &str) -> Result<DesignatorResult> {
        let missing = || {
            format!(
                "NAMELIST component reference '%{component_name}' of input group item {name} is not a component of its derived type"
            )
        };
        let Some(ty) = self.items.runtime.get_dynamic_type(self.items.call, object)? else { return Ok(Err(missing())) };
        match (ty.components.iter().find(|component| component.name == component_name), ty.get_parent_component()) {
            (Some(component), _) if component.is_data() => Ok(Ok(component.select_in_array(object))),
            (Some(component), _) => Ok(component.load_target(self.items.call, object.base)?.ok_or_else(missing)),
            (None, Some(parent)) => self.select_component(&parent.select_in_array(object), component_name, name),
            (None, None) => Ok(Err(missing())),
        }
    }
}

fn select_section(array: &Descriptor, subscripts: &[NamelistSubscript], is_last: bool, name: &str) -> DesignatorResult {
    if subscripts.len() != array.rank() {
        return Err(format!("Wrong number of subscripts for rank-{} NAMELIST group item '{name}'", array.rank()));
    }
    let mut section = array.to_scalar_at(array.base);
    for (number, (subscript, dimension)) in (1..).zip(subscripts.iter().zip(&array.dimensions)) {
        let lower_bound = dimension.lower;
        let upper_bound = dimension.lower + dimension.extent - 1;
        let (first, last, step) = match *subscript {
            NamelistSubscript::Element(index) => (index, index, 1),
            NamelistSubscript::Triplet { lower, upper, stride } => {
                (lower.unwrap_or(lower_bound), upper.unwrap_or(upper_bound), stride.unwrap_or(1))
            }
        };
        if let Some(value) = [first, last].into_iter().find(|value| !(lower_bound..=upper_bound).contains(value)) {
            return Err(format!(
                "Subscript {value} out of range {lower_bound}..{upper_bound} in NAMELIST group item '{name}' dimension {number}"
            ));
        }
        section.base = section.base.offset((first - lower_bound) * dimension.stride);
        if matches!(subscript, NamelistSubscript::Triplet { .. }) {
            let extent = ((last - first).saturating_add(step) / step).max(0);
            section.dimensions.push(Dimension { lower: 1, extent, stride: dimension.stride.wrapping_mul(step) });
        }
    }
    // As a common extension, extra values after an array element are assigned to the subsequent elements.
    if is_last && section.rank() == 0 && array.is_contiguous() {
        let before = section.base.offset_from(array.base) / array.element_bytes.max(1) as i64;
        section = section.with_extents([array.element_count() as i64 - before]);
    }
    Ok(section)
}

fn select_substring(text: &Descriptor, range: &[NamelistSubscript], name: &str) -> DesignatorResult {
    let (TypeCode::Character(kind), &[NamelistSubscript::Triplet { lower, upper, stride: None }]) = (text.ty, range)
    else {
        return Err(format!("Invalid subscripts or substring for NAMELIST group item '{name}'"));
    };
    let kind = i64::from(kind);
    let length = text.element_bytes as i64 / kind;
    match (lower.unwrap_or(1), upper.unwrap_or(length)) {
        (first, last) if first > last => Ok(Descriptor { element_bytes: 0, ..text.clone() }),
        (first @ 1.., last) if last <= length => {
            let base = text.base.offset((first - 1) * kind);
            let element_bytes = ((last - first + 1) * kind) as u64;
            Ok(Descriptor { base, element_bytes, ..text.clone() })
        }
        _ => Err(format!("Bad substring bounds for NAMELIST input group item '{name}'")),
    }
}

pub fn write_namelist(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<bool> {
    let NamelistGroup { name, objects, mut items } = NamelistGroup::from_arguments(call, runtime)?;
    let label = |punctuation: Option<&[u8]>, name: &str| -> Result<bool> {
        let written = runtime.io.borrow_mut().run_transfer_step(|transfer, unit| {
            transfer.start_transfer(unit)?;
            let TransferFormat::ListOutput(list) = &mut transfer.format else { return Ok(()) };
            list.write_label(unit, punctuation.unwrap_or(&[transfer.modes.get_separator()]), name.as_bytes())
        });
        Ok(written?.is_some())
    };
    label(Some(b" &"), &name)?;
    for (index, (name, object)) in objects.iter().enumerate() {
        if !(label((index == 0).then_some(b" "), &format!("{name}="))? && items.transfer_item(object)?) {
            return Ok(false);
        }
    }
    label(Some(b"/"), "")
}

fn run_list_input<T>(
    runtime: &FortranRuntime<'_>,
    step: impl FnOnce(&mut ListReader, &mut IoUnit<'_>, ConnectionModes) -> error::Result<T>,
) -> Result<Option<T>> {
    runtime.io.borrow_mut().run_transfer_step(|transfer, unit| {
        transfer.start_transfer(unit)?;
        match &mut transfer.format {
            TransferFormat::ListInput(list) => step(list, unit, transfer.modes),
            _ => Err(Iostat::Generic.with_message("The statement is not a namelist READ")),
        }
    })
}

pub fn read_namelist(call: &mut RoutineCall<'_>, runtime: &FortranRuntime<'_>) -> Result<bool> {
    let mut group = NamelistGroup::from_arguments(call, runtime)?;
    run_list_input(runtime, |list, unit, _| list.find_group(unit, &group.name))?;
    while let Some(next) =
        run_list_input(runtime, |list, unit, modes| list.parse_next_designator(unit, modes, &group.name))?
    {
        let Some(designator) = next else { return Ok(true) };
        match group.resolve_designator(&designator)? {
            Ok(part) => drop(group.items.transfer_item(&part)?),
            Err(message) => drop(run_list_input::<()>(runtime, |_, _, _| Err(Iostat::Generic.with_message(message)))?),
        }
    }
    Ok(false)
}
