//! A naive model of the data environment, which predicts the effect of a sequence of directives.
//!
//! It shares no code with the simulated machine, and its design is deliberately different: it has no addresses or
//! bytes, its lookups are linear searches, and it detects staleness by also running the sequence on one shared memory.

mod actions;
mod directive;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use smallvec::SmallVec;

pub use directive::*;

/// A present-table entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OracleEntry {
    /// Distinguishes the entry from earlier and later entries for the same cells.
    pub id: u32,
    pub range: CellRange,
    pub structured_count: u32,
    pub dynamic_count: u32,
    /// Whether `acc_map_data` made the entry.
    pub is_user_mapped: bool,
    /// The device copy of `range`.
    pub cells: Rc<[DeviceCell]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceCell {
    pub value: CellValue,
    pub attachment_count: u32,
}

/// A clause whose pointer has been dereferenced.
#[derive(Clone, Debug)]
struct ResolvedClause {
    clause: OracleClause,
    pointer: Option<CellAddress>,
    /// `None` for a null pointer.
    range: Option<CellRange>,
    /// Whether `range` was absent before the directive's entry actions.
    was_absent: bool,
}

type ResolvedClauses = SmallVec<ResolvedClause, 1>;

/// Selects the structured or the dynamic reference counter of an entry.
type CounterSelector = fn(&mut OracleEntry) -> &mut u32;

impl ResolvedClause {
    /// Returns the range whose reference counter the clause changes.
    fn get_counted_range(&self) -> Option<&CellRange> {
        self.range.as_ref().filter(|_| self.clause.keyword.is_reference_counted())
    }
}

/// The cells of all variables in one buffer, because the generator copies the oracle for each proposed statement.
#[derive(Clone, Debug)]
struct CellMemory {
    values: Vec<CellValue>,
    /// The offset of each variable in `values`, followed by `values.len()`.
    offsets: Rc<[usize]>,
}

impl Index<CellAddress> for CellMemory {
    type Output = CellValue;

    fn index(&self, cell: CellAddress) -> &CellValue {
        &self.values[self.offsets[cell.variable] + cell.index]
    }
}

impl IndexMut<CellAddress> for CellMemory {
    fn index_mut(&mut self, cell: CellAddress) -> &mut CellValue {
        &mut self.values[self.offsets[cell.variable] + cell.index]
    }
}

#[derive(Clone, Debug)]
pub struct Oracle {
    host_memory: CellMemory,
    shared_memory: CellMemory,
    present_tables: Vec<Vec<OracleEntry>>,
    current_device: usize,
    /// The device of each open region, and the clauses that took effect on entry.
    open_regions: Vec<(usize, Rc<[ResolvedClause]>)>,
    last_entry_id: u32,
}

impl Oracle {
    /// `variables` holds the initial host values.
    pub fn new(variables: Vec<Vec<CellValue>>, device_count: usize) -> Self {
        let offsets = (0..=variables.len()).map(|count| variables[..count].iter().map(Vec::len).sum()).collect();
        let host_memory = CellMemory { values: variables.concat(), offsets };
        Self {
            shared_memory: host_memory.clone(),
            host_memory,
            present_tables: vec![Vec::new(); device_count],
            current_device: 0,
            open_regions: Vec::new(),
            last_entry_id: 0,
        }
    }

    /// Copies `source`, which must have the same variables and device count, into the existing allocations.
    pub fn copy_from(&mut self, source: &Self) {
        let Self { host_memory, shared_memory, present_tables, current_device, open_regions, last_entry_id } = source;
        self.host_memory.values.copy_from_slice(&host_memory.values);
        self.shared_memory.values.copy_from_slice(&shared_memory.values);
        for (table, source_table) in self.present_tables.iter_mut().zip(present_tables) {
            table.clone_from(source_table);
        }
        self.open_regions.clone_from(open_regions);
        self.current_device = *current_device;
        self.last_entry_id = *last_entry_id;
    }

    pub fn collect_host_values(&self) -> Vec<Vec<CellValue>> {
        let CellMemory { values, offsets } = &self.host_memory;
        offsets.array_windows().map(|&[start, end]| values[start..end].to_vec()).collect()
    }

    pub fn current_device(&self) -> usize {
        self.current_device
    }

    /// Returns `None` if `pointer` itself is absent from the current device.
    pub fn get_attachment_count(&self, pointer: CellAddress) -> Option<u32> {
        self.get_device_cell(pointer).map(|cell| cell.attachment_count)
    }

    pub fn get_present_table(&self, device: usize) -> &[OracleEntry] {
        &self.present_tables[device]
    }

    pub fn count_open_regions(&self) -> usize {
        self.open_regions.len()
    }

