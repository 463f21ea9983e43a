//! Differential tests of batches against the sequential execution of the same accesses.
//!
//! A committed batch must have the same effects, an aborted batch must have none, and a batch with no dependence and
//! no hazard must commit.

use std::collections::HashSet;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;

use crate::fixture::*;

const LANE_COUNT: u8 = 12;
const ARRAY_COUNT: usize = 3;
const ARRAY_LEN: i64 = 256;
const KERNEL_QUEUE: Async = Async::Queue(1);
const OTHER_QUEUE: Async = Async::Queue(2);

#[derive(Clone, Copy, Debug, PartialEq)]
enum StepKind {
    Load,
    Store,
    /// All lanes read one element.
    Read,
    /// Each lane adds to an element, which other lanes may update too.
    Update,
    /// All lanes write one element, and then read it.
    Privatized,
}

/// One access of a loop body. Offsets are in bytes from the start of the array.
#[derive(Clone, Debug)]
struct AccessStep {
    kind: StepKind,
    array: usize,
    width: i64,
    first: i64,
    stride: i64,
    /// The offset of each lane from `first`, which replaces `stride`.
    scattered: Option<[i64; LANE_COUNT as usize]>,
    lanes: Vec<u8>,
    /// The mask of the lanes whose store changes the value.
    changed_lane_mask: u16,
    is_atomic: bool,
}

impl AccessStep {
    fn byte_range(&self, lane: u8) -> Range<i64> {
        let start =
            self.first + self.scattered.map_or(self.stride * i64::from(lane), |offsets| offsets[usize::from(lane)]);
        start..start + self.width
    }

    fn iter_bytes(&self) -> impl Iterator<Item = ArrayByte> {
        self.lanes.iter().flat_map(|&lane| self.byte_range(lane)).map(|byte| (self.array, byte))
    }

    fn is_read(&self) -> bool {
        matches!(self.kind, StepKind::Load | StepKind::Read | StepKind::Update)
    }

    fn is_write(&self) -> bool {
        matches!(self.kind, StepKind::Store | StepKind::Update | StepKind::Privatized)
    }

    fn is_shared(&self) -> bool {
        matches!(self.kind, StepKind::Update | StepKind::Privatized)
    }

    /// Whether a lane of this step and a different lane of `other` access the same byte.
    fn overlaps_across_lanes(&self, other: &Self) -> bool {
        let overlap = |first: Range<i64>, other: Range<i64>| first.start < other.end && other.start < first.end;
        let overlaps_across_lanes = |&first: &u8| {
            other.lanes.iter().any(|&lane| lane != first && overlap(self.byte_range(first), other.byte_range(lane)))
        };
        self.array == other.array && self.lanes.iter().any(overlaps_across_lanes)
    }
}

fn generate_step(kinds: &'static [StepKind]) -> impl Strategy<Value = AccessStep> {
    let first =
        prop_oneof![4 => select(&[96, 100, 104, 112][..]), 4 => (0..50i64).prop_map(|index| 4 * index), 1 => 0..200i64];
    let position = (0..ARRAY_COUNT, select(&[4, 8][..]), first, select(&[1, 1, 1, 1, 1, -1, 2, 3][..]));
    let scattered = prop::option::weighted(0.2, prop::array::uniform(-24..14i64));
    let mask = prop_oneof![
        Just(u16::MAX),
        (0..LANE_COUNT, 0..LANE_COUNT).prop_map(|(len, from)| ((2 << len) - 1) << from),
        any::<u16>()
    ];
    let changed_lane_mask = prop_oneof![Just(u16::MAX), Just(0), Just(0x5555), any::<u16>()];
    (select(kinds), position, scattered, mask, changed_lane_mask, prop::bool::weighted(0.15)).prop_map(
        |(kind, (array, width, first, stride), scattered, mask, changed_lane_mask, is_atomic)| {
            let lanes =
                (0..LANE_COUNT).filter(|lane| mask >> lane & 1 == 1 || mask << (16 - LANE_COUNT) == 0).collect();
            let scattered = scattered.map(|indices| indices.map(|distance| distance * width / 2));
            let step = AccessStep {
                kind,
                array,
                width,
                first,
                stride: stride * width,
                scattered,
                lanes,
                changed_lane_mask,
                is_atomic,
            };
            let uniform = AccessStep { stride: 0, scattered: None, lanes: (0..LANE_COUNT).collect(), ..step.clone() };
            match kind {
                StepKind::Read => uniform,
                StepKind::Privatized => AccessStep {
                    is_atomic: false,
                    changed_lane_mask: if changed_lane_mask == 0 { 0 } else { u16::MAX },
                    ..uniform
                },
                _ => step,
            }
        },
    )
}

