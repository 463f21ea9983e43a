//! The data directives. Each receives all its clauses, and processes them in the order of CL-19.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::actions::DataActions;
use super::clause::{Action, DataClause, UpdateClause};
use super::memory_interface::MemoryInterface;
use super::present_table::EntryId;
use crate::diagnostics::{Hazard, ReferenceCounters, Result, TransferDirection};
use crate::memory::Span;

type ClauseList<T> = SmallVec<T, 4>;

/// A region uses the structured counter. `enter data` and `exit data` use the dynamic counter (REF-1).
#[derive(Clone, Copy, PartialEq, Eq)]
enum CounterKind {
    Structured,
    Dynamic,
}

impl CounterKind {
    fn select_counter(self, counters: &mut ReferenceCounters) -> &mut u32 {
        match self {
            Self::Structured => &mut counters.structured,
            Self::Dynamic => &mut counters.dynamic,
        }
    }
}

/// A running data region. It keeps the addresses that its clauses had on entry (PRES-8), and its device (DEV-2).
#[derive(Debug, Default)]
#[must_use = "a region holds structured references until `end_region` is called"]
pub struct DataRegion {
    device: usize,
    /// The clauses that require an action on exit.
    clauses: Vec<DataClause>,
}

impl DataRegion {
    /// The device on which the region exits, or `None` if its exit has no action.
    pub(crate) fn exit_device(&self) -> Option<usize> {
        (!self.clauses.is_empty()).then_some(self.device)
    }
}

