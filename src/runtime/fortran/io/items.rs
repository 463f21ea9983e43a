//! Transfers list items between memory and a statement, including defined I/O (Fortran 2023, 12.6.3 and 12.6.4.8).

use accsim_sim::Address;
use smallvec::SmallVec;

use super::error::IoError;
use super::format::DefinedIoEdit;
use super::item::ItemType;
use super::statement::IoStatementKind;
use super::transfer::{IoDirection, TransferFormat};
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::runtime::call::{CallbackArgument, RoutineCall};
use crate::runtime::fortran::FortranRuntime;
use crate::runtime::fortran::array::create_intrinsic_mold;
use crate::runtime::fortran::number::{ElementBytes, check_type_supported};
use crate::runtime::fortran::type_info::{
    DerivedTypeInfo, SpecialProcedureKind, decode_pointer, decode_word, read_table,
};
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

/// Unformatted input passes through a buffer of about this size.
const BLOCK_BYTES: u64 = 1 << 16;
const IOMSG_BYTES: u64 = 256;

/// Writes a scalar passed by value: one argument of `size` bytes, or two for a complex number.
pub fn write_value(
    call: &mut RoutineCall<'_>,
    runtime: &FortranRuntime<'_>,
    item: ItemType,
    size: usize,
) -> Result<bool> {
    let parts = if item == ItemType::Complex { 1..3 } else { 1..2 };
    let bytes: ElementBytes =
        parts.flat_map(|index| call.get_wide_bits(index, 0).to_le_bytes().into_iter().take(size)).collect();
    Ok(runtime
        .io
        .borrow_mut()
        .run_transfer_step(|transfer, unit| transfer.write_item(unit, item, bytes.len(), &bytes))?
        .is_some())
}

fn create_non_ascii_error() -> ExecutionError {
    ExecutionError::unsupported("formatted I/O of wide characters outside ASCII")
}

/// Converts `text` from the character kind `kind` to the default kind.
pub fn narrow_text(text: Vec<u8>, kind: usize) -> Result<Vec<u8>> {
    let narrow =
        |code: &[u8]| u8::try_from(decode_integer(code)).ok().filter(u8::is_ascii).ok_or_else(create_non_ascii_error);
    if kind == 1 { Ok(text) } else { text.chunks_exact(kind).map(narrow).collect() }
}

pub fn widen_text(text: Vec<u8>, kind: usize) -> Result<Vec<u8>> {
    match kind {
        1 => Ok(text),
        _ if text.is_ascii() => {
            Ok(text.into_iter().flat_map(|byte| u32::from(byte).to_le_bytes().into_iter().take(kind)).collect())
        }
        _ => Err(create_non_ascii_error()),
    }
}

/// A defined I/O procedure of a generic interface.
struct DefinedIoProcedure {
    ty: Address,
    /// Null if the type-bound procedure is inaccessible in the scope.
    address: Address,
    kind_code: u8,
    is_polymorphic: bool,
    has_wide_integers: bool,
}

/// Transfers the list items of the current statement. Each method returns whether the statement can continue.
pub struct ItemTransfer<'a, 'call, 'run> {
    pub call: &'a mut RoutineCall<'call>,
    pub runtime: &'a FortranRuntime<'run>,
    procedures: Vec<DefinedIoProcedure>,
}

impl<'a, 'call, 'run> ItemTransfer<'a, 'call, 'run> {
    pub fn new(call: &'a mut RoutineCall<'call>, runtime: &'a FortranRuntime<'run>) -> Self {
        Self { call, runtime, procedures: Vec::new() }
    }

