//! The memory operations that the rules require, and the state that the rules keep for each allocation.

use thin_vec::ThinVec;

use super::environment::DataEnvironment;
use crate::diagnostics::{AttachSkipReason, Error, ErrorKind, EventKind, Hazard, Mapping, Result};
use crate::memory::{Address, Memory, MemorySpace, Site, Span};

/// The operations of one directive on memory. The implementation applies its checkers to each.
pub(crate) trait MemoryInterface {
    type Extra: HasMappingState;

    fn memory(&self) -> &Memory<Self::Extra>;

    /// The state of the allocation that contains the checked `address`.
    fn mapping_state_mut(&mut self, address: Address) -> &mut MappingState;

    /// Fails unless `span` is within a live allocation that `space` may access.
    fn check_range(&self, span: Span, space: MemorySpace, site: Site) -> Result<()>;

    /// Allocates undefined memory on `device` for a copy of `host`.
    fn allocate_device_copy(&mut self, host: Span, device: usize, site: Site) -> Result<Address>;

    fn free_device_copy(&mut self, copy: Span, site: Site);

    /// Makes the two ranges of a new `entry` copies of one variable.
    fn link_copies(&mut self, entry: &Mapping);

    /// Reverses [`Self::link_copies`], while `entry` is still in `environment`.
    fn unlink_copies(&mut self, environment: &DataEnvironment, entry: &Mapping, site: Site);

    /// Copies between corresponding ranges of one entry.
    fn transfer_data(&mut self, environment: &DataEnvironment, destination: Span, source: Span, site: Site);

    fn zero_fill_copy(&mut self, environment: &DataEnvironment, copy: Span, site: Site);

    /// Stores `value` in `copy`, which is the device copy of the pointer or descriptor at `host`.
    fn write_device_pointer(&mut self, host: Span, copy: Span, value: &[u8], site: Site);

    fn trace_event(&mut self, site: Site, kind: EventKind);

    fn report_hazard(&mut self, site: Site, hazard: Hazard);
}

#[derive(Debug, Default)]
pub(crate) struct MappingState {
    /// The ranges that a running region has mapped with `readonly`, and their clauses (CL-14). It is never empty.
    readonly_ranges: Option<ThinVec<(Span, Site)>>,
    /// The last removal of an entry in this host allocation.
    pub(super) unmap_site: Option<Site>,
    /// The last attach action that had no effect on a pointer to this host allocation.
    pub(super) skipped_attach: Option<(Site, AttachSkipReason)>,
}

/// Per-allocation state that includes a [`MappingState`].
pub(crate) trait HasMappingState {
    fn mapping_state(&self) -> &MappingState;
}

impl MappingState {
    pub fn skipped_attach(&self) -> Option<(Site, AttachSkipReason)> {
        self.skipped_attach
    }

    #[inline(always)]
    pub fn has_readonly_ranges(&self) -> bool {
        self.readonly_ranges.is_some()
    }

    /// The first address at which `span` overlaps a `readonly` range, and the site of that range's clause.
    #[inline]
    pub fn find_readonly_overlap(&self, span: Span) -> Option<(Address, Site)> {
        let ranges = self.readonly_ranges.as_ref()?;
        ranges.iter().find_map(|&(range, site)| Some((range.intersection(span)?.start, site)))
    }

    pub(super) fn add_readonly_range(&mut self, range: Span, site: Site) {
        self.readonly_ranges.get_or_insert_default().push((range, site));
    }

    pub(super) fn remove_readonly_range(&mut self, start: Address, site: Site) {
        if let Some(ranges) = &mut self.readonly_ranges {
            ranges.retain(|&(range, range_site)| (range.start, range_site) != (start, site));
        }
        self.readonly_ranges.take_if(|ranges| ranges.is_empty());
    }
}

impl DataEnvironment {
    /// The error for host `data` that must be present on `device` (ERR-1).
    #[cold]
    pub fn create_not_present_error<Extra: HasMappingState>(
        &self,
        memory: &Memory<Extra>,
        device: usize,
        data: Span,
        site: Site,
    ) -> Error {
        let allocation = memory.find_allocation(data.start);
        let kind = ErrorKind::NotPresent {
            data,
            nearby: self.devices[device].present.find_nearby(data),
            unmap_site: allocation.and_then(|allocation| allocation.extra.mapping_state().unmap_site),
            origin: allocation.map(|allocation| allocation.origin()),
            device,
            other_device_entry: self.find_on_any_device(data).filter(|entry| entry.device != device).copied(),
        };
        Error::new(site, kind)
    }
}