/// The caller must order several `Update` or `Privatized` steps, so a body has at most one.
fn generate_body() -> impl Strategy<Value = Vec<AccessStep>> {
    let disjoint = prop::collection::vec(
        generate_step(&[StepKind::Load, StepKind::Load, StepKind::Store, StepKind::Store, StepKind::Read]),
        1..5,
    );
    (disjoint, prop::option::weighted(0.25, generate_step(&[StepKind::Update, StepKind::Privatized])))
        .prop_map(|(disjoint, shared)| disjoint.into_iter().chain(shared).collect())
}

/// The state of a byte range before the loop.
#[derive(Clone, Copy, Debug, PartialEq)]
enum PriorState {
    Undefined,
    WrittenOnHost,
    WrittenOnDevice,
    Queued(AccessKind),
    Readonly,
}

#[derive(Clone, Debug)]
struct Scenario {
    prior_states: Vec<(PriorState, usize, Range<i64>)>,
    queue: Async,
    /// Whether each batch is an iteration of an independent loop.
    is_in_loop: bool,
    is_independent: bool,
}

fn generate_scenario() -> impl Strategy<Value = Scenario> {
    use PriorState::*;
    let queued = select(&[AccessKind::Read, AccessKind::Write, AccessKind::Atomic][..]).prop_map(Queued);
    let prior_state =
        prop_oneof![select(&[Undefined, Undefined, WrittenOnHost, WrittenOnDevice, Readonly][..]), queued];
    let bytes = (20..44i64, 1..8i64).prop_map(|(first, len)| 4 * first..4 * (first + len));
    let prior_states = prop::collection::vec((prior_state, 0..ARRAY_COUNT, bytes), 0..4);
    (prior_states, select(&[SYNC, KERNEL_QUEUE][..]), any::<bool>(), any::<bool>()).prop_map(
        |(prior_states, queue, is_in_loop, lanes)| Scenario {
            prior_states,
            queue,
            is_in_loop,
            is_independent: is_in_loop && lanes,
        },
    )
}

/// The context that accesses the arrays after the batches: the host, a later iteration, or another queue.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ProbeContext {
    Host,
    Iteration,
    Queue,
}

/// An array index and a byte offset.
type ArrayByte = (usize, i64);

/// A machine that is executing the scenario's kernel.
struct BatchFixture {
    machine: MachineFixture,
    host: [Address; ARRAY_COUNT],
    device: [Address; ARRAY_COUNT],
}

