//! Evaluates data clauses to the sections of memory that they name.

use accsim_sim::{
    Action, Address, DataClause, Error, ErrorKind, PointerStorage, Presence, Section, Site, Span, Storage,
};

use crate::abi::descriptor::{DescriptorWords, peek_word};
use crate::code::{ClauseCode, ClauseOrigin, SectionBounds};
use crate::diagnostics::NonportableReason;
use crate::interpreter::Interpreter;
use crate::runtime::openacc::operand::ClauseOperand;
use crate::runtime::{ExecutionErrorKind, Result};

impl Interpreter<'_, '_> {
    /// Fills `self.constructs.data_clauses` with the active `clauses` and their sections.
    pub(super) fn evaluate_clauses(&mut self, clauses: &[ClauseCode], is_exit: bool, frame: &[u64]) -> Result<()> {
        let mut descriptor_buffer = DescriptorWords::new();
        self.constructs.data_clauses.clear();
        for clause @ &ClauseCode { action, modifiers, origin: implicit, site, .. } in clauses {
            if matches!(implicit, ClauseOrigin::ImplicitUnless(condition, _) if frame[condition] != 0)
                || self.machine.shares_memory()
            {
                continue;
            }
            let operand = ClauseOperand::new(&clause.variable, frame, &mut descriptor_buffer, &mut self.machine, site)?;
            let explicit_pointer =
                clause.pointer.map(|(address, bytes)| PointerStorage(Span::new(Address(frame[address]), bytes)));
            let mut data = self.evaluate_section(&operand, &clause.bounds, site, frame)?;
            let pointer = explicit_pointer.or(operand.pointer);
            let is_whole_unsized_array = clause.bounds.is_empty() && operand.is_unsized();
            let is_explicit = matches!(implicit, ClauseOrigin::Explicit | ClauseOrigin::ExplicitPointer);
            if matches!((implicit, action), (ClauseOrigin::ExplicitPointer, Action::Present | Action::Delete))
                && let Some(target) = self.find_mapped_target(data.span)
            {
                self.report_nonportable(NonportableReason::PointerWithoutSection, site)?;
                data = target.into();
            }
            if !is_explicit {
                let accessible_span = is_whole_unsized_array.then(|| operand.compute_accessible_span(&self.machine));
                let Some(fitted) = self.adjust_implicit_clause(data, accessible_span, implicit, site)? else {
                    continue;
                };
                data = fitted;
            }
            let action = match action {
                // An array of unknown size cannot be copied, but it may already be present.
                Action::Copy | Action::Copyin | Action::Copyout | Action::Create if is_whole_unsized_array => {
                    Action::Present
                }
                _ => action,
            };
            self.constructs.data_clauses.push(DataClause {
                action,
                modifiers,
                data,
                pointer,
                is_implicit: !is_explicit,
                site,
            });
            self.expand_data_clause(clause, is_exit, frame)?;
        }
        Ok(())
    }

    /// The mapped section of the target of `pointer`, if the pointer itself is absent (AMB-19).
    pub(super) fn find_mapped_target(&self, pointer: Span) -> Option<Span> {
        if self.machine.iter_overlapping_mappings(pointer).next().is_some() {
            return None;
        }
        let target = Address(peek_word(&self.machine, pointer.start)?);
        self.machine.iter_overlapping_mappings(Span::new(target, 1)).next().map(|mapping| mapping.host)
    }

    /// The section of `operand` that the clause at `site` names. It must be within each dimension (SUB-1).
    #[inline(always)]
    pub(super) fn evaluate_section(
        &mut self,
        operand: &ClauseOperand<'_>,
        bounds: &[SectionBounds],
        site: Site,
        frame: &[u64],
    ) -> Result<Section> {
        let section = operand.compute_section(bounds, frame);
        // The machine reports a section that leaves its allocation.
        if !bounds.is_empty()
            && let Some(subscript) = operand.find_invalid_subscript(bounds, frame)
            && !section.is_empty()
            && self.machine.allocation_info(operand.base_address()).is_some_and(|host| host.span.contains(section.span))
        {
            return Err(self.locate_error(ExecutionErrorKind::Subscript(subscript), site));
        }
        Ok(section)
    }

    /// Narrows `data` to the section that is present. Returns `None` if it needs no mapping.
    ///
    /// For an array of unknown size, `accessible_span` is the rest of its allocation.
    fn adjust_implicit_clause(
        &mut self,
        data: Section,
        accessible_span: Option<Span>,
        implicit: ClauseOrigin,
        site: Site,
    ) -> Result<Option<Section>> {
        let start = data.span.start;
        if start.is_device()
            || self.machine.allocation_info(start).is_some_and(|allocation| allocation.storage == Storage::Constant)
        {
            return Ok(None);
        }
        if data.is_empty() {
            return Ok(Some(data));
        }
        let whole = accessible_span.unwrap_or(data.span);
        match (self.machine.query_presence(whole), implicit) {
            (Presence::Absent, ClauseOrigin::ImplicitUnless(_, skipped)) => {
                self.report_nonportable(NonportableReason::ClauseSkipped(skipped), site)?
            }
            (Presence::PartlyPresent, _) => {
                // A dummy argument that is larger than its actual argument.
                if let Some(allocation) = self.machine.allocation_info(start)
                    && !allocation.span.contains(whole)
                {
                    return Err(
                        Error::new(site, ErrorKind::OutOfBounds { data: whole, access: None, allocation }).into()
                    );
                }
                let entries: smallvec::SmallVec<_, 2> = self
                    .machine
                    .iter_overlapping_mappings(whole)
                    .map(|mapping| (mapping.host, mapping.origin))
                    .collect();
                match entries[..] {
                    [.., (first, _)] if accessible_span.is_some() => return Ok(Some(first.into())),
                    // AMB-2.
                    [(only, origin)] if whole.contains(only) => {
                        self.report_nonportable(NonportableReason::OnlySectionPresent(origin), site)?;
                        return Ok(Some(only.into()));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(Some(data))
    }
}