    /// Loads the table of the defined I/O procedures in scope that are not type-bound.
    pub fn with_procedures(mut self, table_address: Address) -> Result<Self> {
        if !table_address.is_null() {
            let header = read_table(self.call, table_address, 16)?;
            let entries =
                read_table(self.call, decode_pointer(&header, 8), (decode_word(&header, 0) as u64).saturating_mul(24))?;
            let decode = |entry: &[u8; 24]| DefinedIoProcedure {
                ty: decode_pointer(entry, 0),
                address: decode_pointer(entry, 8),
                kind_code: entry[16]
                    .wrapping_add(SpecialProcedureKind::DefinedIo { input: true, formatted: true }.to_code()),
                is_polymorphic: entry[20] & 1 != 0,
                has_wide_integers: entry[20] & 2 != 0,
            };
            self.procedures = entries.as_chunks::<24>().0.iter().map(decode).collect();
        }
        Ok(self)
    }

    pub fn transfer_item(&mut self, item: &Descriptor) -> Result<bool> {
        let (is_input, is_formatted) = match &mut self.runtime.io.borrow_mut().get_current_statement()?.kind {
            IoStatementKind::Transfer(transfer) => (transfer.direction == IoDirection::Input, transfer.is_formatted()),
            IoStatementKind::IoLength(_) if item.ty == TypeCode::Derived => (false, false),
            IoStatementKind::IoLength(bytes) => {
                *bytes = bytes.saturating_add(item.compute_byte_count());
                return Ok(true);
            }
            _ => return Ok(false),
        };
        if is_formatted {
            check_type_supported(item.ty)?;
        }
        let ty = match item.ty {
            TypeCode::Integer(_) | TypeCode::Unsigned(_) => ItemType::Integer,
            TypeCode::Real(_) => ItemType::Real,
            TypeCode::Complex(_) => ItemType::Complex,
            TypeCode::Logical(_) => ItemType::Logical,
            TypeCode::Character(kind @ 2..) if is_formatted => {
                return self.transfer_wide_text(item, kind.into(), is_input);
            }
            TypeCode::Character(_) => ItemType::Character,
            TypeCode::Derived | TypeCode::Other => return self.transfer_derived(item, is_input, is_formatted),
        };
        if is_formatted && matches!(item.ty, TypeCode::Real(10) | TypeCode::Complex(10)) {
            return self.transfer_extended_reals(item, ty, is_input);
        }
        if is_input { self.read_elements(item, ty, is_formatted) } else { self.write_elements(item, ty, is_formatted) }
    }