impl BatchFixture {
    fn new(scenario: &Scenario) -> Self {
        let mut machine = MachineFixture::new();
        let host = [(); ARRAY_COUNT].map(|()| machine.allocate_undefined(ARRAY_LEN as u64 / 8));
        let undefined = machine.allocate_undefined(ARRAY_LEN as u64 / 8);
        for array in host {
            machine.write_bytes(array.start, &(0..=255).collect::<Vec<u8>>(), SITE).unwrap();
            machine.enter_clause(Copyin, array);
        }
        let device = host.map(|array| machine.find_device_copy(array).start);
        let host = host.map(|array| array.start);
        let mut prior_states = scenario.prior_states.clone();
        prior_states.sort_by_key(|state| matches!(state.0, PriorState::Queued(_)));
        for (prior_state, array, bytes) in prior_states {
            let data = Span::new(host[array].offset(bytes.start), (bytes.end - bytes.start) as u64);
            let fill = |machine: &mut MachineFixture, data: Span, byte| {
                machine.fill_elements(data.start, &[byte], data.len, Site(90)).unwrap()
            };
            match prior_state {
                PriorState::Undefined => {
                    machine.copy_bytes(data.start, undefined.start, data.len, SITE).unwrap();
                    machine.update_sync(ToDevice, data);
                }
                PriorState::WrittenOnHost => fill(&mut machine, data, 1),
                PriorState::WrittenOnDevice => machine.run_kernel(SYNC, data, |machine, copy| fill(machine, copy, 2)),
                PriorState::Queued(access) => {
                    let access_site = AccessSite { site: Site(90), is_atomic: access == AccessKind::Atomic };
                    machine.run_kernel(OTHER_QUEUE, data, |machine, copy| {
                        if access == AccessKind::Read {
                            machine.read_all(copy)
                        } else {
                            machine.fill_elements(copy.start, &[3], copy.len, access_site).unwrap()
                        }
                    });
                }
                PriorState::Readonly => {
                    let whole = Span::new(host[array], ARRAY_LEN as u64);
                    drop(machine.enter_region(&[with_modifiers(
                        ClauseModifiers { readonly: true, ..ClauseModifiers::default() },
                        create_clause(Copyin, whole),
                    )]));
                }
            }
        }
        machine.take_events();
        machine.begin_kernel(scenario.queue, SITE);
        if scenario.is_in_loop {
            machine.begin_loop(Parallelism::Lanes, SITE);
        }
        Self { machine, host, device }
    }

    fn lane_address(&self, step: &AccessStep, lane: u8) -> Address {
        self.device[step.array].offset(step.byte_range(lane).start)
    }

    /// The value that each lane of `step` stores or adds.
    fn compute_operands(&self, step: &AccessStep) -> LaneValues {
        let mut operands = [0; MAX_LANES];
        for &lane in &step.lanes {
            let change = u64::from(step.changed_lane_mask >> lane & 1);
            let old =
                self.machine.peek_bytes(self.lane_address(step, lane), step.width as u64).map_or(0, decode_integer);
            operands[usize::from(lane)] = if step.kind == StepKind::Update { change } else { old ^ change };
        }
        operands
    }

    /// Executes `body` lane by lane. Returns the value that each step loaded in each lane.
    fn execute_sequentially(&mut self, body: &[AccessStep]) -> Result<Vec<LaneValues>> {
        let operands: Vec<_> = body.iter().map(|step| self.compute_operands(step)).collect();
        let mut results = vec![[0; MAX_LANES]; body.len()];
        for lane in 0..LANE_COUNT {
            for (index, step) in body.iter().enumerate().filter(|(_, step)| step.lanes.contains(&lane)) {
                let address = self.lane_address(step, lane);
                let site = Site(index as u32);
                let operand = operands[index][usize::from(lane)];
                let result = &mut results[index][usize::from(lane)];
                let to_access = |site| AccessSite { site, is_atomic: step.is_atomic };
                if step.is_read() {
                    *result = decode_integer(self.machine.read_bytes(
                        address,
                        step.width as u64,
                        to_access(to_read_site(site)),
                    )?);
                }
                if step.is_write() {
                    self.machine.write_bytes(
                        address,
                        &result.wrapping_add(operand).to_le_bytes()[..step.width as usize],
                        to_access(site),
                    )?;
                }
                if step.kind == StepKind::Privatized {
                    *result = decode_integer(self.machine.read_bytes(address, step.width as u64, site)?);
                }
            }
        }
        Ok(results)
    }

