//! The actions of clauses and routines on the present table.

use smallvec::SmallVec;

use super::*;

impl Oracle {
    /// MAP-1. `values` are the contents of the device memory.
    pub fn map_data(&mut self, range: &CellRange, values: &[CellValue]) -> Result<(), OracleError> {
        self.find_entry(range)?.is_none().ok_or(OracleError::Invalid)?;
        self.create_entry(range);
        let entry = self.find_entry_mut(range).ok_or(OracleError::Invalid)?;
        entry.dynamic_count = 1;
        entry.is_user_mapped = true;
        for (cell, &value) in Rc::make_mut(&mut entry.cells).iter_mut().zip(values) {
            cell.value = value;
        }
        Ok(())
    }

    /// MAP-3. Removes the entry that starts at `cell`.
    pub fn unmap_data(&mut self, cell: CellAddress) -> Result<OracleEntry, OracleError> {
        let table = &mut self.present_tables[self.current_device];
        let is_selected = |entry: &OracleEntry| {
            entry.range.get_first_cell() == cell && entry.is_user_mapped && entry.structured_count == 0
        };
        let index = table.iter().position(is_selected).ok_or(OracleError::Invalid)?;
        Ok(table.remove(index))
    }

    fn create_entry(&mut self, range: &CellRange) {
        self.last_entry_id += 1;
        let cells =
            range.iter_cells().map(|_| DeviceCell { value: CellValue::Undefined, attachment_count: 0 }).collect();
        let entry = OracleEntry {
            id: self.last_entry_id,
            range: range.clone(),
            structured_count: 0,
            dynamic_count: 0,
            is_user_mapped: false,
            cells,
        };
        self.present_tables[self.current_device].push(entry);
    }

    /// Performs the entry actions of CL-19. Returns the clauses that took effect.
    pub(super) fn apply_entry_actions(
        &mut self,
        mut clauses: ResolvedClauses,
        select_counter: CounterSelector,
    ) -> Result<ResolvedClauses, OracleError> {
        for resolved in &mut clauses {
            if let Some(range) = resolved.get_counted_range() {
                resolved.was_absent = self.find_entry(range)?.is_none();
            }
            if resolved.was_absent && resolved.clause.keyword == ClauseKeyword::Present {
                return Err(OracleError::NotPresent);
            }
        }
        clauses.retain(|resolved| !(resolved.was_absent && resolved.clause.keyword == ClauseKeyword::NoCreate));
        let absent_ranges = clauses.iter().filter(|resolved| resolved.was_absent).flat_map(|resolved| &resolved.range);
        for range in absent_ranges.clone() {
            let is_subrange = absent_ranges.clone().any(|other| other != range && other.contains_range(range));
            if !is_subrange && self.find_entry(range)?.is_none() {
                self.create_entry(range);
            }
        }
        for resolved in &clauses {
            let Some(range) = resolved.get_counted_range() else { continue };
            *select_counter(self.find_entry_mut(range).ok_or(OracleError::PartlyPresent)?) += 1;
            if resolved.was_absent && resolved.clause.zero {
                for cell in range.iter_cells() {
                    self.get_device_cell_mut(cell).ok_or(OracleError::Invalid)?.value = CellValue::Number(0);
                }
            }
        }
        for ResolvedClause { clause, range, was_absent, .. } in &clauses {
            if matches!(clause.keyword, ClauseKeyword::Copy | ClauseKeyword::Copyin)
                && (*was_absent || clause.always_in)
                && let Some(range) = range
            {
                self.copy_range(range, MemorySide::Device);
            }
        }
        for resolved in &clauses {
            if let Some(pointer) = resolved.pointer {
                self.attach_pointer(pointer, resolved.range.as_ref());
            }
        }
        Ok(clauses)
    }

