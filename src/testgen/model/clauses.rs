//! Applies data clauses to the oracle, records the rules that they exercise, and rejects the ambiguous cases.

use smallvec::SmallVec;

use super::rejection::{ModelResult, reject_unless};
use super::state::{ModelOperand, ModelOperands, ModelState};
use crate::testgen::oracle::*;
use crate::testgen::rule::SpecRule;
use crate::testgen::sequence::{ClauseModifier, SequenceClause, VariableName};

fn to_oracle_clause(ModelOperand { clause, target, .. }: &ModelOperand) -> OracleClause {
    let operand = match target.pointer {
        Some(pointer) => OracleOperand::PointerTarget { pointer, indices: Some(target.range.indices.clone()) },
        None => OracleOperand::Range(target.range.clone()),
    };
    OracleClause {
        keyword: clause.keyword,
        operand,
        zero: clause.modifier == Some(ClauseModifier::Zero),
        always_in: matches!(clause.modifier, Some(ClauseModifier::Always | ClauseModifier::Alwaysin)),
        always_out: matches!(clause.modifier, Some(ClauseModifier::Always | ClauseModifier::Alwaysout)),
    }
}

/// The state of an operand's entry before an exit directive.
struct EntrySnapshot {
    is_subrange: bool,
    has_attached_pointer: bool,
}

impl ModelState {
    pub fn resolve_operands(&mut self, clauses: &[SequenceClause]) -> ModelResult<ModelOperands> {
        let mut operands = ModelOperands::new();
        for &clause in clauses {
            // GCC rejects a directive that names one variable twice, even through different members.
            if operands.iter().any(|other| other.name().get_root() == clause.data.name.get_root()) {
                self.check_ambiguity_allowed()?;
            }
            // The host has no copy of `device_resident` data to transfer.
            reject_unless(clause.data.name != VariableName::D || clause.keyword == ClauseKeyword::Present)?;
            self.add_operand(&mut operands, clause)?;
        }
        Ok(operands)
    }

    pub fn add_operand(&mut self, operands: &mut ModelOperands, clause: SequenceClause) -> ModelResult {
        let target = self.resolve_reference(clause.data)?;
        reject_unless(clause.is_reference_counted() || clause.data.name.is_member())?;
        for other in operands.iter().filter(|other| other.target.range.variable == target.range.variable) {
            // AMB-1. With two sections of one pointer, even accsim's interpretation depends on the clause order.
            self.check_ambiguity_allowed()?;
            reject_unless(target.pointer.is_none() || other.target.pointer != target.pointer)?;
            reject_unless(clause.is_reference_counted() && other.clause.is_reference_counted())?;
            self.rules.insert(SpecRule::Repeated);
        }
        let entry = self.oracle.find_entry(&target.range);
        // A C pointer has no extent, so C and Fortran differ on attaching a partly present target.
        reject_unless(entry.is_ok() || clause.is_reference_counted())?;
        if entry.is_err() && clause.keyword == ClauseKeyword::NoCreate {
            self.check_ambiguity_allowed()?;
        }
        operands.push(ModelOperand { clause, was_present: matches!(entry, Ok(Some(_))), target });
        Ok(())
    }

    fn find_operand_entry(&self, operand: &ModelOperand) -> Option<&OracleEntry> {
        self.oracle.find_entry(&operand.target.range).ok().flatten()
    }

