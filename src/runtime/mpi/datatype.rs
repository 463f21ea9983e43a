//! The layout of a datatype (MPI 3.1, 4.1).

use std::rc::Rc;

use super::arguments::{MpiCall, create_handle_error};
use super::constants::FIRST_DATATYPE;
use super::element::{ElementType, PREDEFINED_DATATYPES};
use super::error::{ErrorClass, MpiResult};
use super::state::MpiState;
use crate::runtime::ExecutionError;

/// Bounds the memory that a datatype can use if a count is wrong.
const MAX_BLOCKS: usize = 1 << 24;

/// The call that created a datatype, as `MPI_Type_get_contents` returns it.
#[derive(Clone, Default)]
pub struct Construction {
    pub combiner: i64,
    pub integers: Vec<i64>,
    pub addresses: Vec<i64>,
    /// Each with the handle that it had.
    pub datatypes: Vec<(i64, Rc<Datatype>)>,
}

#[derive(Clone, Default)]
pub struct Datatype {
    /// The offset and length of each contiguous block, in message order.
    pub blocks: Vec<(i64, u64)>,
    /// The type signature, as runs of one predefined type.
    pub signature: Vec<(ElementType, u64)>,
    pub size: u64,
    /// The lowest and the highest bound of the parts, with their padding.
    natural_bounds: Option<(i64, i64)>,
    /// The bounds that were set explicitly, here or in a part. They override the natural ones.
    lower_marker: Option<i64>,
    upper_marker: Option<i64>,
    alignment: usize,
    pub construction: Construction,
}

impl Datatype {
    fn from_element(element: ElementType) -> MpiResult<Self> {
        let mut datatype = Self::default();
        let scalars = match element {
            ElementType::Scalar(scalar) => vec![scalar],
            ElementType::Pair(value, index) => vec![value, index],
            ElementType::LowerBound => return Ok(Self { lower_marker: Some(0), ..datatype }),
            ElementType::UpperBound => return Ok(Self { upper_marker: Some(0), ..datatype }),
        };
        let mut end = 0usize;
        for scalar in scalars {
            let start = end.next_multiple_of(scalar.alignment());
            end = start + scalar.size();
            push_block(&mut datatype.blocks, start as i64, scalar.size() as u64)?;
            datatype.alignment = datatype.alignment.max(scalar.alignment());
        }
        datatype.natural_bounds = Some((0, end as i64));
        datatype.pad_extent();
        Ok(Self { signature: vec![(element, 1)], size: element.size() as u64, ..datatype })
    }

    pub fn lower_bound(&self) -> i64 {
        self.lower_marker.or(self.natural_bounds.map(|bounds| bounds.0)).unwrap_or(0)
    }

    pub fn upper_bound(&self) -> i64 {
        self.upper_marker.or(self.natural_bounds.map(|bounds| bounds.1)).unwrap_or(self.lower_bound())
    }

    pub fn extent(&self) -> i64 {
        self.upper_bound().wrapping_sub(self.lower_bound())
    }

    /// The one predefined type that all elements have.
    pub fn find_element_type(&self) -> Option<ElementType> {
        if let [(element, _)] = *self.signature { Some(element) } else { None }
    }

    pub fn with_bounds(self, lower_bound: i64, extent: i64) -> Self {
        Self { lower_marker: Some(lower_bound), upper_marker: Some(lower_bound.wrapping_add(extent)), ..self }
    }

    /// Rounds the extent up to the alignment, as for a struct. An explicit upper bound stays.
    pub fn pad_extent(&mut self) {
        let lower_bound = self.lower_bound();
        if let Some((_, upper)) = &mut self.natural_bounds {
            *upper = upper.wrapping_add(lower_bound.wrapping_sub(*upper).rem_euclid(self.alignment.max(1) as i64));
        }
    }

    /// Appends `count` consecutive copies of `part`, the first at `offset`.
    pub fn append_copies(&mut self, part: &Self, offset: i64, count: usize) -> MpiResult {
        if count == 0 {
            return Ok(());
        }
        let last_offset = offset.wrapping_add(part.extent().wrapping_mul(count as i64 - 1));
        let shift_lower = |bound: i64| bound.wrapping_add(offset.min(last_offset));
        let shift_upper = |bound: i64| bound.wrapping_add(offset.max(last_offset));
        self.lower_marker = self.lower_marker.into_iter().chain(part.lower_marker.map(shift_lower)).min();
        self.upper_marker = self.upper_marker.max(part.upper_marker.map(shift_upper));
        if let Some((lower, upper)) = part.natural_bounds {
            let previous = self.natural_bounds.unwrap_or((i64::MAX, i64::MIN));
            self.natural_bounds = Some((previous.0.min(shift_lower(lower)), previous.1.max(shift_upper(upper))));
        }
        self.alignment = self.alignment.max(part.alignment);
        self.size = self.size.saturating_add(part.size.saturating_mul(count as u64));
        let (repeat_count, multiplier) = if part.signature.len() > 1 { (count, 1) } else { (1, count as u64) };
        for &(element, length) in std::iter::repeat_n(&part.signature, repeat_count).flatten() {
            let length = length.saturating_mul(multiplier);
            match self.signature.last_mut() {
                Some((last, last_length)) if *last == element => *last_length = last_length.saturating_add(length),
                _ => self.signature.push((element, length)),
            }
            check_block_count(self.signature.len())?;
        }
        part.append_blocks(&mut self.blocks, offset, count)
    }

