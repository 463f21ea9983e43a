//! Comparing, searching and adjusting strings of any kind.

use std::cmp::Ordering;

use memchr::memmem;
use smallvec::SmallVec;

use super::FortranRuntime;
use super::array::{CopyOrigin, create_intrinsic_mold};
use super::number::{ArithmeticType, ElementBytes, WrappingInteger, decode_logical};
use crate::abi::descriptor::{Descriptor, TypeCode};
use crate::runtime::call::RoutineCall;
use crate::runtime::integer::decode_integer;
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "CharacterCompareScalar1" (Ptr Ptr Int Int) -> Int => compare_scalars(call, 1)?,
    "CharacterCompareScalar2" (Ptr Ptr Int Int) -> Int => compare_scalars(call, 2)?,
    "CharacterCompareScalar4" (Ptr Ptr Int Int) -> Int => compare_scalars(call, 4)?,
    "Index1" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 1, find_substring)?,
    "Index2" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 2, find_substring)?,
    "Index4" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 4, find_substring)?,
    "Index" (Desc Desc Desc Desc Int Source) => search_elemental(call, find_substring)?,
    "Scan1" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 1, find_in_set::<true>)?,
    "Scan2" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 2, find_in_set::<true>)?,
    "Scan4" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 4, find_in_set::<true>)?,
    "Scan" (Desc Desc Desc Desc Int Source) => search_elemental(call, find_in_set::<true>)?,
    "Verify1" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 1, find_in_set::<false>)?,
    "Verify2" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 2, find_in_set::<false>)?,
    "Verify4" (Ptr Int Ptr Int Int) -> Int => search_scalar(call, 4, find_in_set::<false>)?,
    "Verify" (Desc Desc Desc Desc Int Source) => search_elemental(call, find_in_set::<false>)?,
    "Adjustl" (Desc Desc Source) => adjust_strings(call, true)?,
    "Adjustr" (Desc Desc Source) => adjust_strings(call, false)?,
    "LenTrim1" (Ptr Int) -> Int => measure_trimmed_length(call)?,
    "Trim" (Desc Desc Source) => trim_string(call)?,
    "Repeat" (Desc Desc Int Source) => repeat_string(call)?,
}

type StringBuffer = SmallVec<u8, 64>;

/// Encodes one blank of the character type `ty`.
pub fn encode_blank(ty: TypeCode) -> ElementBytes {
    WrappingInteger::decode(ty, b" ").encode(ty.scalar_size().into())
}

fn is_blank(character: &[u8]) -> bool {
    decode_integer(character) == i64::from(b' ')
}