    /// Performs the exit actions of CL-19.
    pub(super) fn apply_exit_actions(
        &mut self,
        clauses: &[ResolvedClause],
        select_counter: CounterSelector,
        finalize: bool,
    ) -> Result<(), OracleError> {
        let mut active_clauses = SmallVec::<_, 4>::new();
        for resolved in clauses {
            if let Some(range) = resolved.get_counted_range() {
                self.find_entry(range)?;
                // REF-3.
                if self.find_entry_mut(range).is_none_or(|entry| *select_counter(entry) == 0) {
                    continue;
                }
            }
            active_clauses.push(resolved);
        }
        for resolved in &active_clauses {
            if let Some(pointer) = resolved.pointer {
                self.detach_pointer(pointer, finalize);
            }
            if let Some(range) = resolved.get_counted_range()
                && let Some(entry) = self.find_entry_mut(range)
            {
                let counter = select_counter(entry);
                *counter = if finalize { 0 } else { counter.saturating_sub(1) };
                // MAP-2.
                entry.dynamic_count = entry.dynamic_count.max(entry.is_user_mapped.into());
            }
        }
        let is_unreferenced = |entry: &OracleEntry| entry.structured_count + entry.dynamic_count == 0;
        let released_entries = self.present_tables[self.current_device].iter().filter(|entry| is_unreferenced(entry));
        let released_ranges: SmallVec<_, 4> = released_entries.map(|entry| entry.range.clone()).collect();
        for cell in released_ranges.iter().flat_map(CellRange::iter_cells) {
            self.detach_pointer(cell, true);
        }
        for ResolvedClause { clause, range, .. } in active_clauses {
            if matches!(clause.keyword, ClauseKeyword::Copy | ClauseKeyword::Copyout)
                && let Some(range) = range
                && (clause.always_out || released_ranges.iter().any(|released| released.contains_range(range)))
            {
                self.copy_range(range, MemorySide::Host);
            }
        }
        self.present_tables[self.current_device].retain(|entry| !is_unreferenced(entry));
        Ok(())
    }

    pub(super) fn apply_update(
        &mut self,
        clauses: &[(MemorySide, OracleOperand)],
        if_present: bool,
    ) -> Result<(), OracleError> {
        let ranges = clauses.iter().map(|(_, operand)| self.resolve_operand(operand)).collect::<Result<Vec<_>, _>>()?;
        for ((destination, _), range) in clauses.iter().zip(ranges) {
            let Some(range) = range else { continue };
            let is_attached = |cell| {
                matches!(
                    self.get_device_cell(cell),
                    Some(DeviceCell { value: CellValue::DevicePointer { .. }, attachment_count: 1.. })
                )
            };
            match self.find_entry(&range)? {
                None if if_present => {}
                None => return Err(OracleError::NotPresent),
                Some(_) if range.iter_cells().any(is_attached) => return Err(OracleError::UpdateOfAttachedPointer),
                Some(_) => self.copy_range(&range, *destination),
            }
        }
        Ok(())
    }

    /// Skips attached pointers in both directions (AMB-9).
    fn copy_range(&mut self, range: &CellRange, destination: MemorySide) {
        for cell in range.iter_cells() {
            let host_value = self.host_memory[cell];
            match destination {
                MemorySide::Device
                    if let Some(DeviceCell { value, attachment_count: 0 }) = self.get_device_cell_mut(cell) =>
                {
                    *value = host_value;
                }
                MemorySide::Host
                    if let Some(DeviceCell { value, attachment_count: 0 }) = self.get_device_cell(cell) =>
                {
                    self.host_memory[cell] = value;
                }
                _ => {}
            }
        }
    }

    /// ATT-3 to ATT-6. If `target` spans several entries, `pointer` is attached to the first.
    fn attach_pointer(&mut self, pointer: CellAddress, target: Option<&CellRange>) {
        let new_value = match target {
            None => CellValue::NULL,
            Some(target) => {
                let Some(entry) = target.iter_cells().find_map(|cell| self.find_entry(&cell.into()).ok()?) else {
                    return;
                };
                CellValue::DevicePointer { variable: target.variable, entry_id: entry.id }
            }
        };
        if let Some(cell) = self.get_device_cell_mut(pointer) {
            cell.attachment_count = if cell.value == new_value { cell.attachment_count + 1 } else { 1 };
            cell.value = new_value;
        }
    }

    /// ATT-7.
    fn detach_pointer(&mut self, pointer: CellAddress, is_immediate: bool) {
        let new_cell = match self.get_device_cell(pointer) {
            None | Some(DeviceCell { attachment_count: 0, .. }) => return,
            Some(DeviceCell { value, attachment_count: count @ 2.. }) if !is_immediate => {
                DeviceCell { value, attachment_count: count - 1 }
            }
            Some(_) => DeviceCell { value: self.host_memory[pointer], attachment_count: 0 },
        };
        if let Some(cell) = self.get_device_cell_mut(pointer) {
            *cell = new_cell;
        }
    }
}