    /// Records the rules that apply to `operand` on any directive.
    fn record_operand_rules(&mut self, operand: &ModelOperand) {
        let is_subrange = self.find_operand_entry(operand).is_some_and(|entry| entry.range != operand.target.range);
        let is_alias = matches!(operand.name(), VariableName::P | VariableName::X);
        if let Some(modifier) = operand.clause.modifier {
            self.rules.insert(match modifier {
                ClauseModifier::Zero => SpecRule::Zero,
                ClauseModifier::Always | ClauseModifier::Alwaysin | ClauseModifier::Alwaysout => SpecRule::Always,
                ClauseModifier::Readonly => SpecRule::Readonly,
                ClauseModifier::Capture => SpecRule::Capture,
            });
        }
        for (rule, applies) in [
            (SpecRule::Contained, operand.was_present && (is_subrange || is_alias)),
            (SpecRule::DeclareInModule, matches!(operand.name(), VariableName::G | VariableName::E)),
            (SpecRule::DeviceResident, operand.name() == VariableName::D),
            (SpecRule::Link, operand.name() == VariableName::L),
            (SpecRule::AttachClause, !operand.clause.is_reference_counted()),
        ] {
            if applies {
                self.rules.insert(rule);
            }
        }
    }

    pub fn begin_region(&mut self, operands: &[ModelOperand]) -> ModelResult {
        self.apply_entry_clauses(operands, true)
    }

    pub fn enter_data(&mut self, operands: &[ModelOperand]) -> ModelResult {
        self.apply_entry_clauses(operands, false)
    }

    fn apply_entry_clauses(&mut self, operands: &[ModelOperand], is_structured: bool) -> ModelResult {
        let clauses = operands.iter().map(to_oracle_clause).collect();
        let directive =
            if is_structured { OracleDirective::BeginRegion(clauses) } else { OracleDirective::EnterData(clauses) };
        self.oracle.apply_directive(&directive)?;
        for operand in operands {
            self.record_operand_rules(operand);
            self.rules.insert(match (operand.clause.keyword, is_structured) {
                (ClauseKeyword::Copy, _) => SpecRule::Copy,
                (ClauseKeyword::Copyin, true) => SpecRule::Copyin,
                (ClauseKeyword::Copyin, false) => SpecRule::EnterCopyin,
                (ClauseKeyword::Copyout, _) => SpecRule::Copyout,
                (ClauseKeyword::Create, true) => SpecRule::Create,
                (ClauseKeyword::Create, false) => SpecRule::EnterCreate,
                (ClauseKeyword::Present, _) => SpecRule::Present,
                (ClauseKeyword::NoCreate, _) => SpecRule::NoCreate,
                _ => SpecRule::AttachClause,
            });
            if operand.was_present && operand.clause.is_reference_counted() {
                self.rules.insert(SpecRule::AlreadyPresent);
            }
            if let Some(pointer) = operand.get_member_pointer()
                && !operand.is_skipped()
            {
                let attaches =
                    self.oracle.get_attachment_count(pointer).is_some() && self.find_operand_entry(operand).is_some();
                self.rules.insert(if attaches { SpecRule::Attach } else { SpecRule::AttachAbsent });
            }
        }
        self.check_member_pointers()
    }

    pub fn end_region(&mut self, operands: &[ModelOperand]) -> ModelResult {
        let mut active_operands = ModelOperands::new();
        for operand in operands {
            if !operand.is_skipped() {
                active_operands.push(operand.clone());
            } else if self.oracle.find_entry(&operand.target.range) != Ok(None) {
                // AMB-10.
                self.check_ambiguity_allowed()?;
            }
        }
        self.apply_exit_directive(&active_operands, &OracleDirective::EndRegion)
    }