/// Compares as if the shorter string were padded with blanks.
pub fn compare_strings(left: &[u8], right: &[u8], kind: usize) -> Ordering {
    let code = |text: &[u8], position: usize| {
        text.get(position..position + kind).map_or(b' '.into(), |character| decode_integer(character) as u64)
    };
    let common_len = if kind == 1 { left.len().min(right.len()) } else { 0 };
    left[..common_len].cmp(&right[..common_len]).then_with(|| {
        let mut orders = (common_len..left.len().max(right.len()))
            .step_by(kind)
            .map(|position| code(left, position).cmp(&code(right, position)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    })
}

impl RoutineCall<'_> {
    /// Reads a string. `address` and `length` are argument indices, and the length is in characters.
    fn read_string(&mut self, address: usize, length: usize, kind: usize) -> Result<&[u8]> {
        self.read_bytes(self.get_address(address), (self.get_integer(length).max(0) as u64).saturating_mul(kind as u64))
    }

    /// The default string whose address is argument `index`, and whose length is the next.
    pub(super) fn read_text(&mut self, index: usize) -> Result<&[u8]> {
        self.read_string(index, index + 1, 1)
    }

    /// The variable whose address is argument `index`, and whose length is the next.
    pub(super) fn get_text_variable(&self, index: usize) -> Descriptor {
        Descriptor::new_scalar(
            self.get_address(index),
            TypeCode::Character(1),
            self.get_integer(index + 1).max(0) as u64,
        )
    }

    pub(super) fn assign_optional_text(&mut self, index: usize, text: &[u8]) -> Result<bool> {
        self.get_present_descriptor(index)?.map_or(Ok(true), |variable| self.assign_text(&variable, text))
    }
}

fn compare_scalars(call: &mut RoutineCall<'_>, kind: usize) -> Result<i32> {
    let left = StringBuffer::from(call.read_string(0, 2, kind)?);
    Ok(compare_strings(&left, call.read_string(1, 3, kind)?, kind) as i32)
}

/// Takes a string, a pattern, their kind and BACK=, and returns a zero-based position.
type SearchFunction = fn(&[u8], &[u8], usize, bool) -> Option<usize>;

fn find_substring(string: &[u8], substring: &[u8], kind: usize, back: bool) -> Option<usize> {
    let mut starts = 0..=string.len().checked_sub(substring.len())? / kind;
    let matches = |&start: &usize| string[start * kind..].starts_with(substring);
    match (kind, back) {
        (1, false) => memmem::find(string, substring),
        (1, true) => memmem::rfind(string, substring),
        (_, false) => starts.find(matches),
        (_, true) => starts.rfind(matches),
    }
}

fn find_in_set<const MEMBER: bool>(string: &[u8], set: &[u8], kind: usize, back: bool) -> Option<usize> {
    let mut characters = string.chunks_exact(kind);
    let matches = |character: &[u8]| match character {
        [byte] => set.contains(byte) == MEMBER,
        _ => set.chunks_exact(kind).any(|member| member == character) == MEMBER,
    };
    if back { characters.rposition(matches) } else { characters.position(matches) }
}

fn search_scalar(call: &mut RoutineCall<'_>, kind: usize, search: SearchFunction) -> Result<i64> {
    let pattern = StringBuffer::from(call.read_string(2, 3, kind)?);
    let back = call.get_bool(4);
    Ok(search(call.read_string(0, 1, kind)?, &pattern, kind, back).map_or(0, |position| position as i64 + 1))
}

fn search_elemental(call: &mut RoutineCall<'_>, search: SearchFunction) -> Result<()> {
    let string = call.get_descriptor(1)?;
    let pattern = call.get_descriptor(2)?;
    let back = call.get_present_descriptor(3)?;
    let shape = [&string, &pattern].into_iter().chain(&back).max_by_key(|argument| argument.rank()).unwrap_or(&string);
    let result = call
        .allocate_result(&create_intrinsic_mold(TypeCode::Integer(call.get_integer(4) as u8)), shape.iter_extents())?;
    let strings = call.read_elements(&string, |bytes| StringBuffer::from(bytes))?;
    let pattern = call.read_elements(&pattern, |bytes| StringBuffer::from(bytes))?;
    let backs = back.as_ref().map_or(Ok(vec![false]), |back| call.read_elements(back, decode_logical))?;
    let arguments = strings.iter().cycle().zip(pattern.iter().cycle()).zip(backs.iter().cycle());
    let kind = string.ty.scalar_size().into();
    call.write_integers(
        &result,
        arguments.map(|((a, b), &back)| search(a, b, kind, back).map_or(0, |position| position as i64 + 1)),
    )
}

fn adjust_strings(call: &mut RoutineCall<'_>, is_left: bool) -> Result<()> {
    let string = call.get_descriptor(1)?;
    let result = call.allocate_result(&string, string.iter_extents())?;
    let kind = string.ty.scalar_size().into();
    let mut bytes = call.read_array_bytes(&string)?;
    for text in bytes.chunks_exact_mut(string.element_bytes.max(1) as usize) {
        if is_left {
            text.rotate_left(kind * text.chunks_exact(kind).take_while(|character| is_blank(character)).count());
        } else {
            text.rotate_right(count_trailing_blank_bytes(text, kind));
        }
    }
    call.write_bytes(result.base, &bytes)
}

/// The byte count of the trailing blanks of `text`.
fn count_trailing_blank_bytes(text: &[u8], kind: usize) -> usize {
    if kind == 1 {
        return text.iter().rev().take_while(|&&byte| byte == b' ').count();
    }
    kind * text.rchunks_exact(kind).take_while(|character| is_blank(character)).count()
}

/// Reads only the trailing blanks and the character before them, so the others may be undefined.
fn measure_trimmed_length(call: &mut RoutineCall<'_>) -> Result<u64> {
    let start = call.get_address(0);
    let mut length = call.get_size(1);
    if let Some(text) = call.machine().try_read_fast_path(start, length) {
        return Ok((text.len() - count_trailing_blank_bytes(text, 1)) as u64);
    }
    while length > 0 && call.read_bytes(start.offset(length as i64 - 1), 1)? == b" " {
        length -= 1;
    }
    Ok(length)
}

fn trim_string(call: &mut RoutineCall<'_>) -> Result<()> {
    let mut string = call.get_descriptor(1)?;
    string.element_bytes -=
        count_trailing_blank_bytes(call.read_bytes(string.base, string.element_bytes)?, string.ty.scalar_size().into())
            as u64;
    let result = call.allocate_result(&string, [])?;
    call.copy_bytes(result.base, string.base, string.element_bytes)
}

fn repeat_string(call: &mut RoutineCall<'_>) -> Result<()> {
    let string = call.get_descriptor(1)?;
    let copies = call.get_integer(2);
    if copies < 0 {
        return Err(ExecutionError::program_error(format!("REPEAT: NCOPIES={copies} is negative")));
    }
    let element_bytes = string.element_bytes.saturating_mul(copies as u64);
    let result = call.allocate_result(&Descriptor { element_bytes, ..string.clone() }, [])?;
    let copies = if element_bytes == 0 { 0 } else { copies };
    call.copy_elements(CopyOrigin::Program, &string.to_scalar_at(result.base).with_extents([copies]), &string)
}