impl<M: MemoryInterface> DataActions<'_, M> {
    pub fn begin_region(&mut self, mut clauses: Vec<DataClause>) -> Result<DataRegion> {
        let entries = self.enter_clauses(&clauses, CounterKind::Structured)?;
        for (clause, &entry) in clauses.iter().zip(&entries) {
            if let Some(id) = entry
                && clause.modifiers.readonly
            {
                let copy = self.present_table()[id].to_device_span(clause.data.span);
                self.memory.mapping_state_mut(copy.start).add_readonly_range(copy, clause.site);
            }
        }
        // AMB-10: a `no_create` clause that found no entry releases no reference.
        let mut entries = entries.into_iter();
        clauses.retain(|clause| entries.next().flatten().is_some() || !clause.is_reference_counted());
        Ok(DataRegion { device: self.device, clauses })
    }

    pub fn end_region(&mut self, region: &DataRegion) -> Result<()> {
        for clause in region.clauses.iter().filter(|clause| clause.modifiers.readonly) {
            let start = clause.data.span.start;
            if let Some((_, entry)) = self.present_table().find_containing(Span::new(start, 1)) {
                let copy = entry.to_device_address(start);
                self.memory.mapping_state_mut(copy).remove_readonly_range(copy, clause.site);
            }
        }
        self.exit_clauses(&region.clauses, CounterKind::Structured, false)
    }

    pub fn enter_data(&mut self, clauses: &[DataClause]) -> Result<()> {
        self.enter_clauses(clauses, CounterKind::Dynamic).map(drop)
    }

    pub fn exit_data(&mut self, clauses: &[DataClause], finalize: bool) -> Result<()> {
        self.exit_clauses(clauses, CounterKind::Dynamic, finalize)
    }

    /// Implements UPD-1 and UPD-2.
    pub fn update_data(&mut self, clauses: &[UpdateClause], if_present: bool) -> Result<()> {
        for &UpdateClause { direction, ref data, site } in clauses.iter().filter(|clause| !clause.data.is_empty()) {
            match self.find_entry(data.span, site)? {
                Some(id) => {
                    self.reject_attached_pointers(data, direction, site)?;
                    self.transfer_section(id, data, direction, site)?;
                }
                None if if_present => self.trace_no_action(data.span, site),
                None => return Err(self.create_not_present_error(data.span, site)),
            }
        }
        Ok(())
    }

    /// The entry that contains the data of `clause`. An explicit clause but `present` needs contiguous data (ERR-4).
    fn find_clause_entry(&mut self, clause: &DataClause) -> Result<Option<EntryId>> {
        if !clause.is_reference_counted() {
            return Ok(None);
        }
        if !clause.data.is_contiguous() && !clause.is_implicit && clause.action != Action::Present {
            self.memory.report_hazard(clause.site, Hazard::NoncontiguousData);
        }
        self.find_entry(clause.data.span, clause.site)
    }

    /// Returns, for each clause, the entry whose counter it incremented.
    fn enter_clauses(&mut self, clauses: &[DataClause], counter: CounterKind) -> Result<ClauseList<Option<EntryId>>> {
        // 1. Test presence, before any clause changes the table.
        let mut entries = ClauseList::new();
        let mut absent_indices = ClauseList::new();
        for (index, clause) in clauses.iter().enumerate() {
            let entry = self.find_clause_entry(clause)?;
            entries.push(entry);
            if entry.is_none() && clause.is_reference_counted() {
                match clause.action {
                    Action::Present => return Err(self.create_not_present_error(clause.data.span, clause.site)),
                    Action::NoCreate => self.trace_no_action(clause.data.span, clause.site),
                    _ => absent_indices.push(index),
                }
            }
        }

        // 2. Allocate absent data in descending order of size, so that a subrange uses the entry that encloses it.
        absent_indices.sort_by_key(|&index| Reverse(clauses[index].data.span.len));
        for &index in &absent_indices {
            let DataClause { ref data, site, .. } = clauses[index];
            let enclosing = if index == absent_indices[0] { None } else { self.find_entry(data.span, site)? };
            entries[index] = Some(enclosing.map_or_else(|| self.allocate_entry(data.span, site), Ok)?);
        }

        // 3. Apply `zero` (CL-13) before any transfer, so that the result is independent of the clause order.
        for &index in &absent_indices {
            let clause = &clauses[index];
            if let Some(id) = entries[index]
                && clause.modifiers.zero
            {
                let copy = self.present_table()[id].to_device_span(clause.data.span);
                self.memory.zero_fill_copy(self.environment, copy, clause.site);
            }
        }

        // 4. Increment the counters, and transfer the data that was absent (REF-2) or has `always` (CL-15).
        for (index, clause) in clauses.iter().enumerate() {
            let Some(id) = entries[index] else { continue };
            self.update_reference_counts(id, clause.data.span, clause.site, |counters| {
                *counter.select_counter(counters) += 1
            });
            let is_required = absent_indices.contains(&index) || clause.modifiers.always_in;
            self.transfer_clause(id, clause, TransferDirection::ToDevice, is_required)?;
        }

        // 5. Attach pointers, after their parents have been transferred (ATT-9).
        for (clause, entry) in clauses.iter().zip(&entries) {
            if let Some(pointer) = clause.pointer
                && (entry.is_some() || clause.action == Action::Attach || clause.data.span.start.is_null())
            {
                self.attach_pointer(pointer, clause.data.span, clause.site)?;
            }
        }
        Ok(entries)
    }

    fn exit_clauses(&mut self, clauses: &[DataClause], counter: CounterKind, finalize: bool) -> Result<()> {
        // 1. Select the clauses that hold a reference, and detach pointers before their parents are transferred (ATT-9).
        let mut active_clauses = ClauseList::new();
        for clause in clauses {
            let entry = self.find_referenced_entry(clause, counter)?;
            match entry {
                Some(id) => active_clauses.push((id, clause)),
                None if clause.is_reference_counted() => self.trace_no_action(clause.data.span, clause.site),
                None => {}
            }
            if let Some(pointer) = clause.pointer
                && (entry.is_some() || clause.is_attach_or_detach() || clause.data.span.start.is_null())
            {
                self.detach_pointer(pointer.0.start, finalize, clause.site);
            }
        }

        // 2. Decrement the counters. Only `acc_unmap_data` releases the last dynamic reference of its entry (MAP-2).
        for &(id, clause) in &active_clauses {
            let minimum = u32::from(counter == CounterKind::Dynamic && self.present_table()[id].is_user_mapped);
            self.update_reference_counts(id, clause.data.span, clause.site, |counters| {
                let count = counter.select_counter(counters);
                *count = if finalize { 0 } else { count.saturating_sub(1) }.max(minimum);
            });
        }

        // 3. Detach the members of the entries that have no reference left (REF-4, ATT-10).
        let mut unreferenced = ClauseList::new();
        for &(id, clause) in &active_clauses {
            if self.present_table()[id].counters.is_zero() {
                unreferenced.push((id, clause.site));
            }
        }
        unreferenced.sort_by_key(|&(id, _)| self.present_table()[id].device_address);
        unreferenced.dedup_by_key(|&mut (id, _)| id);
        for &(id, site) in &unreferenced {
            self.detach_members(self.present_table()[id].host, site);
        }

        // 4. Transfer the data that has no reference left (REF-5) or has `always` (CL-15).
        for &(id, clause) in &active_clauses {
            let is_required = self.present_table()[id].counters.is_zero() || clause.modifiers.always_out;
            self.transfer_clause(id, clause, TransferDirection::ToHost, is_required)?;
        }

        // 5. Deallocate those entries.
        for &(id, site) in &unreferenced {
            self.remove_entry(id, site);
        }
        Ok(())
    }

    /// The entry of `clause` on exit, unless its `counter` is zero (REF-3).
    fn find_referenced_entry(&mut self, clause: &DataClause, counter: CounterKind) -> Result<Option<EntryId>> {
        // A region's clause was validated on entry. Its host data may have been freed, which only a transfer rejects.
        let entry = if counter == CounterKind::Structured && clause.is_reference_counted() {
            self.present_table().find_containing(clause.data.span).map(|(id, _)| id)
        } else {
            self.find_clause_entry(clause)?
        };
        Ok(entry.filter(|&id| {
            let mut counters = self.present_table()[id].counters;
            *counter.select_counter(&mut counters) > 0
        }))
    }

    /// If `clause` has a transfer in `direction`, performs it or records that it was skipped.
    fn transfer_clause(
        &mut self,
        id: EntryId,
        clause: &DataClause,
        direction: TransferDirection,
        is_required: bool,
    ) -> Result<()> {
        if !clause.has_transfer(direction) {
            return Ok(());
        }
        if is_required {
            return self.transfer_section(id, &clause.data, direction, clause.site);
        }
        self.skip_transfer(id, clause.data.span, direction, clause.site);
        Ok(())
    }
}
