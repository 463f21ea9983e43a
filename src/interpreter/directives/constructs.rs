//! The state of the data and compute constructs that are open, and the assignment of iterations to gangs.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use accsim_sim::{Address, DataClause, DataRegion, UpdateClause};
use hashbrown::HashMap;

use crate::code::{Bytecode, Schedule};

/// An active compute region.
pub struct ComputeRegion {
    /// The number of gangs in each dimension. `current_gang` is a linear index over all dimensions.
    pub(super) gang_counts: [u64; 3],
    pub(super) current_gang: u64,
    pub(super) is_offloaded: bool,
    /// Whether a real device would run the iterations of its independent loops at the same time.
    pub(super) is_concurrent: bool,
    /// The allocations that are freed when the region ends.
    pub(super) temporaries: Vec<Address>,
    /// The temporary descriptors that represent associated pointers of the host (AMB-5).
    pub(super) translated_pointers: Vec<Address>,
}

/// The constructs that are open.
#[derive(Default)]
pub struct ConstructState {
    pub(super) data_regions: HashMap<u64, DataRegion>,
    pub(super) last_token: u64,
    /// The evaluated clauses of the last directive. The buffers are reused.
    pub(super) data_clauses: Vec<DataClause>,
    pub(super) update_clauses: Vec<UpdateClause>,
    pub(super) compute_regions: Vec<ComputeRegion>,
    /// The id of the running loop whose iterations are the tasks of the gang-race check.
    pub gang_loop_id: Option<usize>,
    pub(super) constructors: Rc<[Arc<Bytecode>]>,
    /// For each device, its shutdown count when the constructors last ran on it.
    pub(super) shutdown_counts: HashMap<usize, u32>,
}

impl ConstructState {
    pub fn new(constructors: Vec<Arc<Bytecode>>) -> Self {
        Self { constructors: constructors.into(), ..Self::default() }
    }

    /// The number of data and compute regions that are open.
    pub fn count_open_regions(&self) -> usize {
        self.data_regions.len() + self.compute_regions.len()
    }

    pub fn is_concurrent(&self) -> bool {
        self.compute_regions.last().is_some_and(|region| region.is_concurrent)
    }

    pub fn begin_gang(&mut self, gang: u64) {
        self.compute_regions.last_mut().into_iter().for_each(|region| region.current_gang = gang);
    }

    /// The chunks of the `count` iterations of a loop that the current gang runs (EXE-9). None is empty.
    #[inline]
    pub fn iter_chunks(
        &self,
        schedule: Schedule,
        count: u64,
        frame: &[u64],
    ) -> impl Iterator<Item = Range<u64>> + use<> {
        let mut first = 0;
        let mut chunk_size = count;
        let mut stride = count;
        if let (Some(dimension), Some(region)) = (schedule.gang_dimension.map(usize::from), self.compute_regions.last())
            && let gang_count @ 2.. = region.gang_counts[dimension]
        {
            let gang_index = region.current_gang / region.gang_counts[..dimension].iter().product::<u64>() % gang_count;
            let requested_size = schedule.chunk_size.map(|slot| frame[slot]).filter(|&size| size as i64 > 0);
            chunk_size = requested_size.unwrap_or(count.div_ceil(gang_count));
            first = gang_index.saturating_mul(chunk_size);
            stride = gang_count.saturating_mul(chunk_size);
        }
        let starts = std::iter::successors(Some(first), move |start| start.checked_add(stride));
        starts
            .take_while(move |&start| start < count)
            .map(move |start| start..start.saturating_add(chunk_size).min(count))
    }
}
