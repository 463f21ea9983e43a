//! The program's loads and stores, in the current memory space.
//!
//! Each access passes three checks in order: liveness and bounds, races and `readonly`, and the shadow state.

use std::ops::Range;

use smallvec::SmallVec;

use super::{AllocationExtra, Machine};
use crate::coherence::{CoherenceContext, HasShadow, InvalidRead, PropagatedRuns, ShadowPropagation, Taint};
use crate::collections::ByteSet;
use crate::diagnostics::{AccessKind, Error, Hazard, Result};
use crate::mapping::HasMappingState;
use crate::memory::{Address, Allocation, MemorySpace, Site, Span};
use crate::race::HasRaceState;

/// The site of an access, and its atomicity. A [`Site`] converts to a nonatomic access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessSite {
    pub site: Site,
    pub is_atomic: bool,
}

impl From<Site> for AccessSite {
    #[inline(always)]
    fn from(site: Site) -> Self {
        Self { site, is_atomic: false }
    }
}

/// Zero-extends `N` little-endian bytes.
#[inline(always)]
pub(crate) fn decode_word<const N: usize>(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..N].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

impl Machine {
    /// Loads an unsigned integer of `N` bytes, at most 8. A stale or undefined value is a hazard.
    #[inline(always)]
    pub fn load<const N: usize>(&mut self, address: Address, access: impl Into<AccessSite>) -> Result<u64> {
        self.try_load::<N>(address).map_or_else(|| self.load_slow_path::<N>(address, access.into()), Ok)
    }

    /// The result of [`Self::load`], or `None` if that would fail, emit an event or be recorded.
    #[inline(always)]
    pub fn try_load<const N: usize>(&self, address: Address) -> Option<u64> {
        self.try_read_fast_path(address, N as u64).map(decode_word::<N>)
    }

    #[inline(never)]
    fn load_slow_path<const N: usize>(&mut self, address: Address, access: AccessSite) -> Result<u64> {
        self.read_bytes(address, N as u64, access).map(decode_word::<N>)
    }

    /// The result of [`Self::read_bytes`], or `None` if that read would fail, emit an event or be recorded.
    #[inline(always)]
    pub fn try_read_fast_path(&self, start: Address, len: u64) -> Option<&[u8]> {
        let (allocation, offset) =
            self.memory.allocations.locate_address(start, self.context.accessible_space_mask())?;
        self.try_read_range(allocation, offset..offset.checked_add(len as usize)?)
    }

    /// Like [`Self::try_read_fast_path`]. `get_len` gives the length, from the rest of the allocation.
    #[inline(always)]
    pub fn try_read_prefix(&self, start: Address, get_len: impl FnOnce(&[u8]) -> Option<u64>) -> Option<&[u8]> {
        let (allocation, offset) =
            self.memory.allocations.locate_address(start, self.context.accessible_space_mask())?;
        self.try_read_range(allocation, offset..offset + get_len(allocation.bytes().get(offset..)?)? as usize)
    }