    fn write_elements(&mut self, item: &Descriptor, ty: ItemType, is_formatted: bool) -> Result<bool> {
        let size = item.element_bytes as usize;
        let mut io = self.runtime.io.borrow_mut();
        for (start, count) in item.iter_runs() {
            let bytes = self.call.read_bytes(start, count.saturating_mul(item.element_bytes))?;
            let written = io.run_transfer_step(|transfer, unit| match is_formatted {
                true => (0..count as usize)
                    .try_for_each(|position| transfer.write_item(unit, ty, size, &bytes[position * size..][..size])),
                false => transfer.write_item(unit, ty, size, bytes),
            });
            if written?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_elements(&mut self, item: &Descriptor, ty: ItemType, is_formatted: bool) -> Result<bool> {
        let size = item.element_bytes;
        let mut io = self.runtime.io.borrow_mut();
        let step = if is_formatted { 1 } else { BLOCK_BYTES.div_ceil(size.max(1)) };
        let mut buffer = SmallVec::<u8, 64>::new();
        for (start, count) in item.iter_runs() {
            for first in (0..count).step_by(step as usize) {
                buffer.resize((step.min(count - first) * size) as usize, 0);
                let mut is_defined = false;
                let read = io.run_transfer_step(|transfer, unit| {
                    transfer.read_item(unit, ty, size as usize, &mut buffer, &mut is_defined)
                })?;
                if is_defined {
                    self.call.write_bytes(start.offset(first.wrapping_mul(size) as i64), &buffer)?;
                }
                if read.is_none() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Formatted transfer of real(10) or complex(10) elements, without the padding of each real.
    fn transfer_extended_reals(&mut self, item: &Descriptor, ty: ItemType, is_input: bool) -> Result<bool> {
        const VALUE_BYTES: usize = 10;
        const PADDED_BYTES: usize = 16;
        let size = item.element_bytes as usize / PADDED_BYTES * VALUE_BYTES;
        let mut io = self.runtime.io.borrow_mut();
        for element in item.iter_addresses() {
            let transferred = if is_input {
                let mut bytes = vec![0; size];
                let mut is_defined = false;
                let read = io.run_transfer_step(|transfer, unit| {
                    transfer.read_item(unit, ty, size, &mut bytes, &mut is_defined)
                })?;
                if is_defined {
                    let parts = bytes.chunks(VALUE_BYTES).map(|part| [part, &[0; PADDED_BYTES - VALUE_BYTES]].concat());
                    self.call.write_bytes(element, &parts.collect::<Vec<_>>().concat())?;
                }
                read
            } else {
                let parts = self.call.read_bytes(element, item.element_bytes)?.chunks(PADDED_BYTES);
                let bytes: Vec<_> = parts.flat_map(|part| &part[..VALUE_BYTES]).copied().collect();
                io.run_transfer_step(|transfer, unit| transfer.write_item(unit, ty, size, &bytes))?
            };
            if transferred.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Formatted transfer of a wide character kind. Only ASCII is supported, since it is the same in every encoding.
    fn transfer_wide_text(&mut self, item: &Descriptor, kind: usize, is_input: bool) -> Result<bool> {
        let length = item.element_bytes as usize / kind;
        let mut io = self.runtime.io.borrow_mut();
        for element in item.iter_addresses() {
            let transferred = if is_input {
                let mut text = vec![0; length];
                let mut is_defined = false;
                let read = io.run_transfer_step(|transfer, unit| {
                    transfer.read_item(unit, ItemType::Character, length, &mut text, &mut is_defined)
                })?;
                if is_defined {
                    self.call.write_bytes(element, &widen_text(text, kind)?)?;
                }
                read
            } else {
                let text = narrow_text(self.call.read_bytes(element, item.element_bytes)?.to_vec(), kind)?;
                io.run_transfer_step(|transfer, unit| transfer.write_item(unit, ItemType::Character, length, &text))?
            };
            if transferred.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Transfers each component separately, so that padding is never read.
    fn transfer_derived(&mut self, item: &Descriptor, is_input: bool, is_formatted: bool) -> Result<bool> {
        let ty = self.runtime.get_dynamic_type(self.call, item)?;
        let ty = ty.ok_or_else(|| ExecutionError::program_error("an I/O list item has no type"))?;
        let is_iolength =
            matches!(self.runtime.io.borrow_mut().get_current_statement()?.kind, IoStatementKind::IoLength(_));
        let procedure = self
            .find_procedure(&ty, SpecialProcedureKind::DefinedIo { input: is_input, formatted: is_formatted })?
            .filter(|_| !is_iolength);
        for element in item.iter_addresses() {
            let edit = match procedure {
                Some(_) if is_formatted => match self.get_defined_edit()? {
                    Some(edit) => edit,
                    None => return Ok(false),
                },
                _ => None,
            };
            let can_continue = match procedure.filter(|_| edit.is_some() || !is_formatted) {
                Some(procedure) => self.invoke_defined_io(procedure, &item.to_scalar_at(element), edit)?,
                None => self.transfer_components(&ty, element)?,
            };
            if !can_continue {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn transfer_components(&mut self, ty: &DerivedTypeInfo, object: Address) -> Result<bool> {
        for component in &ty.components {
            let data = if component.is_data() {
                Some(component.select_in_object(object))
            } else {
                component.load_target(self.call, object)?
            };
            if let Some(data) = data
                && !self.transfer_item(&data)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if the statement has failed, or a namelist has no more values for the object.
    fn get_defined_edit(&mut self) -> Result<Option<Option<DefinedIoEdit>>> {
        let edit = self.runtime.io.borrow_mut().run_transfer_step(|transfer, unit| {
            let edit = transfer.get_defined_edit(unit)?;
            let has_value = match &mut transfer.format {
                TransferFormat::ListInput(list) => list.seek_value(unit, transfer.modes)?,
                _ => true,
            };
            Ok(has_value.then_some(edit))
        });
        Ok(edit?.flatten())
    }

    /// The address of a type's defined I/O procedure, and the kind of its integers.
    fn find_procedure(
        &mut self,
        ty: &DerivedTypeInfo,
        procedure_kind: SpecialProcedureKind,
    ) -> Result<Option<(Address, u8)>> {
        let kind = |is_wide| if is_wide { 8 } else { 4 };
        let mut ancestor = Some(ty.address);
        while let Some(address) = ancestor {
            let is_match = |procedure: &&DefinedIoProcedure| {
                (procedure.ty, procedure.kind_code) == (address, procedure_kind.to_code())
                    && (procedure.is_polymorphic || address == ty.address)
            };
            if let Some(found) = self.procedures.iter().find(is_match) {
                return Ok((!found.address.is_null()).then_some((found.address, kind(found.has_wide_integers))));
            }
            ancestor = self
                .runtime
                .load_derived_type(self.call, address)?
                .get_parent_component()
                .and_then(|parent| parent.descriptor.type_info);
        }
        Ok(ty
            .find_special_procedure(procedure_kind)
            .map(|special| (special.resolve_address(ty), kind(special.has_special_case_flag))))
    }

    fn invoke_defined_io(
        &mut self,
        (procedure, kind): (Address, u8),
        object: &Descriptor,
        edit: Option<DefinedIoEdit>,
    ) -> Result<bool> {
        let Self { call, runtime, .. } = self;
        let text = |len| Descriptor::new_scalar(Address::NULL, TypeCode::Character(1), len);
        let DefinedIoEdit { iotype, values } = edit.clone().unwrap_or_default();
        let number = create_intrinsic_mold(TypeCode::Integer(kind));
        let mut arguments = [
            number.clone(),
            text(iotype.len() as u64),
            number.with_extents([values.len() as i64]),
            number,
            text(IOMSG_BYTES),
        ];
        arguments.iter_mut().try_for_each(|argument| call.allocate_array(argument))?;
        let [unit, iotype_text, v_list, iostat, iomsg] = &arguments;
        call.write_integers(unit, [runtime.io.borrow_mut().get_current_statement()?.unit.into()])?;
        call.assign_text(iotype_text, &iotype)?;
        call.write_integers(v_list, values.into_iter().map(i64::from))?;
        call.write_integers(iostat, [0])?;
        call.assign_text(iomsg, b"")?;
        let passed: SmallVec<_, 6> = match edit {
            Some(_) => SmallVec::from([object, unit, iotype_text, v_list, iostat, iomsg]),
            None => SmallVec::from([object, unit, iostat, iomsg]),
        };
        if runtime.io.borrow_mut().run_transfer_step(|transfer, unit| transfer.start_transfer(unit))?.is_some() {
            runtime.io.borrow_mut().get_current_statement()?.is_parent = true;
            call.host.invoke_procedure(
                procedure,
                &passed.into_iter().map(CallbackArgument::Descriptor).collect::<Vec<_>>(),
                call.site,
            )?;
            runtime.io.borrow_mut().get_current_statement()?.is_parent = false;
        }
        let outcome = match call.read_integer(iostat.base, kind.into())? as i32 {
            0 => Ok(()),
            iostat => Err(IoError {
                iostat,
                message: String::from_utf8_lossy(call.read_array_bytes(iomsg)?.trim_ascii_end()).into_owned().into(),
            }),
        };
        arguments.iter().try_for_each(|argument| call.free_heap(argument.base))?;
        Ok(runtime.io.borrow_mut().run_step(|_, _| outcome)?.is_some())
    }
}