    /// Like [`Self::execute_sequentially`], in `batch`.
    fn execute_batch(&mut self, batch: &mut Batch, body: &[AccessStep]) -> Option<Vec<LaneValues>> {
        let operands: Vec<_> = body.iter().map(|step| self.compute_operands(step)).collect();
        let results = body
            .iter()
            .enumerate()
            .map(|(index, step)| self.execute_step(batch, step, &operands[index], Site(index as u32)));
        results.collect::<Option<_>>().filter(|_| self.machine.commit_batch(batch).is_ok())
    }

    fn execute_step(
        &mut self,
        batch: &mut Batch,
        step: &AccessStep,
        operands: &LaneValues,
        site: Site,
    ) -> Option<LaneValues> {
        (if step.width == 4 { Self::execute_sized_step::<4> } else { Self::execute_sized_step::<8> })(
            self, batch, step, operands, site,
        )
    }

    fn execute_sized_step<const N: usize>(
        &mut self,
        batch: &mut Batch,
        step: &AccessStep,
        operands: &LaneValues,
        site: Site,
    ) -> Option<LaneValues> {
        let first = self.device[step.array].offset(step.first);
        let mut listed = [0; MAX_LANES];
        let mut results = [0; MAX_LANES];
        let addresses = step.scattered.map_or(LaneAddresses::Strided(first, step.stride), |distances| {
            listed
                .iter_mut()
                .zip(distances)
                .for_each(|(address, distance)| *address = first.offset(distance - step.first).0);
            LaneAddresses::Listed(&listed, step.first)
        });
        let machine = &mut self.machine;
        let span = Span::new(first, N as u64);
        let read = to_read_site(site);
        let request = BatchAccess { addresses, lanes: &step.lanes, is_atomic: step.is_atomic, site };
        match step.kind {
            StepKind::Load => machine
                .load_lanes::<N>(batch, &BatchAccess { site: read, ..request }, &mut results, |word| word)
                .ok()?,
            StepKind::Store => machine.store_lanes::<N>(batch, &request, operands).ok()?,
            StepKind::Read => results[..LANE_COUNT.into()].fill(decode_integer(
                machine
                    .read_uniform(
                        batch,
                        &BatchAccess::new_uniform(span.start, &step.lanes, step.is_atomic, read),
                        span.len,
                        false,
                    )
                    .ok()?,
            )),
            StepKind::Update => {
                let add = |position: usize, old: u64| {
                    let lane = usize::from(step.lanes[position]);
                    results[lane] = old;
                    old.wrapping_add(operands[lane])
                };
                machine.update_lanes::<N>(batch, &request, read, add).ok()?;
            }
            StepKind::Privatized => {
                machine.store_privatized::<N>(batch, first, operands[0], site).ok()?;
                results[..LANE_COUNT.into()].fill(decode_integer(
                    machine
                        .read_uniform(
                            batch,
                            &BatchAccess::new_uniform(span.start, &step.lanes, false, site),
                            span.len,
                            true,
                        )
                        .ok()?,
                ));
            }
        }
        Some(results)
    }

    fn peek_arrays(&self) -> [&[u8]; ARRAY_COUNT] {
        self.device.map(|array| self.machine.peek_bytes(array, ARRAY_LEN as u64).unwrap())
    }

    /// The events of accesses to every element of the arrays from `probe_context`.
    fn probe_arrays(&mut self, probe_context: ProbeContext) -> Vec<Event> {
        self.machine.begin_iteration();
        if probe_context != ProbeContext::Iteration {
            self.machine.end_loop();
            self.machine.end_kernel();
        }
        if probe_context == ProbeContext::Queue {
            self.machine.begin_kernel(Async::Queue(3), SITE);
        }
        for array in if probe_context == ProbeContext::Host { self.host } else { self.device } {
            for address in (0..ARRAY_LEN).step_by(4).map(|offset| array.offset(offset)) {
                let old = self.machine.load::<4>(address, SITE).unwrap();
                if probe_context != ProbeContext::Host {
                    self.machine.store::<4>(address, !old, SITE).unwrap();
                }
            }
        }
        self.machine.take_events()
    }
}

