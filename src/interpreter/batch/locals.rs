//! The memory that is private to each lane: the variables that a loop body allocates, and privatized scalars.

use std::ops::Range;

use accsim_sim::{Address, LaneValues, MAX_LANES, POISON_BYTE, Site, SpeculationFailure};
use hashbrown::HashMap;

use super::evaluate::{Result, fail_unless};
use super::mask::{LaneMask, LaneSet};
use super::registers::{RegisterFile, fill_lanes};
use crate::code::{Slot, Width, encode_undefined_taint};

/// The address of a variable that the body allocates has this bit, the variable's generation and index, and a biased offset.
pub const LOCAL_ADDRESS_BIT: u64 = 1 << 63;
const OFFSET_BITS: u32 = 40;
const OFFSET_BIAS: u64 = 1 << (OFFSET_BITS - 1);
/// The maximum number of scalars that a batch privatizes.
const MAX_ROWS: usize = 1 << 12;
const GENERATION_COUNT: u64 = (LOCAL_ADDRESS_BIT >> OFFSET_BITS) / MAX_ROWS as u64;
/// A batch fails if it accesses a variable beyond this many units.
const MAX_UNITS: usize = 1 << 16;
const MAX_FILLS: usize = 16;
const NO_ROW: u16 = u16::MAX;

pub fn is_same_variable([first, second]: [u64; 2]) -> bool {
    (first ^ second) >> OFFSET_BITS == 0
}

/// The value of one privatized scalar in each lane.
pub struct LaneRow {
    pub values: LaneValues,
    pub defined: LaneSet,
    /// The lanes that have stored an undefined value, unless they are `defined`. Any other has its initial value.
    tainted: LaneSet,
    /// It is empty until a lane is `tainted`.
    taints: Vec<u64>,
    /// The site that allocated the variable.
    origin: Site,
    /// The timestamps of the last write and the last read by any lane, for races in inner independent loops.
    write_time: u32,
    read_time: u32,
    /// The offset in its variable, and the width of every access.
    element: (u64, Width),
}

/// The bytes at `range` in a variable have been set to `byte` in `lanes`.
struct LocalFill {
    range: Range<u64>,
    byte: u8,
    lanes: LaneSet,
}

/// A variable gets a row for an element when that is first accessed, so its declared size costs nothing.
#[derive(Default)]
struct LaneLocal {
    len: u64,
    origin: Site,
    /// They also apply to the elements that get a row later, in this order.
    fills: Vec<LocalFill>,
    /// The number of its releases, if they are tracked.
    generation: u64,
    /// The base-2 logarithm of the size of a unit in bytes. The first access sets it.
    unit_shift: u32,
    /// The row that holds each unit, as far as any has one.
    unit_rows: Vec<u16>,
    rows: Vec<u16>,
}

#[derive(Default)]
pub struct LaneMemory {
    pub rows: Vec<LaneRow>,
    used_row_count: usize,
    /// For each active inner independent loop, the timestamps of its first and of its current iteration.
    loops: Vec<(u32, u32)>,
    now: u32,
    tracks_releases: bool,
    /// Those beyond the indices in `local_indices` are kept for their capacity.
    locals: Vec<LaneLocal>,
    /// By the site, the register and the length of an `Alloca`.
    local_indices: HashMap<(Site, Slot, u64), usize>,
    /// For each address that several lanes store to: the width, the row index, and the site of the last store.
    pub privatized: HashMap<Address, (Width, usize, Site)>,
}

impl LaneMemory {
    pub fn reset(&mut self, tracks_releases: bool) {
        self.tracks_releases = tracks_releases;
        self.used_row_count = 0;
        self.now = 0;
        self.loops.clear();
        self.local_indices.clear();
        self.privatized.clear();
    }

    pub fn begin_iteration(&mut self, first: bool) {
        self.now += 1;
        self.loops.extend(first.then_some((self.now, 0)));
        self.loops.last_mut().into_iter().for_each(|current| current.1 = self.now);
    }

    pub fn end_loop(&mut self) {
        self.loops.pop();
    }

