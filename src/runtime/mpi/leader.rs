//! The protocol of all collective operations.
//!
//! Each rank sends a contribution to the *leader*, which is rank 0 of the communicator. The leader checks that the calls
//! agree, reduces or routes their data, and replies to every rank. So each collective operation synchronizes, as the
//! standard allows, and a program that needs one not to has a deadlock.

use std::collections::VecDeque;
use std::sync::Arc;

use accsim_sim::{Machine, Site};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::arguments::MpiCall;
use super::buffer::Buffer;
use super::communicator::Communicator;
use super::error::{ErrorClass, MpiResult};
use super::group::Group;
use super::payload::Payload;
use super::progress::Awaited;
use super::reduction::Reducer;
use super::request::{Operation, RequestState};
use super::transport::PacketContent;
use crate::code::LocationKey;
use crate::runtime::ExecutionError;

/// The sender's rank in the communicator, and an index that distinguishes its parts for one receiver.
pub type PartKey = (usize, usize);

/// The key of the result of a reduction.
pub const RESULT_KEY: PartKey = (0, 0);

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    key: PartKey,
    payload: Arc<Payload>,
}

#[derive(Serialize, Deserialize)]
pub struct Contribution {
    context: u64,
    request: i64,
    /// The routine, with those arguments that must be equal on all ranks.
    signature: String,
    location: Option<LocationKey>,
    /// Each part with its destination in the communicator, or with `None` if all ranks receive it.
    parts: Vec<(Option<usize>, Part)>,
}

/// Which ranks receive which result of a reduction.
pub enum Distribution {
    Root(usize),
    All,
    InclusiveScan,
    ExclusiveScan,
    /// The number of bytes for each rank.
    Scatter(Vec<usize>),
}

/// One rank's part in a collective operation.
#[derive(Default)]
pub struct CollectiveCall {
    /// The text of the arguments that must be equal on all ranks.
    pub arguments: String,
    /// Each buffer with its destination, or `None` for all ranks, and the second half of its key.
    pub inputs: Vec<(Option<usize>, usize, Buffer)>,
    pub outputs: Vec<(PartKey, Buffer)>,
    pub reduction: Option<(Reducer, Distribution)>,
}

struct LedCollective {
    context: u64,
    group: Group,
    reduction: Option<(Reducer, Distribution)>,
}

#[derive(Default)]
pub struct Leader {
    /// The operations that this rank leads and has called, in order.
    collectives: Vec<LedCollective>,
    /// By context and by the sender's rank in the job, in FIFO order. No queue is empty.
    contributions: HashMap<(u64, usize), VecDeque<Contribution>>,
}

impl Leader {
    pub fn add_contribution(&mut self, source: usize, contribution: Contribution) {
        self.contributions.entry((contribution.context, source)).or_default().push_back(contribution);
    }

    /// Removes the first operation to which all ranks have contributed.
    fn take_complete_collective(&mut self) -> Option<(LedCollective, Vec<Contribution>)> {
        let index = self.collectives.iter().position(|LedCollective { context, group, .. }| {
            group.iter().all(|&rank| self.contributions.contains_key(&(*context, rank)))
        })?;
        let collective = self.collectives.remove(index);
        let mut contributions = Vec::new();
        for &rank in collective.group.iter() {
            let queue = self.contributions.get_mut(&(collective.context, rank))?;
            contributions.extend(queue.pop_front());
            if queue.is_empty() {
                self.contributions.remove(&(collective.context, rank));
            }
        }
        Some((collective, contributions))
    }
}

impl MpiCall<'_, '_> {
    /// Sends `parts` to the leader, and returns the request that receives the reply into `outputs`.
    fn contribute_parts(
        &mut self,
        communicator: &Communicator,
        call: CollectiveCall,
        parts: Vec<(Option<usize>, Part)>,
    ) -> i64 {
        let CollectiveCall { arguments, outputs, reduction, .. } = call;
        let Communicator { context, ref group, rank, .. } = *communicator;
        let request = self.create_request(Operation::Collective(outputs), RequestState::Pending);
        if rank == 0 {
            self.state.leader.collectives.push(LedCollective { context, group: group.clone(), reduction });
        }
        let signature = format!("MPI_{}{arguments}", self.routine.name);
        let location = self.call.host.list_call_locations(self.call.site).into_iter().next();
        let contribution = Contribution { context, request, signature, location, parts };
        self.state.send_packet(group[0], PacketContent::Contribution(contribution));
        request
    }

    /// Performs `call`, or starts it if the routine is nonblocking.
    pub fn execute_collective(&mut self, communicator: &Communicator, mut call: CollectiveCall) -> MpiResult {
        let mut parts = Vec::new();
        let mut inputs = Vec::new();
        for (destination, index, buffer) in std::mem::take(&mut call.inputs) {
            let payload = Arc::new(self.read_payload(&buffer)?);
            parts.push((destination, Part { key: (communicator.rank, index), payload }));
            inputs.push(buffer);
        }
        let outputs: Vec<_> = call.outputs.iter().map(|(_, buffer)| buffer.clone()).collect();
        outputs.iter().for_each(|buffer| self.check_output_races(buffer));
        let handle = self.contribute_parts(communicator, call, parts);
        self.return_request(handle, &inputs, &outputs)
    }