    /// The blocks of `count` consecutive elements, the first at `offset`.
    pub fn list_blocks(&self, offset: i64, count: usize) -> MpiResult<Vec<(i64, u64)>> {
        let mut blocks = Vec::new();
        self.append_blocks(&mut blocks, offset, count).map(|()| blocks)
    }

    fn append_blocks(&self, blocks: &mut Vec<(i64, u64)>, offset: i64, count: usize) -> MpiResult {
        let extent = self.extent();
        match *self.blocks {
            [] => {}
            [(start, len)] if len as i64 == extent => {
                push_block(blocks, offset.wrapping_add(start), len.saturating_mul(count as u64))?
            }
            _ => {
                for index in 0..count as i64 {
                    let origin = offset.wrapping_add(index.wrapping_mul(extent));
                    for &(start, len) in &self.blocks {
                        push_block(blocks, origin.wrapping_add(start), len)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The offset of the first byte of `blocks`, and the offset after their last.
pub fn compute_true_bounds(blocks: &[(i64, u64)]) -> (i64, i64) {
    let lower = blocks.iter().map(|&(start, _)| start).min();
    let upper = blocks.iter().map(|&(start, len)| start.wrapping_add(len as i64)).max();
    (lower.unwrap_or(0), upper.unwrap_or(0))
}

fn push_block(blocks: &mut Vec<(i64, u64)>, offset: i64, len: u64) -> MpiResult {
    match blocks.last_mut() {
        _ if len == 0 => {}
        Some((start, previous)) if start.wrapping_add(*previous as i64) == offset => {
            *previous = previous.saturating_add(len)
        }
        _ => blocks.push((offset, len)),
    }
    check_block_count(blocks.len())
}

fn check_block_count(count: usize) -> MpiResult {
    if count > MAX_BLOCKS {
        let feature = format!("an MPI datatype or message of more than {MAX_BLOCKS} noncontiguous blocks");
        return Err(ExecutionError::unsupported(feature).into());
    }
    Ok(())
}

/// The name and the element of the predefined datatype that has `handle`.
pub fn find_predefined_datatype(handle: i64) -> Option<(&'static str, ElementType)> {
    PREDEFINED_DATATYPES.get(handle.wrapping_sub(FIRST_DATATYPE) as usize).copied()
}

impl MpiState {
    /// A handle of `datatype`, which had `old_handle`, for the program to free unless it is predefined.
    pub fn copy_datatype_handle(&mut self, old_handle: i64, datatype: Rc<Datatype>) -> i64 {
        let handle = if find_predefined_datatype(old_handle).is_some() { old_handle } else { self.allocate_handle() };
        self.datatypes.insert(handle, datatype);
        handle
    }
}

impl MpiCall<'_, '_> {
    /// The datatype of `handle`, which is the argument `name` or an element of it.
    pub fn resolve_datatype(&mut self, name: &str, handle: i64) -> MpiResult<Rc<Datatype>> {
        if let Some(datatype) = self.state.datatypes.get(&handle) {
            return Ok(datatype.clone());
        }
        let (_, element) = find_predefined_datatype(handle)
            .ok_or_else(|| create_handle_error(ErrorClass::Type, name, handle, "datatype"))?;
        let datatype = Rc::new(Datatype::from_element(element)?);
        self.state.datatypes.insert(handle, datatype.clone());
        Ok(datatype)
    }

    pub fn resolve_committed_datatype(&mut self, name: &str, handle: i64) -> MpiResult<Rc<Datatype>> {
        if self.state.uncommitted_datatypes.contains(&handle) {
            return Err(ErrorClass::Type.with_message(format!("{name} has not been committed with MPI_Type_commit")));
        }
        self.resolve_datatype(name, handle)
    }

    pub fn read_datatype(&mut self, name: &str) -> MpiResult<Rc<Datatype>> {
        let handle = self.read_integer(name)?;
        self.resolve_datatype(name, handle)
    }

    pub fn read_committed_datatype(&mut self, name: &str) -> MpiResult<Rc<Datatype>> {
        let handle = self.read_integer(name)?;
        self.resolve_committed_datatype(name, handle)
    }
}
