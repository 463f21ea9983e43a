//! Executes single instructions with all their checks.

use accsim_sim::{AccessSite, Address, Layout, Machine, Site, Span, Storage, Taint};

use super::sized;
use crate::abi::descriptor::{self, compute_descriptor_size};
use crate::code::{Instruction, MemoryAccess, Slot, Width, decode_taint};
use crate::interpreter::Interpreter;
use crate::runtime::{ExecutionError, Result};

impl Interpreter<'_, '_> {
    /// Executes an instruction that has no fast path, or whose fast path or check has failed.
    #[inline(never)]
    pub(super) fn execute_instruction(&mut self, instruction: &Instruction, frame: &mut [u64]) -> Result<()> {
        let (result, site) = match *instruction {
            Instruction::Load { to, taint, ref access } => return self.execute_checked_load(to, taint, access, frame),
            Instruction::Store { value, taint, ref access } => {
                return self.execute_checked_store(frame[value], frame[taint], access, frame);
            }
            Instruction::UseTaint { taint, site } => return self.report_tainted_use(frame[taint], site),
            Instruction::Require { ref message, site, .. } => (Err(ExecutionError::program_error(&**message)), site),
            Instruction::CheckSubscript(ref check) => return self.report_subscript(check, frame),
            Instruction::LoadDescriptor { ref to, failed, address, site } => {
                return self.load_descriptor(to, failed, Address(frame[address]), site, frame);
            }
            Instruction::LoadFirstprivate { to, taint, ref access } => {
                let bytes = access.width.byte_count().into();
                let (bits, loaded_taint) = self.perform_access(access, frame, |machine, address, site| {
                    machine.load_firstprivate(Span::new(address, bytes), site.site)
                })?;
                frame[to] = access.width.sign_extend(bits);
                frame[taint] = loaded_taint.to_word();
                return Ok(());
            }
            Instruction::CheckDescriptor { address, word_count, site, .. } => {
                let address = Address(frame[address]);
                let result =
                    self.machine.read_bytes(address, compute_descriptor_size(&self.machine, address, word_count), site);
                (result.map(drop).map_err(ExecutionError::from), site)
            }
            Instruction::PropagateTaint { to, taint, site } => {
                let taint = frame[taint];
                let is_propagated = Taint::from_word(taint).is_undefined();
                frame[to] = if is_propagated { taint } else { 0 };
                return if is_propagated { Ok(()) } else { self.report_tainted_use(taint, site) };
            }
            Instruction::Global { to, global, site } => {
                (self.resolve_global_address(global, site).map(|address| frame[to] = address.0), site)
            }
            Instruction::Alloca { to, len, element_size, is_scalar, storage, site } => {
                let layout = Layout { len: frame[len], element_size, is_scalar };
                (
                    self.allocate_local(Address(frame[to]), layout, storage, site).map(|address| frame[to] = address.0),
                    site,
                )
            }
            Instruction::Directive(ref directive, site) => (self.execute_directive(directive, site, frame), site),
            Instruction::Effect(ref effect, site) => (self.execute_effect(effect, site, frame), site),
            _ => return Ok(()),
        };
        self.report_events_and_error(result, site)
    }

    /// A load that may fail, be reported or be recorded.
    #[inline(never)]
    fn execute_checked_load(
        &mut self,
        to: Slot,
        taint: Option<Slot>,
        access: &MemoryAccess,
        frame: &mut [u64],
    ) -> Result<()> {
        let load = |machine: &mut Machine, address, site| match taint {
            Some(_) => sized!(access.width, N => machine.load_tainted::<N>(address, site)),
            None => sized!(access.width, N => machine.load::<N>(address, site)).map(|bits| (bits, Taint::CLEAN)),
        };
        let (bits, loaded_taint) = self.perform_access(access, frame, load)?;
        frame[to] = access.width.sign_extend(bits);
        if let Some(taint) = taint {
            frame[taint] = loaded_taint.to_word();
        }
        Ok(())
    }

    #[inline(never)]
    fn execute_checked_store(&mut self, value: u64, taint: u64, access: &MemoryAccess, frame: &[u64]) -> Result<()> {
        let taint = decode_taint(taint, &mut self.machine);
        self.perform_access(
            access,
            frame,
            |machine, address, site| sized!(access.width, N => machine.store_tainted::<N>(address, value, taint, site)),
        )
    }

    /// Reports the pending events, and then fails at `site` if `result` is an error.
    #[inline(always)]
    fn report_events_and_error(&mut self, result: Result<()>, site: Site) -> Result<()> {
        self.drain_events()?;
        result.map_err(|stop| self.locate_error(stop, site))
    }

    #[inline(always)]
    fn perform_access<T: Default>(
        &mut self,
        access: &MemoryAccess,
        frame: &[u64],
        action: impl FnOnce(&mut Machine, Address, AccessSite) -> accsim_sim::Result<T>,
    ) -> Result<T> {
        let access_site = AccessSite { site: access.site, is_atomic: access.is_atomic };
        let result = action(&mut self.machine, access.compute_span(frame).start, access_site);
        match result {
            Ok(value) if !self.machine.has_events() => Ok(value),
            Ok(value) => self.report_access_events(access, frame, None).map(|()| value),
            Err(error) => self.report_access_events(access, frame, Some(error)).map(|()| T::default()),
        }
    }

    #[cold]
    fn report_tainted_use(&mut self, taint: u64, site: Site) -> Result<()> {
        let taint = decode_taint(taint, &mut self.machine);
        self.machine.report_tainted_use(taint, site);
        self.drain_events()
    }

    /// Discards the events of a speculative read. Returns whether there were any, or `result` is an error.
    #[inline(always)]
    fn discard_events(&mut self, result: Result<()>) -> bool {
        let has_events = self.machine.has_events();
        if has_events {
            self.machine.take_events();
        }
        has_events || result.is_err()
    }

    fn allocate_local(&mut self, old: Address, layout: Layout, storage: Storage, site: Site) -> Result<Address> {
        Ok(if old.is_null() {
            self.machine.allocate(layout, storage, site)
        } else {
            self.machine.reallocate(old, layout, storage, site)
        }?)
    }

    #[inline(never)]
    fn load_descriptor(
        &mut self,
        to: &[Slot],
        failed: Option<Slot>,
        address: Address,
        site: Site,
        frame: &mut [u64],
    ) -> Result<()> {
        let words = to[0].0 as usize..to[0].0 as usize + to.len();
        let size = compute_descriptor_size(&self.machine, address, to.len());
        let bytes = self.machine.read_bytes(address, size, site).map_err(ExecutionError::from);
        let result = bytes.map(|bytes| descriptor::decode_value(bytes, &mut frame[words]));
        let Some(failed) = failed else { return self.report_events_and_error(result, site) };
        frame[failed] = self.discard_events(result).into();
        Ok(())
    }
}
