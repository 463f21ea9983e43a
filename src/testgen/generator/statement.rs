//! Proposes random statements.

use smallvec::SmallVec;

use super::SequenceGenerator;
use crate::testgen::choices::ChoiceSource;
use crate::testgen::feature::Feature;
use crate::testgen::sequence::*;

const MAX_SCOPE_DEPTH: usize = 4;

impl<C: ChoiceSource> SequenceGenerator<'_, C> {
    pub fn propose_statement(&mut self) -> Option<SequenceStatement> {
        use ClauseKeyword::*;
        use SequenceDirectiveKind::*;
        let features = self.features;
        let can_open_scope = self.model.scope_depth() < MAX_SCOPE_DEPTH;
        if self.model.find_device_call().is_some() {
            return Some(if self.sample_bool(2) { SequenceStatement::End } else { self.propose_compute_construct() });
        }
        Some(match self.choices.choose_index(34) {
            0..=6 => self.propose_compute_construct(),
            7..=9 if features.contains(Feature::Regions) && can_open_scope => {
                self.propose_data_directive(Data, &[Copy, Copyin, Copyout, Create, Present, NoCreate], Attach)
            }
            10..=14 if features.contains(Feature::Dynamic) => {
                self.propose_data_directive(EnterData, &[Copyin, Copyin, Create], Attach)
            }
            15..=19 if features.contains(Feature::Dynamic) => {
                let finalize = self.sample_feature(Feature::Finalize, 4);
                self.propose_data_directive(ExitData { finalize }, &[Copyout, Copyout, Delete], Detach)
            }
            20..=22 if features.contains(Feature::Update) => {
                let if_present = self.sample_bool(3);
                self.propose_data_directive(Update { if_present }, &[Copyin, Copyout], Copyin)
            }
            23..=25 if self.model.scope_depth() > 0 => SequenceStatement::End,
            26 => {
                let data = self.choose_data();
                SequenceStatement::Assign(self.choose_assignment(data))
            }
            27 | 28 => SequenceStatement::Print(self.choose_data()),
            29 => SequenceStatement::IsPresent(self.choose_data()),
            30 if features.contains(Feature::Procedures) && can_open_scope && self.sample_bool(2) => {
                self.propose_call()
            }
            32 | 33 if self.calls_memory_routines => self.propose_memory_call(),
            31 => match self.choose_element(&[VariableName::P, VariableName::Sp, VariableName::X]) {
                pointer if self.arrays.contains(&pointer) => self.propose_association(pointer),
                _ if features.contains(Feature::Devices) => {
                    SequenceStatement::SetDevice((self.model.current_device() + 1) % DEVICE_COUNT)
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn choose_addend(&mut self) -> i64 {
        10 * (1 + self.choices.choose_index(99) as i64)
    }

    pub fn choose_array(&mut self) -> DataReference {
        let name = if self.model.is_in_procedure() {
            VariableName::X
        } else {
            self.arrays[self.choices.choose_index(self.arrays.len())]
        };
        self.choose_section(name)
    }

    /// Chooses all of `name` or a section, usually within an existing present-table entry.
    fn choose_section(&mut self, name: VariableName) -> DataReference {
        let mut entries = SmallVec::<_, 4>::new();
        self.model.iter_entries(name).for_each(|(data, _)| entries.push(data));
        let data = if entries.is_empty() || self.sample_bool(6) { name.into() } else { self.choose_element(&entries) };
        self.choose_subrange(data)
    }

    pub fn choose_subrange(&mut self, data: DataReference) -> DataReference {
        if !self.sample_feature(Feature::Sections, 3) {
            return data;
        }
        let range = data.get_range();
        let first = range.start + self.choices.choose_index(range.count_indices());
        let second = range.start + self.choices.choose_index(range.count_indices());
        DataReference { section: Some(ElementRange { start: first.min(second), end: first.max(second) + 1 }), ..data }
    }

    /// Chooses a scalar, an array or a section.
    fn choose_data(&mut self) -> DataReference {
        if !self.scalars.is_empty() && !self.model.is_in_procedure() && self.sample_bool(5) {
            return self.scalars[self.choices.choose_index(self.scalars.len())].into();
        }
        self.choose_array()
    }

    pub fn choose_assignment(&mut self, data: DataReference) -> ArrayAssignment {
        ArrayAssignment { data, addend: self.choose_addend(), reads_old_value: !self.sample_bool(3) }
    }

    pub fn choose_condition(&mut self) -> Condition {
        Condition { value: self.sample_bool(2), is_variable: self.sample_feature(Feature::RunTime, 2) }
    }

    pub fn choose_queue(&mut self) -> u8 {
        1 + self.choices.choose_index(QUEUE_COUNT.into()) as u8
    }

    fn propose_call(&mut self) -> SequenceStatement {
        use ClauseKeyword::*;
        let actual = self.choose_pointer_target();
        let mut call = SequenceCall::new(actual, self.choices.choose_index(ARRAY_LEN - DUMMY_LEN + 1));
        let mut keywords = &[Copy, Copyin, Copyout, Create, Present][..];
        if self.sample_feature(Feature::HostData, 2) {
            let condition = self.sample_feature(Feature::If, 4).then(|| self.choose_condition());
            call.host_data = Some(HostData { condition, if_present: self.sample_bool(4) });
            keywords = &[Deviceptr];
        }
        call.declare_clause = self.sample_feature(Feature::Declare, 2).then(|| self.choose_element(keywords));
        SequenceStatement::Call(call)
    }

    fn propose_memory_call(&mut self) -> SequenceStatement {
        use MemoryRoutine::*;
        let mapped_data = self.model.find_mapped_data();
        let routine = match mapped_data {
            _ if self.sample_feature(Feature::Devices, 4) => self.choose_element(&[ToFirstDevice, ToSecondDevice]),
            _ if self.sample_bool(4) => self.choose_element(&[HostToDevice, DeviceToHost]),
            Some(_) => Unmap,
            None if !self.model.has_buffer() => Malloc,
            None => self.choose_element(&[Map, Map, HostToBuffer, BufferToHost, BufferToDevice, DeviceToBuffer, Free]),
        };
        let data = match mapped_data {
            Some(data) if routine == Unmap => data,
            _ if routine.takes_data() => {
                let name = self.choose_pointer_target();
                DataReference::from_range(name, self.choose_section(name).get_range())
            }
            _ => VariableName::A.into(),
        };
        SequenceStatement::Memory(MemoryCall { routine, data })
    }

    fn propose_data_directive(
        &mut self,
        kind: SequenceDirectiveKind,
        keywords: &[ClauseKeyword],
        pointer_keyword: ClauseKeyword,
    ) -> SequenceStatement {
        let clause = self.choose_clause(kind, keywords, pointer_keyword);
        let mut directive = SequenceDirective::new(kind, [clause]);
        let has_routine =
            !matches!(kind, SequenceDirectiveKind::Data | SequenceDirectiveKind::Update { if_present: true })
                && (clause.is_reference_counted() || self.features.contains(Feature::Memory))
                && !clause.data.name.is_record()
                && clause.modifier.is_none();
        directive.is_routine_call = has_routine && self.sample_feature(Feature::Routines, 4);
        while !directive.is_routine_call && directive.clauses.len() < 3 && self.sample_bool(5) {
            directive.clauses.push(self.choose_clause(kind, keywords, pointer_keyword));
        }
        self.add_if_and_async(directive)
    }

    pub fn add_if_and_async(&mut self, mut directive: SequenceDirective) -> SequenceStatement {
        let is_compute = matches!(directive.kind, SequenceDirectiveKind::Compute(..));
        if !directive.is_routine_call && self.sample_feature(Feature::If, if is_compute { 4 } else { 6 }) {
            directive.condition = Some(self.choose_condition());
        }
        // GCC 12 has neither `async` on `data` nor, in Fortran, the `_finalize_async` routines.
        let is_synchronous = directive.kind == SequenceDirectiveKind::Data
            || is_compute && directive.bypasses_device()
            || directive.is_routine_call && directive.kind == SequenceDirectiveKind::ExitData { finalize: true };
        if !is_synchronous && self.sample_feature(Feature::Async, 4) {
            directive.queue = Some(self.choose_queue());
        }
        SequenceStatement::Directive(directive)
    }

    pub fn choose_clause(
        &mut self,
        kind: SequenceDirectiveKind,
        keywords: &[ClauseKeyword],
        pointer_keyword: ClauseKeyword,
    ) -> SequenceClause {
        let mut data = self.choose_data();
        if matches!(kind, SequenceDirectiveKind::Update { .. }) {
            return SequenceClause::new(self.choose_element(keywords), data);
        }
        if !self.records.is_empty() && self.sample_bool(6) {
            data = self.records[self.choices.choose_index(self.records.len())].into();
        }
        if data.name.is_member() && self.sample_bool(4) {
            return SequenceClause::new(pointer_keyword, data.name);
        }
        let mut clause = self.choose_clause_for(kind, keywords, data);
        let is_entry = !matches!(kind, SequenceDirectiveKind::ExitData { .. });
        if is_entry && data.name.is_record() && matches!(clause.keyword, ClauseKeyword::Create | ClauseKeyword::Copyout)
        {
            // A record's pointer must be initialized on the device.
            clause = SequenceClause::new(ClauseKeyword::Copyin, data);
        }
        clause
    }

    pub fn choose_clause_for(
        &mut self,
        kind: SequenceDirectiveKind,
        keywords: &[ClauseKeyword],
        data: DataReference,
    ) -> SequenceClause {
        use ClauseModifier::*;
        let keyword = match self.choose_element(keywords) {
            ClauseKeyword::NoCreate if !self.features.contains(Feature::NoCreate) => ClauseKeyword::Copy,
            keyword => keyword,
        };
        let (modifier, feature) = match self.choices.choose_index(24) {
            12..=16 => (Zero, Feature::Zero),
            17 | 18 => (Always, Feature::Always),
            19 => (Alwaysin, Feature::Always),
            20 => (Alwaysout, Feature::Always),
            21 | 22 => (Readonly, Feature::Modifiers),
            23 => (Capture, Feature::Modifiers),
            _ => return SequenceClause::new(keyword, data),
        };
        let is_valid = modifier.applies_to(keyword, kind.is_structured()) && !data.name.is_record();
        let modifier = (is_valid && self.features.contains(feature)).then_some(modifier);
        SequenceClause { keyword, data, modifier }
    }
}
