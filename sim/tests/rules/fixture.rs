//! A machine with shorthand methods for directives. Variables are arrays of eight-byte integers.

use std::ops::{Deref, DerefMut, Range};

pub use accsim_sim::Action::*;
pub use accsim_sim::TransferDirection::*;
pub use accsim_sim::*;

pub const SITE: Site = Site(0);
pub const SYNC: Async = Async::Sync;
pub const QUEUE_1: Async = Async::Queue(1);
pub const QUEUE_2: Async = Async::Queue(2);
pub const ATOMIC: AccessSite = AccessSite { site: SITE, is_atomic: true };

/// Asserts that `$call` fails with an error kind that matches `$kind`.
macro_rules! assert_error {
    ($call:expr, $kind:pat $(if $guard:expr)?) => {
        std::assert_matches!($call.map(drop).as_ref().map_err(Error::kind), Err($kind) $(if $guard)?)
    };
}

/// Asserts that the hazards since the last call match exactly these patterns.
macro_rules! assert_hazards {
    ($fixture:expr $(, $hazard:pat)*) => {
        std::assert_matches!(&$fixture.take_hazards()[..], [$($hazard),*])
    };
}

pub(crate) use {assert_error, assert_hazards};

pub struct MachineFixture(Machine);

impl Deref for MachineFixture {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.0
    }
}

impl DerefMut for MachineFixture {
    fn deref_mut(&mut self) -> &mut Machine {
        &mut self.0
    }
}

pub fn slice_elements(array: Span, elements: Range<u64>) -> Span {
    Span::new(array.start.offset(8 * elements.start as i64), 8 * (elements.end - elements.start))
}

pub fn slice_bytes(data: Span, offset: u64, len: u64) -> Span {
    Span::new(data.start.offset(offset as i64), len)
}

pub fn select_element(array: Span, index: u64) -> Span {
    slice_elements(array, index..index + 1)
}

pub fn create_clause(action: Action, data: Span) -> DataClause {
    DataClause::new(action, data.into(), SITE)
}

pub fn with_site(site: u32, clause: DataClause) -> DataClause {
    DataClause { site: Site(site), ..clause }
}

pub fn with_modifiers(modifiers: ClauseModifiers, clause: DataClause) -> DataClause {
    DataClause { modifiers, ..clause }
}

/// A clause on `pointer`, whose target is `data`.
pub fn create_pointer_clause(pointer: Span, action: Action, data: Span) -> DataClause {
    DataClause { pointer: Some(PointerStorage(pointer)), ..create_clause(action, data) }
}

impl MachineFixture {
    pub fn new() -> Self {
        Self::with_config(MachineConfig::default())
    }

    pub fn with_config(config: MachineConfig) -> Self {
        Self(Machine::new(config))
    }

    pub fn with_two_devices() -> Self {
        Self::with_config(MachineConfig { device_count: 2, ..MachineConfig::default() })
    }

    pub fn allocate_bytes(&mut self, len: u64, storage: Storage) -> Span {
        Span::new(self.allocate(Layout::bytes(len), storage, SITE).unwrap(), len)
    }

    pub fn allocate_undefined(&mut self, elements: u64) -> Span {
        let layout = Layout { len: 8 * elements, element_size: 8, is_scalar: false };
        Span::new(self.allocate(layout, Storage::Heap, SITE).unwrap(), layout.len)
    }

    pub fn allocate_array(&mut self, values: &[u64]) -> Span {
        let array = self.allocate_undefined(values.len() as u64);
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.write_bytes(array.start, &bytes, SITE).unwrap();
        array
    }

    pub fn enter_region(&mut self, clauses: &[DataClause]) -> DataRegion {
        self.begin_region(clauses.to_vec(), SYNC).unwrap()
    }

    pub fn exit_region(&mut self, region: DataRegion) {
        self.end_region(region, SYNC).unwrap();
    }

    pub fn enter_clause(&mut self, action: Action, data: Span) {
        self.enter_clauses(&[create_clause(action, data)]);
    }

    pub fn enter_clauses(&mut self, clauses: &[DataClause]) {
        self.enter_data(clauses, SYNC).unwrap();
    }

    pub fn exit_clause(&mut self, action: Action, data: Span) {
        self.exit_clauses(&[create_clause(action, data)]);
    }

    pub fn exit_clauses(&mut self, clauses: &[DataClause]) {
        self.exit_data(clauses, false, SYNC).unwrap();
    }

    pub fn try_update(&mut self, direction: TransferDirection, data: impl Into<Section>, queue: Async) -> Result<()> {
        self.update_data(&[UpdateClause { direction, data: data.into(), site: SITE }], false, queue)
    }

    pub fn update_sync(&mut self, direction: TransferDirection, data: Span) {
        self.try_update(direction, data, SYNC).unwrap();
    }

    /// The structured and dynamic counters of `data`, or `None` if it is not present.
    pub fn query_counters(&self, data: Span) -> Option<(u32, u32)> {
        match self.query_presence(data) {
            Presence::Present(entry) => Some((entry.counters.structured, entry.counters.dynamic)),
            _ => None,
        }
    }

    pub fn find_device_copy(&self, data: Span) -> Span {
        Span::new(self.deviceptr(data.start).expect("`data` must be present"), data.len)
    }

    /// Reads the elements of `data` without any check.
    pub fn peek_values(&self, data: Span) -> Vec<u64> {
        self.peek_bytes(data.start, data.len).unwrap().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }

    pub fn peek_device_values(&self, data: Span) -> Vec<u64> {
        self.peek_values(self.find_device_copy(data))
    }

    pub fn write_all(&mut self, data: Span, value: u64) {
        self.fill_elements(data.start, &value.to_le_bytes(), data.len / 8, SITE).unwrap();
    }

    pub fn read_all(&mut self, data: Span) {
        self.read_bytes(data.start, data.len, SITE).unwrap();
    }

    /// Calls `body` in a kernel on `queue`, with the device copy of `data`.
    pub fn run_kernel<T>(&mut self, queue: Async, data: Span, body: impl FnOnce(&mut Self, Span) -> T) -> T {
        let copy = self.find_device_copy(data);
        self.begin_kernel(queue, SITE);
        let result = body(self, copy);
        self.end_kernel();
        result
    }

    pub fn write_on_device(&mut self, data: Span, value: u64) {
        self.run_kernel(SYNC, data, |fixture, copy| fixture.write_all(copy, value));
    }

    pub fn read_on_device(&mut self, data: Span) {
        self.run_kernel(SYNC, data, Self::read_all);
    }

    pub fn take_hazards(&mut self) -> Vec<Hazard> {
        self.take_events().iter().filter_map(Event::hazard).cloned().collect()
    }
}

/// A configuration with a fixed seed, which writes no regression files.
pub fn create_proptest_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
