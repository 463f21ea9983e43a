//! Executes the oracle's directives on the machine. A cell is eight bytes.

use accsim::sim::*;
use accsim::testgen::oracle::{
    CellAddress, CellRange, CellValue, ClauseKeyword, MemorySide, OracleClause, OracleDirective, OracleOperand,
};

use super::sequences::{DEVICES, LEN, create_oracle};

const SITE: Site = Site(0);

pub struct MachineDriver {
    pub machine: Machine,
    variables: Vec<Address>,
    regions: Vec<DataRegion>,
}

/// A present-table entry, in a form common to the machine and the oracle.
#[derive(Clone, Debug, PartialEq)]
pub struct ObservedEntry {
    pub section: CellRange,
    pub counters: (u32, u32),
    /// The value of each cell, and its attachment counter.
    pub cells: Vec<(ObservedValue, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObservedValue {
    Undefined,
    Number(i64),
    HostPointer(usize),
    /// A pointer to a variable, through the entry that starts at this cell index.
    DevicePointer(CellAddress),
    Dangling,
}

impl MachineDriver {
    pub fn new(trace: bool) -> Self {
        let mut machine = Machine::new(MachineConfig { device_count: DEVICES, trace, ..MachineConfig::default() });
        let oracle = create_oracle();
        let layout = Layout { len: 8 * LEN as u64, element_size: 8, is_scalar: false };
        let variables = oracle
            .collect_host_values()
            .iter()
            .map(|_| machine.allocate(layout, Storage::Heap, SITE).unwrap())
            .collect();
        let mut driver = Self { machine, variables, regions: Vec::new() };
        for (variable, values) in oracle.collect_host_values().iter().enumerate() {
            for (index, &value) in values.iter().enumerate().filter(|(_, value)| **value != CellValue::Undefined) {
                let section = CellAddress { variable, index }.into();
                driver
                    .apply_directive(&OracleDirective::Write { side: MemorySide::Host, range: section, value })
                    .unwrap();
            }
        }
        driver
    }

    fn to_span(&self, section: &CellRange) -> Span {
        Span::new(
            self.variables[section.variable].offset(8 * section.indices.start as i64),
            8 * section.indices.len() as u64,
        )
    }

    fn peek_word(&self, address: Address) -> u64 {
        u64::from_le_bytes(self.machine.peek_bytes(address, 8).unwrap().try_into().unwrap())
    }

    fn convert_operand(&self, data: &OracleOperand) -> (Section, Option<PointerStorage>) {
        match data {
            OracleOperand::Range(section) => (self.to_span(section).into(), None),
            OracleOperand::PointerTarget { pointer, indices: cells } => {
                let pointer = self.to_span(&(*pointer).into());
                let cells = cells.clone().unwrap_or(0..LEN);
                let target = match Address(self.peek_word(pointer.start)) {
                    Address::NULL => Section::default(),
                    base => Section::new(base.offset(8 * cells.start as i64), 8 * cells.len() as u64),
                };
                (target, Some(PointerStorage(pointer)))
            }
        }
    }

    fn convert_clauses(&self, clauses: &[OracleClause]) -> Vec<DataClause> {
        let clause = |&OracleClause { keyword, operand: ref data, zero, always_in, always_out }| {
            let action = match keyword {
                ClauseKeyword::Copy => Action::Copy,
                ClauseKeyword::Copyin => Action::Copyin,
                ClauseKeyword::Copyout => Action::Copyout,
                ClauseKeyword::Create => Action::Create,
                ClauseKeyword::Present => Action::Present,
                ClauseKeyword::NoCreate => Action::NoCreate,
                ClauseKeyword::Delete => Action::Delete,
                ClauseKeyword::Attach => Action::Attach,
                ClauseKeyword::Detach => Action::Detach,
                ClauseKeyword::Deviceptr => unreachable!("`deviceptr` is no action of the machine"),
            };
            let modifiers = ClauseModifiers { zero, readonly: false, always_in, always_out };
            let (data, pointer) = self.convert_operand(data);
            DataClause { modifiers, pointer, ..DataClause::new(action, data, SITE) }
        };
        clauses.iter().map(clause).collect()
    }

    pub fn apply_directive(&mut self, directive: &OracleDirective) -> Result<()> {
        match directive {
            OracleDirective::BeginRegion(clauses) => {
                let region = self.machine.begin_region(self.convert_clauses(clauses), Async::Sync)?;
                self.regions.push(region);
                Ok(())
            }
            OracleDirective::EndRegion => self.machine.end_region(self.regions.pop().unwrap(), Async::Sync),
            OracleDirective::EnterData(clauses) => self.machine.enter_data(&self.convert_clauses(clauses), Async::Sync),
            OracleDirective::ExitData { clauses, finalize } => {
                self.machine.exit_data(&self.convert_clauses(clauses), *finalize, Async::Sync)
            }
            OracleDirective::Update { clauses, if_present } => {
                let clause = |(side, data): &(MemorySide, OracleOperand)| {
                    let direction =
                        if *side == MemorySide::Host { TransferDirection::ToHost } else { TransferDirection::ToDevice };
                    UpdateClause { direction, data: self.convert_operand(data).0, site: SITE }
                };
                self.machine.update_data(&clauses.iter().map(clause).collect::<Vec<_>>(), *if_present, Async::Sync)
            }
            OracleDirective::SetDevice(device) => self.machine.set_device_num(*device as i64, SITE),
            OracleDirective::Write { side, range: section, value } => {
                let word = match *value {
                    CellValue::Number(number) => number as u64,
                    CellValue::HostPointer(variable) => self.variables[variable].0,
                    _ => unreachable!("no program can write {value:?}"),
                };
                section.iter_cells().try_for_each(|cell| {
                    self.access_cell(*side, cell, |machine, address| machine.store::<8>(address, word, SITE))
                })
            }
        }
    }

    fn access_cell<T>(
        &mut self,
        side: MemorySide,
        cell: CellAddress,
        access: impl FnOnce(&mut Machine, Address) -> T,
    ) -> T {
        let host = self.to_span(&cell.into()).start;
        if side == MemorySide::Host {
            return access(&mut self.machine, host);
        }
        let address = self.machine.deviceptr(host).unwrap();
        self.machine.begin_kernel(Async::Sync, SITE);
        let result = access(&mut self.machine, address);
        self.machine.end_kernel();
        result
    }

    /// Reads a cell as the program would, and returns its hazard.
    pub fn read_cell(&mut self, side: MemorySide, cell: CellAddress) -> Option<Hazard> {
        self.machine.take_events();
        self.access_cell(side, cell, |machine, address| machine.load::<8>(address, SITE).unwrap());
        self.machine.take_events().iter().find_map(Event::hazard).cloned()
    }

    fn to_cell(&self, host: Address) -> CellAddress {
        let variable = self.variables.iter().position(|base| base.is_same_allocation(host)).unwrap();
        CellAddress { variable, index: host.allocation_offset() as usize / 8 }
    }

    fn observe_value(&self, address: Address) -> ObservedValue {
        let word = self.peek_word(address);
        match self.machine.allocation_info(Address(word)) {
            None if word < 100 => ObservedValue::Number(word as i64),
            None => ObservedValue::Undefined,
            Some(AllocationInfo { free_site: Some(_), .. }) => ObservedValue::Dangling,
            Some(AllocationInfo { host_address: Some(host), span, .. }) => {
                assert_eq!(
                    Address(word).offset(host.allocation_offset()),
                    span.start,
                    "the array's base is translated"
                );
                ObservedValue::DevicePointer(self.to_cell(host))
            }
            Some(_) => ObservedValue::HostPointer(self.to_cell(Address(word)).variable),
        }
    }

    pub fn observe_host(&self) -> Vec<Vec<ObservedValue>> {
        let row = |base: &Address| (0..LEN as i64).map(|index| self.observe_value(base.offset(8 * index))).collect();
        self.variables.iter().map(row).collect()
    }

    pub fn observe_table(&mut self, device: usize) -> Vec<ObservedEntry> {
        let mappings: Vec<_> = self.machine.iter_mappings(device).copied().collect();
        let entry = |mapping: Mapping| {
            let CellAddress { variable, index } = self.to_cell(mapping.host.start);
            let len = mapping.host.len as usize / 8;
            let cells = (0..len as i64).map(|index| mapping.host.start.offset(8 * index)).map(|host| {
                (
                    self.observe_value(mapping.to_device_address(host)),
                    self.machine.with_device(device, |machine| machine.attachment_counter(host)),
                )
            });
            ObservedEntry {
                section: CellRange { variable, indices: index..index + len },
                counters: (mapping.counters.structured, mapping.counters.dynamic),
                cells: cells.collect(),
            }
        };
        mappings.into_iter().map(entry).collect()
    }

    pub fn observe_tables(&mut self) -> Vec<Vec<ObservedEntry>> {
        (0..DEVICES).map(|device| self.observe_table(device)).collect()
    }
}