    /// Returns the entry of the current device that contains `range`.
    pub fn find_entry(&self, range: &CellRange) -> Result<Option<&OracleEntry>, OracleError> {
        let table = &self.present_tables[self.current_device];
        match table.iter().find(|entry| entry.range.contains_range(range)) {
            None if table.iter().any(|entry| entry.range.overlaps_range(range)) => Err(OracleError::PartlyPresent),
            entry => Ok(entry),
        }
    }

    #[inline]
    pub fn read_cell(&self, side: MemorySide, cell: CellAddress) -> Result<ReadResult, OracleError> {
        let value = match side {
            MemorySide::Host => self.host_memory[cell],
            MemorySide::Device => self.get_device_cell(cell).ok_or(OracleError::Invalid)?.value,
        };
        Ok(ReadResult { value, shared_value: self.shared_memory[cell] })
    }

    /// Returns the cells that `operand` currently designates, or `None` for a null pointer.
    pub fn resolve_operand(&self, operand: &OracleOperand) -> Result<Option<CellRange>, OracleError> {
        match operand {
            OracleOperand::Range(range) => Ok(Some(range.clone())),
            OracleOperand::PointerTarget { pointer, indices } => match self.host_memory[*pointer] {
                CellValue::NULL => Ok(None),
                CellValue::HostPointer(variable) => {
                    let len = self.host_memory.offsets[variable + 1] - self.host_memory.offsets[variable];
                    Ok(Some(CellRange { variable, indices: indices.clone().unwrap_or(0..len) }))
                }
                _ => Err(OracleError::Invalid),
            },
        }
    }

    /// Leaves the state unchanged on an error. If several errors apply, an implementation may raise any of them.
    pub fn apply_atomically(&mut self, directive: &OracleDirective) -> Result<(), OracleError> {
        let mut next = self.clone();
        next.apply_directive(directive)?;
        *self = next;
        Ok(())
    }

    /// On an error, `directive` may have taken partial effect.
    pub fn apply_directive(&mut self, directive: &OracleDirective) -> Result<(), OracleError> {
        let structured: CounterSelector = |entry| &mut entry.structured_count;
        let dynamic: CounterSelector = |entry| &mut entry.dynamic_count;
        match directive {
            OracleDirective::BeginRegion(clauses) => {
                let active_clauses = self.apply_entry_actions(self.resolve_clauses(clauses)?, structured)?;
                self.open_regions.push((self.current_device, active_clauses[..].into()));
            }
            OracleDirective::EndRegion => {
                let (region_device, clauses) = self.open_regions.pop().ok_or(OracleError::Invalid)?;
                let saved_device = std::mem::replace(&mut self.current_device, region_device);
                self.apply_exit_actions(&clauses, structured, false)?;
                self.current_device = saved_device;
            }
            OracleDirective::EnterData(clauses) => {
                self.apply_entry_actions(self.resolve_clauses(clauses)?, dynamic)?;
            }
            OracleDirective::ExitData { clauses, finalize } => {
                self.apply_exit_actions(&self.resolve_clauses(clauses)?, dynamic, *finalize)?;
            }
            OracleDirective::Update { clauses, if_present } => self.apply_update(clauses, *if_present)?,
            OracleDirective::SetDevice(device) => {
                (*device < self.present_tables.len()).ok_or(OracleError::Invalid)?;
                self.current_device = *device;
            }
            OracleDirective::Write { side, range, value } => {
                for cell in range.iter_cells() {
                    self.shared_memory[cell] = *value;
                    match side {
                        MemorySide::Host => self.host_memory[cell] = *value,
                        MemorySide::Device => {
                            self.get_device_cell_mut(cell).ok_or(OracleError::Invalid)?.value = *value
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn resolve_clauses(&self, clauses: &[OracleClause]) -> Result<ResolvedClauses, OracleError> {
        let mut resolved = ResolvedClauses::new();
        for clause in clauses {
            let pointer = match clause.operand {
                OracleOperand::PointerTarget { pointer, .. } => Some(pointer),
                OracleOperand::Range(_) => None,
            };
            let range = self.resolve_operand(&clause.operand)?;
            resolved.push(ResolvedClause { clause: clause.clone(), pointer, range, was_absent: false });
        }
        Ok(resolved)
    }

    fn get_device_cell(&self, cell: CellAddress) -> Option<DeviceCell> {
        let entry = self.present_tables[self.current_device].iter().find(|entry| entry.range.contains_cell(cell))?;
        Some(entry.cells[cell.index - entry.range.indices.start])
    }

    fn get_device_cell_mut(&mut self, cell: CellAddress) -> Option<&mut DeviceCell> {
        let entry = self.find_entry_mut(&cell.into())?;
        Rc::make_mut(&mut entry.cells).get_mut(cell.index - entry.range.indices.start)
    }

    fn find_entry_mut(&mut self, range: &CellRange) -> Option<&mut OracleEntry> {
        self.present_tables[self.current_device].iter_mut().find(|entry| entry.range.contains_range(range))
    }
}
