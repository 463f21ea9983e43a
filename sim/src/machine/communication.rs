//! The accesses of a communication library, which can reach every memory space, as a GPU-aware MPI can.

use std::ops::Range;

use super::Machine;
use crate::coherence::{CoherenceContext, ShadowPropagation};
use crate::diagnostics::{AccessKind, Hazard, Result};
use crate::mapping::HasMappingState;
use crate::memory::{Address, MemorySpace, Site, Span};
use crate::race::QueueId;

/// A pending request. It is concurrent with the host and with every queue, until it releases its buffers.
#[derive(Debug)]
pub struct BufferOwner(QueueId);

impl Machine {
    pub fn create_buffer_owner(&mut self) -> BufferOwner {
        BufferOwner(self.memory.async_races.begin_request())
    }

    /// Records that `owner` may make an access of `kind` to `span` at any time, so that a conflicting access is a race.
    pub fn acquire_buffer(&mut self, owner: &BufferOwner, span: Span, kind: AccessKind, site: Site) {
        if let Some(span) = self.clamp_to_allocation(span) {
            let memory = &mut self.memory;
            memory.async_races.record_bytes(&mut memory.allocations, span.start, span.into(), kind, owner.0, site);
        }
    }

    pub fn release_buffers(&mut self, owner: BufferOwner) {
        self.memory.async_races.end_request(&mut self.memory.allocations, owner.0);
    }

    /// Reports the race of an access of `kind` to `span`, which the host starts now.
    pub fn check_buffer_races(&mut self, span: Span, kind: AccessKind, site: Site) {
        if let Some(span) = self.clamp_to_allocation(span) {
            self.memory.check_async_race(span, kind, None, site);
        }
    }

    /// A receive buffer may be declared longer than its variable, which is an error only if a message is that long.
    fn clamp_to_allocation(&self, span: Span) -> Option<Span> {
        let allocation =
            self.memory.allocations.find_allocation(span.start).filter(|allocation| allocation.is_live())?;
        allocation.span().intersection(span)
    }

    fn check_buffer_range(&self, span: Span, kind: AccessKind, site: Site) -> Result<MemorySpace> {
        let space = self.allocation_info(span.start).map_or(MemorySpace::Host, |allocation| allocation.space);
        self.memory.check_range(span, Some(kind), space, site).map(|_| space)
    }

    /// Appends `span` to `bytes`, with no check of races. A stale byte is a hazard.
    ///
    /// The ranges of `bytes` that are undefined are appended to `undefined`. If that is `None`, they are a hazard too.
    pub fn read_buffer(
        &mut self,
        span: Span,
        bytes: &mut Vec<u8>,
        undefined: Option<&mut Vec<Range<usize>>>,
        site: Site,
    ) -> Result<()> {
        let space = self.check_buffer_range(span, AccessKind::Read, site)?;
        if !self.memory.allocations.shadow(span.start).is_readable(span) {
            let propagation = if undefined.is_some() { ShadowPropagation::Undefined } else { ShadowPropagation::None };
            let memory = &mut self.memory;
            let mut coherence =
                CoherenceContext::new(&mut memory.coherence, &mut memory.allocations, &self.environment);
            let (propagated, invalid_read) = coherence.check_read(span, propagation, &mut memory.events);
            if let Some(read) = invalid_read {
                let mapping = self.find_mapping(read.address);
                let hazard = self.memory.coherence.create_hazard(read, space, self.current_device(), mapping);
                self.memory.events.report_hazard(site, hazard);
            }
            if let Some(undefined) = undefined {
                undefined.extend(propagated.iter_ranges(bytes.len()));
            }
        }
        bytes.extend_from_slice(self.memory.allocations.bytes(span));
        Ok(())
    }

    /// Writes `bytes` at `start`, with no check of races. The ranges `undefined` of them become undefined at `site`.
    pub fn write_buffer(
        &mut self,
        start: Address,
        bytes: &[u8],
        undefined: impl Iterator<Item = Range<usize>>,
        site: Site,
    ) -> Result<()> {
        let span = Span::new(start, bytes.len() as u64);
        self.check_buffer_range(span, AccessKind::Write, site)?;
        let mapping_state = self.memory.allocations[start].extra.mapping_state();
        if let Some((address, clause_site)) = mapping_state.find_readonly_overlap(span) {
            self.memory.events.report_hazard(site, Hazard::ReadonlyWrite { address, clause_site });
        }
        self.memory.coherence_context(&self.environment).acquire_exclusive(span, site);
        self.memory.allocations.bytes_mut(span).copy_from_slice(bytes);
        for range in undefined {
            let entry = self.memory.coherence.create_undefined_taint(site).to_entry();
            self.memory.allocations.set_shadow(Span::new(start.offset(range.start as i64), range.len() as u64), entry);
        }
        Ok(())
    }
}
