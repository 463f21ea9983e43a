//! Accumulations into shared locations, such as sums and histograms.
//!
//! They are applied in iteration order, so that floating-point rounding matches the scalar evaluator.

use accsim_sim::{Address, BatchAccess, LaneAddresses, LaneValues, MAX_LANES, Site};

use super::Cost;
use super::evaluate::{BatchEvaluator, Result, fail_unless};
use super::mask::{LaneMask, LaneSet};
use super::plan::{AccumulateStep, AccumulatorTarget, AccumulatorTerm};
use super::registers::RegisterValue;
use crate::code::{BinaryOpVisitor, Pure, Width};
use crate::interpreter::scalar::sized;

const MAX_PENDING: usize = 1 << 10;

/// An accumulation that is deferred to the end of the batch, since a later one may belong to an earlier iteration.
struct PendingUpdate {
    lanes: LaneSet,
    location: UpdateLocation,
    /// The index range of its terms in `UpdateQueue::terms`, and of their operands in `UpdateQueue::operands`.
    terms: std::ops::Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum UpdateLocation {
    Total(usize),
    /// `addresses` is an index into `UpdateQueue::addresses`.
    Memory {
        addresses: usize,
        width: Width,
        atomic: bool,
        sites: [Site; 2],
    },
}

#[derive(Default)]
pub struct UpdateQueue {
    pub totals: Vec<u64>,
    pending: Vec<PendingUpdate>,
    terms: Vec<AccumulatorTerm>,
    operands: Vec<LaneValues>,
    addresses: Vec<LaneValues>,
}

impl UpdateQueue {
    pub fn reset(&mut self, totals: impl Iterator<Item = u64>) {
        self.totals.clear();
        self.totals.extend(totals);
        self.pending.clear();
        self.terms.clear();
        self.operands.clear();
        self.addresses.clear();
    }

    /// Applies the terms of `update` for one `lane` to `total`.
    #[inline(always)]
    fn apply_for_lane(&self, update: &PendingUpdate, lane: usize, total: u64) -> u64 {
        let terms = self.terms[update.terms.clone()].iter().zip(&self.operands[update.terms.clone()]);
        terms.fold(total, |total, (term, operands)| term.apply_to_total(total, operands[lane]))
    }

    /// Applies the terms of `update` for all its lanes to `total`, in lane order.
    fn fold_update(&self, update: &PendingUpdate, total: u64) -> u64 {
        let mask = LaneMask::from_set(update.lanes);
        match self.terms[update.terms.clone()] {
            [term] => term.fold_lanes(total, &self.operands[update.terms.start], &mask),
            _ => mask.iter().fold(total, |total, lane| self.apply_for_lane(update, lane, total)),
        }
    }
}

impl AccumulatorTerm {
    #[inline(always)]
    pub fn apply_to_total(self, total: u64, operand: u64) -> u64 {
        if self.is_swapped { self.f.apply(operand, total) } else { self.f.apply(total, operand) }
    }

    fn fold_lanes(self, total: u64, operands: &LaneValues, mask: &LaneMask) -> u64 {
        struct LaneFold<'a>(u64, &'a LaneValues, &'a LaneMask, bool);

        impl BinaryOpVisitor for LaneFold<'_> {
            type Output = u64;

            #[inline(never)]
            fn visit_function(self, f: impl Fn(u64, u64) -> u64) -> u64 {
                let Self(total, operands, mask, swapped) = self;
                let operands = mask.iter().map(|lane| operands[lane]);
                if swapped { operands.fold(total, |total, operand| f(operand, total)) } else { operands.fold(total, f) }
            }
        }

        self.f.visit(LaneFold(total, operands, mask, self.is_swapped))
    }
}