    #[inline(always)]
    fn try_read_range<'a>(&self, allocation: &'a Allocation<AllocationExtra>, range: Range<usize>) -> Option<&'a [u8]> {
        let bytes = allocation.bytes().get(range.clone())?;
        let is_unchecked = !self.context.requires_checks(allocation, &self.memory.loop_races)
            && allocation.extra.shadow().is_readable(ByteSet::Contiguous(range));
        is_unchecked.then_some(bytes)
    }

    /// Reads `len` bytes that the program uses. A stale or undefined byte is a hazard.
    #[inline]
    pub fn read_bytes(&mut self, start: Address, len: u64, access: impl Into<AccessSite>) -> Result<&[u8]> {
        if len == 0 {
            return Ok(&[]);
        }
        let access = access.into();
        let span = Span::new(start, len);
        if !self.begin_read(span, access)? {
            self.check_shadow_state(span, ShadowPropagation::None, access.site);
        }
        Ok(self.memory.allocations.bytes(span))
    }

    /// Like [`Self::load`], for a value that may only be copied. An undefined value gets a taint, and is no hazard.
    #[inline(always)]
    pub fn load_tainted<const N: usize>(
        &mut self,
        address: Address,
        access: impl Into<AccessSite>,
    ) -> Result<(u64, Taint)> {
        match self.try_read_fast_path(address, N as u64) {
            Some(bytes) => Ok((decode_word::<N>(bytes), Taint::CLEAN)),
            None => self.load_tainted_slow_path::<N>(address, access.into()),
        }
    }

    #[inline(never)]
    fn load_tainted_slow_path<const N: usize>(&mut self, address: Address, access: AccessSite) -> Result<(u64, Taint)> {
        let span = Span::new(address, N as u64);
        let is_readable = self.begin_read(span, access)?;
        let taint = if is_readable {
            Taint::CLEAN
        } else {
            self.compute_taint(span, ShadowPropagation::Undefined, access.site)
        };
        Ok((decode_word::<N>(self.memory.allocations.bytes(span)), taint))
    }

    /// The taint of a variable in a register that was allocated at `origin` and has not been written.
    #[cold]
    pub fn create_undefined_taint(&mut self, origin: Site) -> Taint {
        self.memory.coherence.create_undefined_taint(origin)
    }

    /// Reports the hazard of a value with `taint`, which the program uses at `site`.
    #[cold]
    pub fn report_tainted_use(&mut self, taint: Taint, site: Site) {
        if taint != Taint::CLEAN {
            self.report_invalid_read(InvalidRead { address: Address::NULL, entry: taint.to_entry() }, site);
        }
    }

    /// Stores the low `N` bytes of `value`.
    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: Address, value: u64, access: impl Into<AccessSite>) -> Result<()> {
        self.write_bytes(address, &value.to_le_bytes()[..N], access)
    }

    /// Like [`Self::store`], and gives the stored bytes the state of `taint`.
    #[inline(always)]
    pub fn store_tainted<const N: usize>(
        &mut self,
        address: Address,
        value: u64,
        taint: Taint,
        access: impl Into<AccessSite>,
    ) -> Result<()> {
        self.store::<N>(address, value, access)?;
        if taint != Taint::CLEAN {
            self.memory.coherence_context(&self.environment).apply_taint(Span::new(address, N as u64), taint);
        }
        Ok(())
    }

    /// Performs [`Self::store`] and returns true, unless that would fail, emit an event or affect another allocation.
    #[inline(always)]
    pub fn try_store<const N: usize>(&mut self, address: Address, value: u64) -> bool {
        self.try_write_fast_path(address, &value.to_le_bytes()[..N])
    }

    #[inline(always)]
    fn try_write_fast_path(&mut self, start: Address, bytes: &[u8]) -> bool {
        let Some((allocation, offset)) =
            self.memory.allocations.locate_address_mut(start, self.context.accessible_space_mask())
        else {
            return false;
        };
        let range = offset..offset + bytes.len();
        if range.end > allocation.bytes().len() || self.context.requires_checks(allocation, &self.memory.loop_races) {
            return false;
        }
        if !allocation.extra.shadow().is_exclusive(ByteSet::Contiguous(range.clone())) {
            // An allocation that has another copy is pinned.
            if allocation.is_pinned() {
                return false;
            }
            allocation.extra.shadow_mut().mark_exclusive(Span::new(start, bytes.len() as u64));
        }
        allocation.bytes_mut()[range].copy_from_slice(bytes);
        true
    }

    #[inline(always)]
    pub fn write_bytes(&mut self, start: Address, bytes: &[u8], access: impl Into<AccessSite>) -> Result<()> {
        if bytes.is_empty() || self.try_write_fast_path(start, bytes) {
            return Ok(());
        }
        self.write_slow_path(start, bytes, access.into())
    }

    #[inline(never)]
    fn write_slow_path(&mut self, start: Address, bytes: &[u8], access: AccessSite) -> Result<()> {
        let span = Span::new(start, bytes.len() as u64);
        let Some(allocation) = self.memory.allocations.resolve_span_mut(span, self.context.accessible_space_mask())
        else {
            return Err(self.create_access_error(span, AccessKind::Write, access.site));
        };
        let is_exclusive = allocation.extra.shadow().is_exclusive(span);
        if self.context.requires_checks(allocation, &self.memory.loop_races) {
            self.check_write(span, bytes, access);
        }
        if !is_exclusive {
            self.prefetch_mapping(span);
            self.memory.coherence_context(&self.environment).acquire_exclusive(span, access.site);
        }
        self.memory.allocations.bytes_mut(span).copy_from_slice(bytes);
        Ok(())
    }

    /// Writes `count` consecutive copies of `element`.
    pub fn fill_elements(
        &mut self,
        start: Address,
        element: &[u8],
        count: u64,
        access: impl Into<AccessSite>,
    ) -> Result<()> {
        const CHUNK_SIZE: u64 = 4096;
        let access = access.into();
        let span = Span::new(start, count.saturating_mul(element.len() as u64));
        if span.len == 0 {
            return Ok(());
        }
        self.memory.check_range(span, Some(AccessKind::Write), self.memory_space(), access.site)?;
        let chunk = element.repeat(count.min(CHUNK_SIZE.div_ceil(element.len() as u64)) as usize);
        for offset in (0..span.len).step_by(chunk.len()) {
            let len = chunk.len().min((span.len - offset) as usize);
            self.write_bytes(start.offset(offset as i64), &chunk[..len], access)?;
        }
        Ok(())
    }

    /// Copies as `memmove` does. Undefined bytes propagate to `destination`, and stale bytes are a hazard.
    pub fn copy_bytes(&mut self, destination: Address, source: Address, len: u64, site: Site) -> Result<()> {
        self.copy_and_propagate(destination, Span::new(source, len), ShadowPropagation::Undefined, site)
    }

    /// Like [`Self::copy_bytes`], for a compiler-generated copy such as argument packing. Stale bytes propagate too.
    pub fn relocate_bytes(&mut self, destination: Address, source: Address, len: u64, site: Site) -> Result<()> {
        self.copy_and_propagate(destination, Span::new(source, len), ShadowPropagation::UndefinedAndStale, site)
    }

    /// Performs a copy and returns true, unless that may fail, emit an event or be recorded.
    #[inline(always)]
    fn try_copy_fast_path(&mut self, destination: Address, source: Span) -> bool {
        let is_unchecked = |span| {
            let allocation = self.memory.allocations.resolve_span(span, self.context.accessible_space_mask());
            allocation.is_some_and(|allocation| !self.context.requires_checks(allocation, &self.memory.loop_races))
        };
        is_unchecked(source)
            && is_unchecked(Span::new(destination, source.len))
            && self.memory.coherence_context(&self.environment).try_copy_granules(destination, source)
    }

    fn copy_and_propagate(
        &mut self,
        destination: Address,
        source: Span,
        propagation: ShadowPropagation,
        site: Site,
    ) -> Result<()> {
        if source.len == 0 || self.try_copy_fast_path(destination, source) {
            return Ok(());
        }
        let is_readable = self.begin_read(source, site.into())?;
        let propagated =
            if is_readable { PropagatedRuns::default() } else { self.check_shadow_state(source, propagation, site) };
        let written = Span::new(destination, source.len);
        let allocation = self.memory.check_range(written, Some(AccessKind::Write), self.memory_space(), site)?;
        if self.context.requires_checks(allocation, &self.memory.loop_races) {
            let bytes = SmallVec::<u8, 64>::from(self.memory.allocations.bytes(source));
            self.check_write(written, &bytes, site.into());
        }
        let mut coherence = self.memory.coherence_context(&self.environment);
        if propagation == ShadowPropagation::UndefinedAndStale {
            coherence.write_relocation(destination, source, &propagated, site);
        } else {
            coherence.write_copy(destination, source, &propagated, site);
        }
        Ok(())
    }

    /// Reads a live allocation in any memory space. It is not a program access, so no checker observes it.
    #[inline(always)]
    pub fn peek_bytes(&self, start: Address, len: u64) -> Option<&[u8]> {
        self.memory.allocations.peek_bytes(Span::new(start, len))
    }

    /// Copies the host variable `original` to the kernel's memory, as `firstprivate` does (ASY-5).
    ///
    /// Invalid bytes propagate to `destination`, and are a hazard where the kernel uses them.
    pub fn copy_firstprivate(&mut self, destination: Address, original: Span, site: Site) -> Result<()> {
        self.copy_to_kernel(destination, original, false, site)
    }

    /// Like [`Self::copy_firstprivate`], for a scalar that `kernels` only reads.
    ///
    /// Its attribute is `copy`, so if a queued operation writes it, it is read on the kernel's queue.
    pub fn copy_kernels_scalar(&mut self, destination: Address, original: Span, site: Site) -> Result<()> {
        let allocations = &self.memory.allocations;
        let has_queued_write = allocations.peek_bytes(original).is_some()
            && self.memory.async_races.find_race(allocations, original, AccessKind::Read, None).is_some();
        self.copy_to_kernel(destination, original, has_queued_write, site)
    }

    fn copy_to_kernel(&mut self, destination: Address, original: Span, is_queued: bool, site: Site) -> Result<()> {
        if original.len == 0 {
            return Ok(());
        }
        let written = Span::new(destination, original.len);
        self.memory.check_range(written, Some(AccessKind::Write), self.memory_space(), site)?;
        self.begin_firstprivate_read(original, is_queued, site)?;
        let propagated = self.check_shadow_state(original, ShadowPropagation::UndefinedAndStale, site);
        self.memory.coherence_context(&self.environment).write_copy(destination, original, &propagated, site);
        Ok(())
    }

    /// Like [`Self::copy_firstprivate`], for a value of at most 8 bytes that the kernel keeps in a register.
    pub fn load_firstprivate(&mut self, original: Span, site: Site) -> Result<(u64, Taint)> {
        self.begin_firstprivate_read(original, false, site)?;
        let taint = self.compute_taint(original, ShadowPropagation::UndefinedAndStale, site);
        let bytes = self.memory.allocations.bytes(original);
        Ok((bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), taint))
    }

    /// Unless `is_queued`, a host variable is read synchronously, even for an asynchronous kernel.
    fn begin_firstprivate_read(&mut self, original: Span, is_queued: bool, site: Site) -> Result<()> {
        let space_mask = self.context.accessible_space_mask() | MemorySpace::Host.to_mask();
        if self.memory.allocations.resolve_span(original, space_mask).is_none() {
            return Err(self.memory.create_access_error(original, Some(AccessKind::Read), MemorySpace::Host, site));
        }
        let queue = self.context.kernel_queue().filter(|_| is_queued || original.start.is_device());
        self.memory.check_async_race(original, AccessKind::Read, queue, site);
        Ok(())
    }

    /// Records that a region ended with `value`, written at `site`, in its firstprivate copy of `original` (IMP-6).
    pub fn discard_firstprivate(&mut self, original: Address, value: &[u8], site: Site) {
        let span = Span::new(original, value.len() as u64);
        if self.peek_bytes(original, span.len).is_some_and(|original_value| original_value != value) {
            self.memory.coherence_context(&self.environment).mark_write_lost(span, site);
        }
    }

    #[cold]
    fn create_access_error(&self, span: Span, kind: AccessKind, site: Site) -> Error {
        self.memory.create_access_error(span, Some(kind), self.memory_space(), site)
    }

    /// Checks the bounds and the races of a read. Returns whether it can skip [`Self::check_shadow_state`].
    #[inline(always)]
    fn begin_read(&mut self, span: Span, access: AccessSite) -> Result<bool> {
        let Some(allocation) = self.memory.allocations.resolve_span(span, self.context.accessible_space_mask()) else {
            return Err(self.create_access_error(span, AccessKind::Read, access.site));
        };
        let is_readable = allocation.extra.shadow().is_readable(span);
        if self.context.requires_checks(allocation, &self.memory.loop_races) {
            self.check_races(span, AccessKind::Read, access);
        }
        Ok(is_readable)
    }

    /// Checks `readonly` and the races of a store of `new_bytes`, separately for changed and unchanged elements.
    #[inline(never)]
    fn check_write(&mut self, span: Span, new_bytes: &[u8], access: AccessSite) {
        let allocation = &self.memory.allocations[span.start];
        if let Some((address, clause_site)) = allocation.extra.mapping_state().find_readonly_overlap(span) {
            self.memory.events.report_hazard(access.site, Hazard::ReadonlyWrite { address, clause_site });
        }
        // A store of at most eight bytes is one element, even if the allocation has smaller elements.
        let element_size = if span.len <= 8 { new_bytes.len() } else { allocation.layout().element_size.into() };
        let mut remaining = span;
        while let Some((kind, run)) = self.memory.allocations.take_store_run(&mut remaining, new_bytes, element_size) {
            self.check_races(run, kind, access);
        }
    }

    #[inline(never)]
    fn check_races(&mut self, span: Span, kind: AccessKind, access: AccessSite) {
        let AccessSite { site, is_atomic } = access;
        let memory = &mut self.memory;
        let queue = self.context.kernel_queue();
        if queue.is_some() || memory.allocations[span.start].extra.race_state().has_queued_accesses() {
            memory.check_async_race(span, if is_atomic { AccessKind::Atomic } else { kind }, queue, site);
        }
        if memory.is_checking_parallel_races() {
            memory.check_parallel_races(span, kind, access);
        }
    }

    #[inline(never)]
    fn compute_taint(&mut self, span: Span, propagation: ShadowPropagation, site: Site) -> Taint {
        let uniform = self.memory.coherence_context(&self.environment).find_uniform_taint(span);
        uniform.unwrap_or_else(|| self.check_shadow_state(span, propagation, site).to_taint(span.len))
    }

    /// Reports the first invalid byte of `span` that `propagation` does not select, and returns the selected runs.
    #[inline(never)]
    pub(super) fn check_shadow_state(
        &mut self,
        span: Span,
        propagation: ShadowPropagation,
        site: Site,
    ) -> PropagatedRuns {
        let memory = &mut self.memory;
        let mut coherence = CoherenceContext::new(&mut memory.coherence, &mut memory.allocations, &self.environment);
        let (propagated, invalid_read) = coherence.check_read(span, propagation, &mut memory.events);
        if let Some(read) = invalid_read {
            self.report_invalid_read(read, site);
        }
        propagated
    }

    fn report_invalid_read(&mut self, read: InvalidRead, site: Site) {
        let mapping = self.find_mapping(read.address);
        let hazard = self.memory.coherence.create_hazard(read, self.memory_space(), self.current_device(), mapping);
        self.memory.events.report_hazard(site, hazard);
    }
}