    /// Sends `values` to all ranks of `communicator`, and returns the values of each.
    pub fn gather_integers(&mut self, communicator: &Communicator, values: &[i64]) -> MpiResult<Vec<Vec<i64>>> {
        let part = Part { key: (communicator.rank, 0), payload: Arc::new(Payload::from_integers(values)) };
        let handle = self.contribute_parts(communicator, CollectiveCall::default(), vec![(None, part)]);
        self.wait_until(Awaited::All(&[handle]))?;
        match self.state.requests.remove(&handle).map(|request| request.state) {
            Some(RequestState::Collected(parts)) => Ok(parts.iter().map(|part| part.payload.to_integers()).collect()),
            _ => unreachable!("the leader's reply completes the request"),
        }
    }

    pub fn synchronize_ranks(&mut self, communicator: &Communicator) -> MpiResult {
        self.gather_integers(communicator, &[]).map(drop)
    }

    pub fn complete_led_collectives(&mut self) -> MpiResult {
        while let Some((collective, contributions)) = self.state.leader.take_complete_collective() {
            check_signatures(&collective.group, &contributions)?;
            let replies = match &collective.reduction {
                Some((reducer, distribution)) => self.reduce_parts(reducer, distribution, &contributions)?,
                None => route_parts(&contributions),
            };
            for ((&rank, contribution), parts) in collective.group.iter().zip(&contributions).zip(replies) {
                self.state.send_packet(rank, PacketContent::Collected { handle: contribution.request, parts });
            }
        }
        Ok(())
    }

    /// Combines the contributions in the order of their ranks, and returns the parts for each rank.
    fn reduce_parts(
        &mut self,
        reducer: &Reducer,
        distribution: &Distribution,
        contributions: &[Contribution],
    ) -> MpiResult<Vec<Vec<Part>>> {
        let mut results = vec![None; contributions.len()];
        let mut total: Option<Arc<Payload>> = None;
        for (result, contribution) in results.iter_mut().zip(contributions) {
            let mut operand = contribution.parts[0].1.payload.clone();
            if let Some(total) = &total {
                self.apply_reducer(reducer, total, Arc::make_mut(&mut operand))?;
            }
            match distribution {
                Distribution::InclusiveScan => *result = Some(operand.clone()),
                Distribution::ExclusiveScan => *result = total,
                _ => {}
            }
            total = Some(operand);
        }
        match distribution {
            Distribution::Root(root) => results[*root] = total,
            Distribution::All => results.fill(total),
            Distribution::Scatter(sizes) => {
                let mut start = 0;
                for (result, size) in results.iter_mut().zip(sizes) {
                    *result = total.as_ref().map(|total| Arc::new(total.copy_range(start..start + size)));
                    start += size;
                }
            }
            Distribution::InclusiveScan | Distribution::ExclusiveScan => {}
        }
        let to_parts = |result: Option<_>| Vec::from_iter(result.map(|payload| Part { key: RESULT_KEY, payload }));
        Ok(results.into_iter().map(to_parts).collect())
    }
}

fn check_signatures(group: &Group, contributions: &[Contribution]) -> MpiResult {
    let first = &contributions[0];
    let Some(index) = contributions.iter().position(|other| other.signature != first.signature) else { return Ok(()) };
    let [first, other] = [0, index].map(|index| {
        let Contribution { signature, location, .. } = &contributions[index];
        let location = location
            .as_ref()
            .map_or(String::new(), |(file, line, _)| format!(" at {}:{line}", file.rsplit('/').next().unwrap_or(file)));
        format!("rank {} calls {signature}{location}", group[index])
    });
    Err(ExecutionError::program_error(format!("collective calls do not match: {first}, but {other}")).into())
}

/// Returns the parts for each rank, in the order of their keys.
fn route_parts(contributions: &[Contribution]) -> Vec<Vec<Part>> {
    let mut replies = vec![Vec::new(); contributions.len()];
    for (destination, part) in contributions.iter().flat_map(|contribution| &contribution.parts) {
        // A destination is out of range if the ranks gave the communicator different groups.
        let ranks = destination.map_or(0..replies.len(), |rank| rank..rank + 1);
        replies.get_mut(ranks).into_iter().flatten().for_each(|parts| parts.push(part.clone()));
    }
    replies.iter_mut().for_each(|parts| parts.sort_by_key(|part| part.key));
    replies
}

/// Writes each of `outputs` from the part that has its key. The standard requires equal sizes.
pub fn write_parts(parts: &[Part], outputs: &[(PartKey, Buffer)], machine: &mut Machine, site: Site) -> MpiResult {
    let empty = Payload::default();
    for (key, buffer) in outputs {
        let payload = parts.binary_search_by_key(key, |part| part.key).map_or(&empty, |index| &parts[index].payload);
        let size = payload.bytes.len() as u64;
        let capacity = buffer.compute_size();
        if size != capacity {
            let (class, verb) =
                if size > capacity { (ErrorClass::Truncate, "exceeds") } else { (ErrorClass::Count, "does not fill") };
            return Err(class.with_message(format!(
                "rank {}'s data of {size} bytes {verb} the receive buffer of {capacity} bytes",
                key.0
            )));
        }
        buffer.write_payload(payload, machine, site)?;
    }
    Ok(())
}