fn decode_integer(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |decode_integer, &byte| decode_integer << 8 | u64::from(byte))
}

fn to_read_site(site: Site) -> Site {
    Site(site.0 + 10)
}

/// Whether the lanes of `body` have a dependence or a race.
fn has_dependence(scenario: &Scenario, body: &[AccessStep]) -> bool {
    body.iter().any(|first| {
        let repeats_store = first.kind == StepKind::Privatized && first.changed_lane_mask == 0;
        let has_race = first.is_shared() && !first.is_atomic && !repeats_store && scenario.is_independent;
        let overlaps_across_lanes =
            |other: &AccessStep| first.overlaps_across_lanes(other) && !(first.is_shared() && other.is_shared());
        has_race || first.is_write() && body.iter().any(overlaps_across_lanes)
    })
}

/// The bytes that earlier iterations accessed, each with whether the access was a write, and whether it was atomic.
type AccessHistory = HashSet<(ArrayByte, bool, bool)>;

/// A conservative test that no step of `body` can cause a hazard or an error.
fn is_hazard_free(scenario: &Scenario, earlier: &AccessHistory, body: &[AccessStep]) -> bool {
    body.iter().all(|step| {
        let causes_hazard = |&(prior_state, array, ref bytes): &(PriorState, usize, Range<i64>)| {
            let overlaps = step.iter_bytes().any(|byte| byte.0 == array && bytes.contains(&byte.1));
            match prior_state {
                PriorState::Undefined | PriorState::WrittenOnHost => overlaps && step.is_read(),
                PriorState::WrittenOnDevice => false,
                PriorState::Queued(AccessKind::Read) => overlaps && (step.is_write() || step.is_atomic),
                PriorState::Queued(access) => overlaps && !(step.is_atomic && access == AccessKind::Atomic),
                PriorState::Readonly => step.array == array && step.is_write(),
            }
        };
        let conflicts = |byte, is_atomic| {
            earlier.contains(&(byte, true, is_atomic)) || step.is_write() && earlier.contains(&(byte, false, is_atomic))
        };
        let has_race = |byte| conflicts(byte, false) || !step.is_atomic && conflicts(byte, true);
        step.iter_bytes().all(|byte| (0..ARRAY_LEN).contains(&byte.1) && !has_race(byte))
            && !scenario.prior_states.iter().any(causes_hazard)
            && body.iter().all(|other| other.array != step.array || other.is_shared() == step.is_shared())
    })
}

/// Whether a store partly overlaps another. A stale read may then report either store's site.
fn has_partial_overwrite(scenario: &Scenario, bodies: &[Vec<AccessStep>]) -> bool {
    let steps = bodies.iter().flatten().filter(|step| step.is_write());
    let stores = steps.flat_map(|step| step.lanes.iter().map(|&lane| (step.array, step.byte_range(lane))));
    let prior_state = scenario
        .prior_states
        .iter()
        .filter(|state| matches!(state.0, PriorState::WrittenOnDevice | PriorState::Queued(_)));
    let all: Vec<_> = stores.clone().chain(prior_state.map(|state| (state.1, state.2.clone()))).collect();
    stores.into_iter().any(|(array, range)| {
        all.iter().any(|store| {
            store.0 == array && [store.1.start, store.1.end].iter().any(|&end| range.start < end && end < range.end)
        })
    })
}