    pub fn exit_data(&mut self, operands: &[ModelOperand], finalize: bool, is_routine_call: bool) -> ModelResult {
        let mut active_operands = ModelOperands::new();
        for operand in operands {
            self.record_operand_rules(operand);
            match operand.clause.keyword {
                ClauseKeyword::Copyout => self.rules |= SpecRule::ExitCopyout,
                ClauseKeyword::Delete => self.rules |= SpecRule::ExitDelete,
                _ => {}
            }
            let is_counted = operand.clause.is_reference_counted();
            let attachment_count =
                operand.get_member_pointer().and_then(|pointer| self.oracle.get_attachment_count(pointer));
            // AMB-6 and AMB-8.
            if is_routine_call && is_counted && !operand.was_present
                || finalize && is_counted && attachment_count > Some(1)
            {
                self.check_ambiguity_allowed()?;
            }
            if is_counted && self.find_operand_entry(operand).is_some_and(|entry| entry.is_user_mapped) {
                // The specification does not say whether an exit that leaves the counter at 1 detaches.
                reject_unless(operand.get_member_pointer().is_none())?;
                self.rules.insert(SpecRule::MappedExit);
            }
            if is_counted && self.find_operand_entry(operand).is_none_or(|entry| entry.dynamic_count == 0) {
                self.rules.insert(SpecRule::ExitAtZero);
            } else {
                active_operands.push(operand.clone());
            }
        }
        if finalize {
            self.rules.insert(SpecRule::Finalize);
        }
        let clauses = operands.iter().map(to_oracle_clause).collect();
        self.apply_exit_directive(&active_operands, &OracleDirective::ExitData { clauses, finalize })
    }

    /// Applies `directive`, which releases the references of `operands`.
    fn apply_exit_directive(&mut self, operands: &[ModelOperand], directive: &OracleDirective) -> ModelResult {
        let take_snapshot = |operand: &ModelOperand| {
            let entry = self.find_operand_entry(operand).filter(|_| operand.clause.is_reference_counted())?;
            Some(EntrySnapshot {
                is_subrange: entry.range != operand.target.range,
                has_attached_pointer: entry.cells.iter().any(|cell| cell.attachment_count > 0),
            })
        };
        let snapshots: SmallVec<_, 4> = operands.iter().map(take_snapshot).collect();
        self.oracle.apply_directive(directive)?;
        for (operand, snapshot) in operands.iter().zip(snapshots) {
            if operand.get_member_pointer().is_some() {
                self.rules.insert(SpecRule::Detach);
            }
            let Some(snapshot) = snapshot else { continue };
            if self.find_operand_entry(operand).is_some() {
                self.rules.insert(SpecRule::StillReferenced);
                continue;
            }
            self.rules.insert(SpecRule::LastReference);
            if snapshot.has_attached_pointer {
                self.rules.insert(SpecRule::ParentReleased);
            }
            if snapshot.is_subrange {
                self.check_ambiguity_allowed()?;
                self.rules.insert(SpecRule::LastThroughSubrange);
            }
        }
        self.check_member_pointers()
    }

    pub fn update_data(&mut self, operands: &[ModelOperand], if_present: bool) -> ModelResult {
        let mut clauses = Vec::with_capacity(operands.len());
        for operand in operands {
            self.record_operand_rules(operand);
            self.rules.insert(if operand.was_present { SpecRule::Update } else { SpecRule::UpdateAbsent });
            let destination =
                if operand.clause.keyword == ClauseKeyword::Copyin { MemorySide::Device } else { MemorySide::Host };
            clauses.push((destination, OracleOperand::Range(operand.target.range.clone())));
        }
        Ok(self.oracle.apply_directive(&OracleDirective::Update { clauses, if_present })?)
    }

    fn check_member_pointers(&self) -> ModelResult {
        for record in [VariableName::R, VariableName::S, VariableName::T] {
            let pointer = CellAddress { variable: record as usize, index: 0 };
            // A transfer must not overwrite the host pointer with a stale association.
            let host = self.oracle.read_cell(MemorySide::Host, pointer)?;
            reject_unless(host.value == host.shared_value)?;
            // A new device copy of the target may reuse the released one's address, which changes the count of ATT-4.
            if let Ok(ReadResult { value: CellValue::DevicePointer { entry_id, .. }, .. }) =
                self.oracle.read_cell(MemorySide::Device, pointer)
            {
                match self.find_entry_by_id(entry_id) {
                    None => self.check_ambiguity_allowed()?,
                    // The memory of `acc_map_data` outlives its entry, which the oracle's pointers cannot express.
                    Some(entry) => reject_unless(!entry.is_user_mapped)?,
                }
            }
        }
        Ok(())
    }
}
