//! Models `acc_malloc`, `acc_map_data` and the `acc_memcpy` routines.

use super::rejection::{ModelResult, Rejection, reject_unless};
use super::state::ModelState;
use crate::testgen::oracle::{CellRange, CellValue, MemorySide, OracleDirective};
use crate::testgen::rule::SpecRule;
use crate::testgen::sequence::{ARRAY_LEN, MemoryCall, MemoryRoutine};

type BufferCells = [CellValue; ARRAY_LEN];

/// The state of the program's one allocation of device memory.
#[derive(Clone, Copy, PartialEq)]
pub enum DeviceBuffer {
    Unallocated,
    Allocated(BufferCells),
    /// The oracle's entry has the contents.
    Mapped,
}

impl ModelState {
    pub fn execute_memory_call(&mut self, MemoryCall { routine, data }: MemoryCall) -> ModelResult {
        use MemoryRoutine::*;
        use MemorySide::{Device, Host};
        let target = self.resolve_reference(data)?;
        if routine.takes_data() {
            self.queues.record_access(target.accessed_variables, None)?;
        }
        let range = &target.range;
        self.rules.insert(match routine {
            Map => SpecRule::MapData,
            Unmap => SpecRule::UnmapData,
            _ => SpecRule::DeviceMemory,
        });
        match (routine, self.buffer) {
            (Malloc, DeviceBuffer::Unallocated) => self.buffer = DeviceBuffer::Allocated([CellValue::Undefined; _]),
            (Free, DeviceBuffer::Allocated(_)) => self.buffer = DeviceBuffer::Unallocated,
            (Map, DeviceBuffer::Allocated(cells)) => {
                self.oracle.map_data(range, &self.retain_fresh_values(range, cells)?)?;
                self.buffer = DeviceBuffer::Mapped;
            }
            (Unmap, DeviceBuffer::Mapped) => {
                let entry = self.oracle.unmap_data(range.get_first_cell())?;
                let cells =
                    std::array::from_fn(|index| entry.cells.get(index).map_or(CellValue::Undefined, |cell| cell.value));
                self.buffer = DeviceBuffer::Allocated(self.retain_fresh_values(&entry.range, cells)?);
            }
            (HostToBuffer | DeviceToBuffer, DeviceBuffer::Allocated(cells)) => {
                let side = if routine == HostToBuffer { Host } else { Device };
                self.buffer = DeviceBuffer::Allocated(self.load_cells(side, range, cells)?);
            }
            (BufferToHost, DeviceBuffer::Allocated(cells)) => self.store_cells(Host, range, cells)?,
            (BufferToDevice, DeviceBuffer::Allocated(cells)) => self.store_cells(Device, range, cells)?,
            (HostToDevice | DeviceToHost, _) => {
                let [source, destination] = if routine == HostToDevice { [Host, Device] } else { [Device, Host] };
                self.store_cells(destination, range, self.load_cells(source, range, [CellValue::Undefined; _])?)?;
            }
            (ToFirstDevice | ToSecondDevice, _) => {
                self.copy_to_device(range, usize::from(routine == ToSecondDevice))?
            }
            _ => return Err(Rejection::Invalid),
        }
        Ok(())
    }

    /// Makes the cells undefined that differ from the latest values of `range`, so that no program reads them.
    fn retain_fresh_values(&self, range: &CellRange, mut cells: BufferCells) -> ModelResult<BufferCells> {
        for (value, cell) in cells.iter_mut().zip(range.iter_cells()) {
            if *value != self.oracle.read_cell(MemorySide::Host, cell)?.shared_value {
                *value = CellValue::Undefined;
            }
        }
        Ok(cells)
    }

    fn check_contiguous(&self, side: MemorySide, range: &CellRange) -> ModelResult {
        reject_unless(side == MemorySide::Host || matches!(self.oracle.find_entry(range), Ok(Some(_))))
    }

    /// Overwrites the first of `cells` with the values of `range`.
    fn load_cells(&self, side: MemorySide, range: &CellRange, mut cells: BufferCells) -> ModelResult<BufferCells> {
        self.check_contiguous(side, range)?;
        for (value, cell) in cells.iter_mut().zip(range.iter_cells()) {
            *value = CellValue::Number(self.read_fresh_number(side, cell)?);
        }
        Ok(cells)
    }

    fn store_cells(&mut self, side: MemorySide, range: &CellRange, cells: BufferCells) -> ModelResult {
        self.check_contiguous(side, range)?;
        if side == MemorySide::Device {
            self.check_writable(range.variable)?;
        }
        for (value, cell) in cells.into_iter().zip(range.iter_cells()) {
            reject_unless(value != CellValue::Undefined)?;
            self.write_cell(side, cell, value)?;
        }
        Ok(())
    }

    /// Copies `range` from the other device to `destination`.
    fn copy_to_device(&mut self, range: &CellRange, destination: usize) -> ModelResult {
        let current_device = self.oracle.current_device();
        self.oracle.apply_directive(&OracleDirective::SetDevice(1 - destination))?;
        let cells = self.load_cells(MemorySide::Device, range, [CellValue::Undefined; _])?;
        self.oracle.apply_directive(&OracleDirective::SetDevice(destination))?;
        self.store_cells(MemorySide::Device, range, cells)?;
        Ok(self.oracle.apply_directive(&OracleDirective::SetDevice(current_device))?)
    }
}
