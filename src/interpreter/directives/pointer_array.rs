//! Expands a section through arrays of pointers, such as `a[0:n][0:m]` on `T **`, to one section for each pointer.

use accsim_sim::{Action, Address, DataClause, PointerStorage, Section, Site, Span, TransferDirection, UpdateClause};

use crate::code::{ClauseCode, ClauseVariable, PointerTarget};
use crate::interpreter::Interpreter;
use crate::runtime::Result;

/// The first index, the length and the stride in bytes of each dimension, fastest first.
type Dimensions = Vec<[i64; 3]>;

/// The target of one pointer.
struct TargetSection {
    pointer: PointerStorage,
    data: Section,
    /// Whether its elements are the data, and not further pointers.
    is_innermost: bool,
}

/// The action for an array of pointers, whose targets have `action`. Pointers are never copied to the host.
fn select_pointer_action(action: Action, is_exit: bool) -> Action {
    match action {
        Action::Copyout if is_exit => Action::Delete,
        Action::Copy | Action::Copyout | Action::Create => Action::Copyin,
        other => other,
    }
}

impl Interpreter<'_, '_> {
    /// If `clause` names an array of pointers, adds their targets to the last of the evaluated data clauses.
    pub(super) fn expand_data_clause(&mut self, clause: &ClauseCode, is_exit: bool, frame: &[u64]) -> Result<()> {
        let Some(targets) = self.list_targets(clause, frame)? else { return Ok(()) };
        let clauses = &mut self.constructs.data_clauses;
        let Some(outermost) = clauses.pop() else { return Ok(()) };
        let pointer_clause = DataClause {
            action: select_pointer_action(outermost.action, is_exit),
            modifiers: Default::default(),
            ..outermost.clone()
        };
        let first = clauses.len();
        clauses.push(pointer_clause.clone());
        for TargetSection { pointer, data, is_innermost } in targets {
            let template = if is_innermost { &outermost } else { &pointer_clause };
            clauses.push(DataClause { pointer: Some(pointer), data, ..template.clone() });
        }
        // A pointer is detached while it is still present.
        if is_exit {
            clauses[first..].reverse();
        }
        Ok(())
    }

    /// If `clause` names an array of pointers, replaces the last of the evaluated `update` clauses by its data.
    pub(super) fn expand_update_clause(
        &mut self,
        clause: &ClauseCode,
        direction: TransferDirection,
        frame: &[u64],
    ) -> Result<()> {
        let Some(targets) = self.list_targets(clause, frame)? else { return Ok(()) };
        let sections = targets.into_iter().filter(|target| target.is_innermost);
        self.constructs.update_clauses.pop();
        self.constructs.update_clauses.extend(sections.map(|target| UpdateClause {
            direction,
            data: target.data,
            site: clause.site,
        }));
        Ok(())
    }

    /// The targets of the pointers that `clause` names, each before its own targets.
    fn list_targets(&mut self, clause: &ClauseCode, frame: &[u64]) -> Result<Option<Vec<TargetSection>>> {
        let ClauseVariable::PointerArray { view, targets } = &clause.variable else { return Ok(None) };
        let dimensions = clause.bounds.iter().zip(&view.dimensions);
        let dimensions: Dimensions = dimensions
            .map(|(bounds, dimension)| [bounds.first, bounds.count, dimension.stride].map(|slot| frame[slot] as i64))
            .collect();
        let mut sections = Vec::new();
        self.collect_targets(Address(frame[view.base]), &dimensions, targets, frame, clause.site, &mut sections)?;
        Ok(Some(sections))
    }

    /// Appends the `targets` of the pointers in the section `dimensions` of the array at `base`.
    fn collect_targets(
        &mut self,
        base: Address,
        dimensions: &[[i64; 3]],
        targets: &[PointerTarget],
        frame: &[u64],
        site: Site,
        sections: &mut Vec<TargetSection>,
    ) -> Result<()> {
        let Some((target, inner_targets)) = targets.split_first().filter(|_| !base.is_null()) else { return Ok(()) };
        if let Some((&[first, count, stride], inner_dimensions)) = dimensions.split_last() {
            for index in first..first.saturating_add(count) {
                self.collect_targets(
                    base.offset(index.wrapping_mul(stride)),
                    inner_dimensions,
                    targets,
                    frame,
                    site,
                    sections,
                )?;
            }
            return Ok(());
        }
        let row = Address(self.machine.load::<8>(base, site)?);
        let dimensions: Dimensions =
            target.dimensions.iter().map(|slots| slots.map(|slot| frame[slot] as i64)).collect();
        if !row.is_null() {
            let start =
                dimensions.iter().fold(row, |address, [first, _, stride]| address.offset(first.wrapping_mul(*stride)));
            let extents = dimensions.iter().map(|&[_, count, stride]| (count.max(0) as u64, stride));
            sections.push(TargetSection {
                pointer: PointerStorage(Span::new(base, PointerTarget::POINTER_BYTES)),
                data: Section::strided(start, frame[target.element_bytes], extents),
                is_innermost: inner_targets.is_empty(),
            });
        }
        self.collect_targets(row, &dimensions, inner_targets, frame, site, sections)
    }
}
