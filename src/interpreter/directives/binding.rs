//! Translates the addresses of host variables for a region (BND-6 to BND-9).

use accsim_sim::{Address, Layout, Machine, MemorySpace, Site, Span, Storage};

use crate::abi::descriptor::{DescriptorWords, peek_word};
use crate::code::{AbsentDataPolicy, ClauseVariable, SectionBounds};
use crate::diagnostics::NonportableReason;
use crate::interpreter::Interpreter;
use crate::runtime::Result;
use crate::runtime::openacc::operand::ClauseOperand;

type CopyFunction = fn(&mut Machine, Address, Span, Site) -> accsim_sim::Result<()>;

fn create_layout(len: u64) -> Layout {
    Layout { len, element_size: 8, is_scalar: false }
}

impl Interpreter<'_, '_> {
    /// Whether `address` must be translated for the active compute region, or else for the current device.
    fn is_remote(&self, address: Address) -> bool {
        let is_shared = match self.constructs.compute_regions.is_empty() {
            true => self.machine.shares_memory(),
            false => self.machine.memory_space() == MemorySpace::Host,
        };
        !is_shared && !address.is_null() && !address.is_device()
    }

    pub fn bind_variable(
        &mut self,
        variable: &ClauseVariable,
        bounds: &[SectionBounds],
        absent: AbsentDataPolicy,
        site: Site,
        frame: &[u64],
    ) -> Result<Address> {
        let host_address = Address(frame[variable.get_address_slot()]);
        if !self.is_remote(host_address) {
            return Ok(host_address);
        }
        let mut descriptor_buffer = DescriptorWords::new();
        let operand = ClauseOperand::new(variable, frame, &mut descriptor_buffer, &mut self.machine, site)?;
        let base = operand.base_address();
        let section = operand.compute_section(bounds, frame);
        let device_descriptor = operand.pointer.and_then(|pointer| self.translate_base(host_address, pointer.0));
        // CL-6: an absent section of `no_create` does not bind to another section of the array.
        let accepts_any_section = absent != AbsentDataPolicy::Keep || bounds.is_empty() || section.is_empty();
        let found = self.translate_base(base, section.span);
        let found = found.or_else(|| {
            self.translate_base(base, operand.compute_accessible_span(&self.machine)).filter(|_| accepts_any_section)
        });
        // A pointer of C may point just past its section.
        let is_unsized = absent == AbsentDataPolicy::Keep && bounds.is_empty() && operand.is_unsized();
        let found = found.or_else(|| self.translate_base(base, Span::new(base.offset(-1), is_unsized.into())));
        let is_constant =
            || self.machine.allocation_info(base).is_some_and(|allocation| allocation.storage == Storage::Constant);
        let base = match (found, absent) {
            (Some(found), _) => found,
            _ if section.is_empty() || base.is_device() || is_constant() => base,
            (None, AbsentDataPolicy::Copy) => {
                self.copy_for_region(base, section.span, Machine::copy_kernels_scalar, site)?
            }
            (None, AbsentDataPolicy::Declared) if operand.pointer.is_some() => {
                self.report_nonportable(NonportableReason::ImplicitAllocation, site).map(|()| base)?
            }
            (None, AbsentDataPolicy::TranslatePointer) if let Some(target) = self.find_mapped_target(section.span) => {
                let pointer = Address(peek_word(&self.machine, base).unwrap_or_default());
                let copy = self.allocate_region_temporary(section.span.len, site)?;
                self.machine.store::<8>(copy, self.translate_base(pointer, target).unwrap_or(pointer).0, site)?;
                copy
            }
            (None, AbsentDataPolicy::NotPresent | AbsentDataPolicy::Declared | AbsentDataPolicy::TranslatePointer) => {
                return Err(self.machine.create_not_present_error(section.span, site).into());
            }
            (None, AbsentDataPolicy::Keep) => base,
        };
        device_descriptor.map_or_else(|| self.create_bound_address(&operand, host_address, base, site), Ok)
    }

    /// The device address for `base`, according to the first mapping that overlaps `data`.
    fn translate_base(&self, base: Address, data: Span) -> Option<Address> {
        self.machine
            .iter_overlapping_mappings(data)
            .last()
            .filter(|_| data.len > 0)
            .map(|entry| entry.to_device_address(base))
    }