proptest! {
    #![proptest_config(create_proptest_config(500))]

    #[test]
    fn batch_commits_like_sequential_execution_or_rolls_back(
        scenario in generate_scenario(),
        bodies in prop::collection::vec(generate_body(), 1..6),
        probe_context in select(&[ProbeContext::Host, ProbeContext::Iteration, ProbeContext::Queue][..]),
    ) {
        let [mut single, mut batched] = [(); 2].map(|()| BatchFixture::new(&scenario));
        let mut batch = Batch::default();
        let mut earlier = AccessHistory::new();
        for body in &bodies {
            single.machine.begin_iteration();
            batched.machine.begin_iteration();
            batch.begin(scenario.is_independent);
            let mut results = batched.execute_batch(&mut batch, body);
            if batch.can_retry() {
                batched.machine.abort_batch(&mut batch);
                batch.begin(scenario.is_independent);
                results = batched.execute_batch(&mut batch, body);
            }
            if let Some(results) = results {
                prop_assert!(!has_dependence(&scenario, body), "{:?} committed", body);
                prop_assert!(single.execute_sequentially(body) == Ok(results), "{:?} loaded different values", body);
                let stamped = body.iter().filter(|_| scenario.is_in_loop);
                earlier.extend(stamped.flat_map(|step| step.iter_bytes().map(|byte| (byte, step.is_write(), step.is_atomic))));
            } else {
                prop_assert!(has_dependence(&scenario, body) || !is_hazard_free(&scenario, &earlier, body), "{:?} failed to commit", body);
                batched.machine.abort_batch(&mut batch);
            }
            prop_assert_eq!((single.machine.take_events(), batched.machine.take_events()), (vec![], vec![]));
            prop_assert_eq!(single.peek_arrays(), batched.peek_arrays());
        }
        let probe_context = if probe_context == ProbeContext::Host && has_partial_overwrite(&scenario, &bodies) { ProbeContext::Queue } else { probe_context };
        let [expected, actual] = [single, batched].map(|mut fixture| fixture.probe_arrays(probe_context));
        prop_assert_eq!(expected.iter().zip(&actual).find(|(expected, actual)| expected != actual), None);
        prop_assert_eq!(expected.len(), actual.len());
    }

    /// The result is exact if all accesses are aligned, and have the same width and stride.
    #[test]
    fn inner_loop_race_check_has_no_false_negative(
        steps in prop::collection::vec((0..2usize, 0..4i64, any::<bool>(), any::<bool>(), 0..16u8), 0..7),
        before in 0..2usize,
    ) {
        let mut fixture = BatchFixture::new(&Scenario { prior_states: vec![], queue: SYNC, is_in_loop: true, is_independent: true });
        let mut batch = Batch::default();
        let mut starts = vec![];
        let mut inner = vec![];
        batch.begin(true);
        for (position, &(array, element, is_write, next, variant)) in steps.iter().enumerate() {
            if position == before || position > before && next {
                starts.push(batch.access_count());
            }
            let step = AccessStep {
                kind: if is_write { StepKind::Store } else { StepKind::Load },
                array,
                width: if variant == 0 { 4 } else { 8 },
                first: 8 * element + if variant == 1 { 4 } else { 0 },
                stride: if variant == 2 { 40 } else { 32 },
                scattered: (variant == 3).then_some([8; LANE_COUNT as usize]),
                lanes: vec![0, 1, 2],
                changed_lane_mask: 0,
                is_atomic: false,
            };
            fixture.execute_step(&mut batch, &step, &[0; MAX_LANES], SITE).unwrap();
            if position >= before {
                inner.push((starts.len(), step, variant > 3));
            }
        }
        let has_race = inner.iter().any(|(iteration, first, _)| {
            let overlaps_across_lanes = |other: &AccessStep, lane| first.byte_range(lane).any(|byte| other.byte_range(lane).contains(&byte));
            let mut others = inner.iter().filter(|access| access.0 != *iteration && access.1.array == first.array);
            first.is_write() && others.any(|other| first.lanes.iter().any(|&lane| overlaps_across_lanes(&other.1, lane)))
        });
        let may_race = batch.may_race_in_inner_loop(&starts);
        prop_assert!(may_race == has_race || may_race && inner.iter().any(|access| !access.2));
    }
}