    pub fn is_in_independent_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    /// Allocates an undefined row for `element`, and returns its index.
    pub fn allocate_row(&mut self, element: (u64, Width), origin: Site) -> Result<usize> {
        let index = self.used_row_count;
        fail_unless(index < MAX_ROWS)?;
        self.used_row_count += 1;
        if index == self.rows.len() {
            self.rows.push(LaneRow {
                values: [0; _],
                defined: LaneSet::default(),
                tainted: LaneSet::default(),
                taints: Vec::new(),
                origin,
                write_time: 0,
                read_time: 0,
                element,
            });
        }
        let row = &mut self.rows[index];
        row.mark_undefined(LaneSet::from_count(MAX_LANES));
        row.origin = origin;
        row.element = element;
        Ok(index)
    }

    /// Starts the lifetime, in `lanes`, of the variable that an `Alloca` puts in `register`. Returns its address.
    pub fn allocate_local(&mut self, site: Site, register: Slot, len: u64, lanes: LaneSet) -> Result<u64> {
        let count = self.local_indices.len();
        let index = *self.local_indices.entry((site, register, len)).or_insert(count);
        fail_unless(len < OFFSET_BIAS && index < MAX_ROWS)?;
        if index == self.locals.len() {
            self.locals.push(LaneLocal::default());
        }
        let local = &mut self.locals[index];
        if index == count {
            // A variable whose length changes is released without a `Release`.
            let has_other_length = |key: &(Site, Slot, u64)| (key.0, key.1) == (site, register) && key.2 != len;
            fail_unless(!self.tracks_releases || !self.local_indices.keys().any(has_other_length))?;
            local.len = len;
            local.origin = site;
            local.fills.clear();
            local.generation = 0;
            local.unit_rows.clear();
            local.rows.clear();
        }
        local.remove_fills(&(0..len), lanes);
        for &row in &local.rows {
            self.rows[usize::from(row)].mark_undefined(lanes);
        }
        Ok(LOCAL_ADDRESS_BIT | (local.generation * MAX_ROWS as u64 + index as u64) << OFFSET_BITS | OFFSET_BIAS)
    }

    /// Invalidates, in all lanes, the addresses of the variables that are allocated at `sites`.
    pub fn release_locals(&mut self, sites: &[Site]) -> Result {
        for (_, &index) in self.local_indices.iter().filter(|(key, _)| sites.contains(&key.0)) {
            self.locals[index].generation += 1;
            fail_unless(self.locals[index].generation < GENERATION_COUNT)?;
        }
        Ok(())
    }

    /// The index of the live variable that `address` refers to, and the offset in it.
    #[inline(always)]
    fn locate_address(&self, address: u64) -> Result<(usize, u64)> {
        let generation_and_index = (address ^ LOCAL_ADDRESS_BIT) >> OFFSET_BITS;
        let index = generation_and_index as usize % MAX_ROWS;
        let offset = (address % (1 << OFFSET_BITS)).wrapping_sub(OFFSET_BIAS);
        fail_unless(address & LOCAL_ADDRESS_BIT != 0 && index < self.local_indices.len())?;
        fail_unless(generation_and_index / MAX_ROWS as u64 == self.locals[index].generation)?;
        Ok((index, offset))
    }

    /// Sets `len` bytes at `address` to `byte` in `lanes`.
    pub fn fill_local(&mut self, address: u64, byte: u8, len: u64, lanes: LaneSet) -> Result {
        let (index, offset) = self.locate_address(address)?;
        let local = &mut self.locals[index];
        let fill = LocalFill { range: offset..offset.saturating_add(len), byte, lanes };
        local.remove_fills(&fill.range, lanes);
        fail_unless(fill.range.end <= local.len && local.fills.len() < MAX_FILLS && self.loops.is_empty())?;
        local.rows.iter().try_for_each(|&row| self.rows[usize::from(row)].apply_fill(&fill))?;
        local.fills.push(fill);
        Ok(())
    }

    #[inline(always)]
    pub fn access_local_row(&mut self, address: u64, width: Width, is_write: bool) -> Result<&mut LaneRow> {
        let (index, offset) = self.locate_address(address)?;
        let local = &self.locals[index];
        let row_index = match local.unit_rows.get((offset >> local.unit_shift) as usize) {
            Some(&row_index) if row_index != NO_ROW => row_index.into(),
            _ => self.add_element(index, offset, width)?,
        };
        let row = &mut self.rows[row_index];
        fail_unless(row.element == (offset, width))?;
        if !self.loops.is_empty() {
            let is_concurrent = |time| self.loops.iter().any(|&(first, current)| (first..current).contains(&time));
            fail_unless(!(is_concurrent(row.write_time) || is_write && is_concurrent(row.read_time)))?;
            if is_write {
                row.write_time = self.now;
            } else if !is_concurrent(row.read_time) {
                row.read_time = self.now;
            }
        }
        Ok(row)
    }