    /// The address to bind for data at `base`. A pointer gets a temporary descriptor for the region (AMB-5).
    fn create_bound_address(
        &mut self,
        operand: &ClauseOperand<'_>,
        host_address: Address,
        base: Address,
        site: Site,
    ) -> Result<Address> {
        match operand.pointer {
            None if host_address == operand.base_address() => Ok(base),
            Some(_) if !self.constructs.compute_regions.is_empty() => {
                let bytes = operand.encode_with_base(base);
                let descriptor = self.machine.allocate_kernel_argument(create_layout(bytes.len() as u64), site)?;
                self.free_at_region_end(descriptor);
                self.machine.write_bytes(descriptor, &bytes, site)?;
                if let Some(region) = self.constructs.compute_regions.last_mut().filter(|_| !base.is_null()) {
                    region.translated_pointers.push(descriptor);
                }
                Ok(descriptor)
            }
            _ => Ok(host_address),
        }
    }

    /// Stores the `bytes` of a descriptor, and reports device code that changes an attached pointer (ATT-12).
    pub fn store_descriptor(&mut self, address: Address, bytes: &[u8], site: Site) -> Result<()> {
        if address.is_device()
            && self.is_attached_pointer(address)
            && self.machine.peek_bytes(address, bytes.len() as u64).is_some_and(|old_bytes| old_bytes != bytes)
        {
            self.report_nonportable(NonportableReason::ReassociationOnDevice, site)?;
        }
        Ok(self.machine.write_bytes(address, bytes, site)?)
    }

    /// Whether the descriptor at the device `address` got its target from a host pointer.
    fn is_attached_pointer(&self, address: Address) -> bool {
        let Some(region) = self.constructs.compute_regions.last() else { return false };
        let host_pointer = self
            .machine
            .allocation_info(address)
            .and_then(|copy| Some(copy.host_address?.offset(address.offset_from(copy.span.start))));
        region.translated_pointers.contains(&address)
            || host_pointer.is_some_and(|pointer| {
                self.machine.attachment_counter(pointer) > 0 && peek_word(&self.machine, pointer) != Some(0)
            })
    }

    fn allocate_region_temporary(&mut self, len: u64, site: Site) -> Result<Address> {
        let address = self.machine.allocate(create_layout(len), Storage::Temporary, site)?;
        self.free_at_region_end(address);
        Ok(address)
    }

    fn free_at_region_end(&mut self, address: Address) {
        self.constructs.compute_regions.last_mut().into_iter().for_each(|region| region.temporaries.push(address));
    }

    /// Copies `data` to the device, and returns the address in the copy that corresponds to `base`.
    fn copy_for_region(&mut self, base: Address, data: Span, copy_data: CopyFunction, site: Site) -> Result<Address> {
        let copy = self.allocate_region_temporary(data.len, site)?;
        copy_data(&mut self.machine, copy, data, site)?;
        Ok(copy.offset(base.offset_from(data.start)))
    }

    pub fn stage_variable(
        &mut self,
        variable: &ClauseVariable,
        bounds: &[SectionBounds],
        copies_data: bool,
        site: Site,
        frame: &[u64],
    ) -> Result<Address> {
        let host_address = Address(frame[variable.get_address_slot()]);
        if self.constructs.compute_regions.is_empty() || !self.is_remote(host_address) {
            return Ok(host_address);
        }
        let mut descriptor_buffer = DescriptorWords::new();
        let operand = ClauseOperand::new(variable, frame, &mut descriptor_buffer, &mut self.machine, site)?;
        let base = operand.base_address();
        let section = operand.compute_section(bounds, frame);
        let base = if copies_data && !base.is_null() {
            self.copy_for_region(base, section.span, Machine::copy_firstprivate, site)?
        } else {
            base
        };
        self.create_bound_address(&operand, host_address, base, site)
    }

    pub fn use_device(
        &mut self,
        variable: &ClauseVariable,
        scratch: Address,
        if_present: bool,
        site: Site,
        frame: &[u64],
    ) -> Result<Address> {
        let host_address = Address(frame[variable.get_address_slot()]);
        let mut descriptor_buffer = DescriptorWords::new();
        let operand = ClauseOperand::new(variable, frame, &mut descriptor_buffer, &mut self.machine, site)?;
        if self.machine.shares_memory() || operand.base_address().is_null() || operand.base_address().is_device() {
            return Ok(host_address);
        }
        let base = self.machine.use_device(
            operand.base_address(),
            operand.compute_accessible_span(&self.machine),
            if_present,
            site,
        )?;
        if operand.pointer.is_none() {
            return Ok(base);
        }
        self.machine.write_bytes(scratch, &operand.encode_with_base(base), site)?;
        Ok(scratch)
    }
}