impl BatchEvaluator<'_, '_, '_> {
    pub(super) fn execute_update(
        &mut self,
        AccumulateStep { target, terms }: &AccumulateStep,
        mask: &LaneMask,
    ) -> Result {
        let location = match (target, &terms[..]) {
            (&AccumulatorTarget::Total { index, is_only_update: true }, &[term]) => {
                let total = &mut self.scratch.updates.totals[index];
                *total = term.fold_lanes(*total, self.scratch.registers.materialize_lanes(term.operand), mask);
                self.add_lane_cost(mask, true);
                return Ok(());
            }
            (&AccumulatorTarget::Total { index, .. }, _) => UpdateLocation::Total(index),
            (&AccumulatorTarget::Memory(ref access, read, scratch_register), _) => {
                let address = self.scratch.registers.get(access.address);
                let is_shared = self
                    .machine
                    .can_lanes_share(self.log, Address(self.compute_lane_address(access, mask.lanes()[0].into())));
                let is_separate = !is_shared
                    || self.scratch.memory.is_in_independent_loop()
                    || matches!(address, RegisterValue::Affine(_, step) | RegisterValue::Rows(step) if step != 0);
                if is_separate && !access.is_atomic || self.is_per_lane(access, mask) {
                    self.execute_load(scratch_register, access, read, mask)?;
                    for &AccumulatorTerm { f, operand, is_swapped: swapped } in terms {
                        let [a, b] = if swapped { [operand, scratch_register] } else { [scratch_register, operand] };
                        self.scratch.registers.apply_pure(f, scratch_register, a, b, mask);
                    }
                    return self.execute_store(scratch_register, access, mask);
                }
                let addresses = &mut self.scratch.updates.addresses;
                addresses.push(
                    self.scratch
                        .registers
                        .materialize_lanes(access.address)
                        .map(|address| address.wrapping_add_signed(access.offset.into())),
                );
                let sites = [read, access.site];
                UpdateLocation::Memory {
                    addresses: addresses.len() - 1,
                    width: access.width,
                    atomic: access.is_atomic,
                    sites,
                }
            }
        };
        let updates = &mut self.scratch.updates;
        updates.pending.push(PendingUpdate {
            lanes: mask.set,
            location,
            terms: updates.terms.len()..updates.terms.len() + terms.len(),
        });
        updates.terms.extend(terms);
        updates.operands.extend(terms.iter().map(|term| *self.scratch.registers.materialize_lanes(term.operand)));
        let has_capacity = updates.terms.len() <= MAX_PENDING;
        self.add_lane_cost(mask, false);
        fail_unless(has_capacity)
    }

    pub(super) fn finish_updates(&mut self) -> Result {
        let mut pending = std::mem::take(&mut self.scratch.updates.pending);
        // The sort is stable, so updates that may alias keep their order.
        let updates = &self.scratch.updates;
        let key = |update: &PendingUpdate| match update.location {
            UpdateLocation::Total(index) => (false, index as u64),
            UpdateLocation::Memory { addresses, .. } => {
                (true, Address(updates.addresses[addresses][update.lanes.last().unwrap_or(0)]).allocation_id())
            }
        };
        pending.sort_by_key(key);
        let groups: smallvec::SmallVec<_, 4> = pending.chunk_by(|one, next| key(one) == key(next)).collect();
        let result = groups.into_iter().try_for_each(|group| self.finish_group(group));
        self.scratch.updates.pending = pending;
        result
    }

    fn finish_group(&mut self, group: &[PendingUpdate]) -> Result {
        let updates = &self.scratch.updates;
        let lanes = self.lanes;
        let iter_in_order = || {
            (0..lanes).flat_map(|lane| {
                group.iter().filter(move |update| update.lanes.contains(lane)).map(move |update| (update, lane))
            })
        };
        let (width, atomic) = match group[0].location {
            UpdateLocation::Total(index) => {
                self.scratch.updates.totals[index] = match group {
                    [only] => updates.fold_update(only, updates.totals[index]),
                    _ => iter_in_order().fold(updates.totals[index], |total, (update, lane)| {
                        updates.apply_for_lane(update, lane, total)
                    }),
                };
                return Ok(());
            }
            UpdateLocation::Memory { width, atomic, .. } => (width, atomic),
        };
        let describe = |update: &PendingUpdate| match update.location {
            UpdateLocation::Memory { addresses, width: own, atomic: is, sites } if (own, is) == (width, atomic) => {
                Ok((&updates.addresses[addresses], sites))
            }
            _ => Err(accsim_sim::SpeculationFailure),
        };
        let is_checking_gangs = self.machine.is_checking_gangs();
        let machine = &mut *self.machine;
        let log = &mut *self.log;
        self.cost.total += Cost::ACCESS;
        let [read, site] = describe(&group[0])?.1;
        let first_writes = log.first_write_count();
        let sources: smallvec::SmallVec<_, 4> =
            group.iter().map(|update| Ok((update, describe(update)?.0))).collect::<Result<_>>()?;
        let term = updates.terms[group[0].terms.start];
        let are_terms_equal = group.iter().all(
            |update| matches!(updates.terms[update.terms.clone()], [own] if (own.f, own.is_swapped) == (term.f, term.is_swapped)),
        );

        // Each step has an address and the operand of its first term. `owner` gives its update index and its lane.
        let mut run = |addresses: &LaneValues,
                       operands: &LaneValues,
                       steps: &[u8],
                       owner: &dyn Fn(usize) -> (usize, usize)| {
            let request =
                &BatchAccess { addresses: LaneAddresses::Listed(addresses, 0), lanes: steps, is_atomic: atomic, site };
            // Sums are frequent, so they bypass the dispatch on the function.
            macro_rules! sum {
                ($n:literal, $f:ident) => {
                    machine.update_lanes::<$n>(log, request, read, |position, old| {
                        AccumulatorTerm { f: Pure::$f, ..term }
                            .apply_to_total(old, operands[usize::from(steps[position])])
                    })
                };
            }
            let any = |position: usize, old| {
                let (update, lane) = owner(steps[position].into());
                updates.apply_for_lane(&group[update], lane, width.sign_extend(old))
            };
            match (term.f, width) {
                _ if steps.is_empty() => Ok(()),
                (Pure::Add32, Width::I32) if are_terms_equal => sum!(4, Add32),
                (Pure::AddF32, Width::F32) if are_terms_equal => sum!(4, AddF32),
                (Pure::AddF64, Width::Word) if are_terms_equal => sum!(8, AddF64),
                _ => sized!(width, N => machine.update_lanes::<N>(log, request, read, any)),
            }
        };
        if let [(only, addresses)] = sources[..] {
            return run(
                addresses,
                &updates.operands[only.terms.start],
                LaneMask::from_set(only.lanes).lanes(),
                &|lane| (0, lane),
            );
        }

        // Interleave the updates in iteration order, and pass at most `MAX_LANES` steps at a time, all with one site.
        // The gang-race check would need the iteration and the site of each step.
        fail_unless(group.len() <= MAX_LANES && !is_checking_gangs)?;
        let mut addresses = [0; MAX_LANES];
        let mut operands = [0; MAX_LANES];
        let mut owners = [(0, 0); MAX_LANES];
        for start in (0..lanes).step_by(MAX_LANES / group.len()) {
            let mut count = 0;
            for lane in start..lanes.min(start + MAX_LANES / group.len()) {
                for (index, &(update, own)) in sources.iter().enumerate() {
                    let step = count % MAX_LANES;
                    addresses[step] = own[lane];
                    operands[step] = updates.operands[update.terms.start][lane];
                    owners[step] = (index, lane);
                    count += usize::from(update.lanes.contains(lane));
                }
            }
            run(&addresses, &operands, LaneMask::from_count(count).lanes(), &|step| owners[step])?;
        }
        fail_unless(log.first_write_count() == first_writes)
    }
}