    /// Gives an element of the variable at `index` a row. It fails if the element overlaps another, or is out of bounds.
    #[inline(never)]
    fn add_element(&mut self, index: usize, offset: u64, width: Width) -> Result<usize> {
        let row = self.allocate_row((offset, width), self.locals[index].origin)?;
        let local = &mut self.locals[index];
        let byte_count = u64::from(width.byte_count());
        if local.rows.is_empty() {
            local.unit_shift = byte_count.min(4).ilog2();
        }
        let end = offset.checked_add(byte_count).ok_or(SpeculationFailure)?;
        let units = (offset >> local.unit_shift) as usize..(end >> local.unit_shift) as usize;
        fail_unless(end <= local.len && (offset | end).trailing_zeros() >= local.unit_shift && units.end <= MAX_UNITS)?;
        local.unit_rows.resize(local.unit_rows.len().max(units.end), NO_ROW);
        fail_unless(local.unit_rows[units.clone()].iter().all(|&other| other == NO_ROW))?;
        local.unit_rows[units].fill(row as u16);
        local.rows.push(row as u16);
        local.fills.iter().try_for_each(|fill| self.rows[row].apply_fill(fill))?;
        Ok(row)
    }
}

impl LaneLocal {
    /// Removes `lanes` from the fills within `range`.
    fn remove_fills(&mut self, range: &Range<u64>, lanes: LaneSet) {
        self.fills.retain_mut(|fill| {
            if range.start <= fill.range.start && fill.range.end <= range.end {
                fill.lanes = fill.lanes.difference(lanes);
            }
            !fill.lanes.is_empty()
        });
    }
}

impl LaneRow {
    /// It fails if `fill` covers only a part of the element.
    fn apply_fill(&mut self, fill: &LocalFill) -> Result {
        let (start, width) = self.element;
        let end = start + u64::from(width.byte_count());
        if end <= fill.range.start || fill.range.end <= start {
            return Ok(());
        }
        self.write_lanes(&[width.repeat_byte(fill.byte); _], MAX_LANES, &LaneMask::from_set(fill.lanes));
        fail_unless(fill.range.start <= start && end <= fill.range.end)
    }

    /// The value and the taint in `lane`.
    pub fn read_lane(&self, lane: usize) -> (u64, u64) {
        if self.defined.contains(lane) {
            (self.values[lane], 0)
        } else if self.tainted.contains(lane) {
            (self.values[lane], self.taints[lane])
        } else {
            (self.element.1.repeat_byte(POISON_BYTE), encode_undefined_taint(self.origin))
        }
    }

    pub fn taint_lane(&mut self, lane: usize, taint: u64) {
        self.taints.resize(MAX_LANES, 0);
        self.taints[lane] = taint;
        self.tainted.insert(lane);
        self.defined.remove(lane);
    }

    fn mark_undefined(&mut self, lanes: LaneSet) {
        self.defined = self.defined.difference(lanes);
        self.tainted = self.tainted.difference(lanes);
        self.write_time = 0;
        self.read_time = 0;
    }

    pub fn read_lanes(&self, to: Slot, registers: &mut RegisterFile, lanes: usize, mask: &LaneMask) -> Result {
        let lanes = lanes.min(MAX_LANES);
        registers.compute_lanes(to, |to, _| to[..lanes].copy_from_slice(&self.values[..lanes]));
        fail_unless(mask.set.is_subset(self.defined))
    }

    pub fn write_lanes(&mut self, values: &LaneValues, lanes: usize, mask: &LaneMask) {
        if self.defined.union(self.tainted).is_subset(mask.set) {
            self.values[..lanes].copy_from_slice(&values[..lanes]);
        } else {
            fill_lanes(&mut self.values, lanes, mask.lanes(), |lane| values[lane]);
        }
        self.defined = self.defined.union(mask.set);
    }
}
