//! Executes directives on the machine.

mod binding;
mod clauses;
mod constructs;
mod pointer_array;

use accsim_sim::{Address, Async, GangRegion, MemorySpace, Site, Span, UpdateClause, WaitArgument};

use constructs::ComputeRegion;
pub(super) use constructs::ConstructState;

use super::Interpreter;
use crate::abi::descriptor::{DescriptorWords, peek_word};
use crate::code::{ClauseCode, DirectiveCode, PortabilityWarning, Slot};
use crate::diagnostics::{FindingDetail, NonportableReason};
use crate::runtime::openacc::operand::ClauseOperand;
use crate::runtime::{ExecutionError, Result, openacc};

impl Interpreter<'_, '_> {
    /// Maps the modules' `declare` data on the current device, on its first use and after a shutdown (DEV-2).
    #[inline(always)]
    pub fn set_up_device(&mut self) -> Result<()> {
        if self.constructs.constructors.is_empty() || self.machine.is_in_kernel() {
            Ok(())
        } else {
            self.run_device_constructors()
        }
    }

    fn run_device_constructors(&mut self) -> Result<()> {
        let MemorySpace::Device(device) = self.machine.current_device() else { return Ok(()) };
        let shutdown_count = self.machine.shutdown_count(device);
        if self.constructs.shutdown_counts.insert(device, shutdown_count) == Some(shutdown_count) {
            return Ok(());
        }
        self.constructs.constructors.clone().iter().try_for_each(|constructor| self.run_function(constructor, None))
    }

    #[inline(never)]
    pub fn execute_directive(&mut self, directive: &DirectiveCode, site: Site, frame: &mut [u64]) -> Result<()> {
        // A host access to a `declare` variable needs `Bind` too.
        self.has_executed_openacc |= !matches!(directive, DirectiveCode::Bind { .. });
        self.set_up_device()?;
        let queue = |slot: Slot| Async::from_value(frame[slot] as i64, site);
        match *directive {
            DirectiveCode::Wait { device, ref queues, queue: waiting_queue } => {
                let on_device = self.machine.current_device() != MemorySpace::Host;
                let device =
                    device.filter(|_| on_device).map(|slot| self.machine.check_device_num(frame[slot] as i64, site));
                let queues = (!queues.is_empty()).then(|| queues.iter().map(|&slot| queue(slot)).collect());
                self.machine.wait_for_queues(
                    &WaitArgument { device: device.transpose()?, queues: queues.transpose()? },
                    queue(waiting_queue)?,
                    site,
                );
            }
            DirectiveCode::BeginRegion { token, ref clauses, queue: queue_slot } => {
                self.evaluate_clauses(clauses, false, frame)?;
                let region =
                    self.machine.begin_region(self.constructs.data_clauses.split_off(0), queue(queue_slot)?)?;
                self.constructs.last_token += 1;
                self.constructs.data_regions.insert(self.constructs.last_token, region);
                frame[token] = self.constructs.last_token;
            }
            DirectiveCode::EndRegion { token, queue: queue_slot } => {
                if let Some(region) = self.constructs.data_regions.remove(&frame[token]) {
                    self.machine.end_region(region, queue(queue_slot)?)?;
                }
            }
            DirectiveCode::EnterData { ref clauses, queue: queue_slot } => {
                self.evaluate_clauses(clauses, false, frame)?;
                self.machine.enter_data(&self.constructs.data_clauses, queue(queue_slot)?)?;
            }
            DirectiveCode::ExitData { ref clauses, finalize, queue: queue_slot } => {
                self.evaluate_clauses(clauses, true, frame)?;
                self.machine.exit_data(&self.constructs.data_clauses, finalize, queue(queue_slot)?)?;
            }
            DirectiveCode::Update { ref clauses, if_present, queue: queue_slot } => {
                let mut descriptor_buffer = DescriptorWords::new();
                self.constructs.update_clauses.clear();
                for &(direction, ref clause @ ClauseCode { ref variable, ref bounds, site, .. }) in clauses {
                    let operand = ClauseOperand::new(variable, frame, &mut descriptor_buffer, &mut self.machine, site)?;
                    let data = self.evaluate_section(&operand, bounds, site, frame)?;
                    self.constructs.update_clauses.push(UpdateClause { direction, data, site });
                    self.expand_update_clause(clause, direction, frame)?;
                }
                self.machine.update_data(&self.constructs.update_clauses, if_present, queue(queue_slot)?)?;
            }
            DirectiveCode::BeginCompute { gang_total, offload, gangs, is_serial, gang_region, queue: queue_slot } => {
                frame[gang_total] = self.begin_compute(
                    frame[offload] != 0,
                    gangs.map(|slot| frame[slot]),
                    is_serial,
                    gang_region,
                    queue(queue_slot)?,
                    site,
                )?;
            }
            DirectiveCode::EndCompute => {
                let Some(region) = self.constructs.compute_regions.pop() else { return Ok(()) };
                region.temporaries.into_iter().try_for_each(|address| self.machine.deallocate(address, site))?;
                if region.is_offloaded {
                    self.machine.end_kernel();
                }
            }
            DirectiveCode::Bind { to, ref variable, ref bounds, absent } => {
                frame[to] = self.bind_variable(variable, bounds, absent, site, frame)?.0
            }
            DirectiveCode::Stage { to, ref variable, ref bounds, copies_data } => {
                frame[to] = self.stage_variable(variable, bounds, copies_data, site, frame)?.0
            }
            DirectiveCode::UseDevice { to, ref variable, scratch, if_present } => {
                frame[to] = self.use_device(variable, Address(frame[scratch]), if_present, site, frame)?.0;
            }
            DirectiveCode::SelectDevice { device_type, number, default_async } => {
                openacc::select_device(&mut self.machine, device_type, number.map(|slot| frame[slot] as i64), site)?;
                if let Some(default) = default_async {
                    self.machine.set_default_async(queue(default)?);
                }
            }
            DirectiveCode::Shutdown { device_type, number } => {
                openacc::shut_down_devices(
                    &mut self.machine,
                    device_type,
                    number.map(|slot| frame[slot] as i64),
                    site,
                )?;
            }
            DirectiveCode::CheckPrivateArray { address, is_descriptor } => {
                let mut address = Address(frame[address]);
                if is_descriptor {
                    address = Address(peek_word(&self.machine, address).unwrap_or(0));
                }
                self.machine.check_private_array(address)
            }
            DirectiveCode::PrivatizeScalar { address, len } => {
                self.machine.privatize_scalar(Span::new(Address(frame[address]), len))
            }
            DirectiveCode::ReportDefect(defect) => self.report_finding(FindingDetail::Parallel(defect), site)?,
            DirectiveCode::Warn(PortabilityWarning::ReductionWithoutClause) => {
                self.report_nonportable(NonportableReason::ReductionWithoutClause, site)?
            }
            DirectiveCode::Count { counter } => self.directive_counts[counter].1 += 1,
            DirectiveCode::Warn(PortabilityWarning::PrivateLoopVariable) => {
                self.report_nonportable(NonportableReason::PrivateLoopVariable, site)?
            }
            DirectiveCode::Warn(PortabilityWarning::DeviceResidentOnHost) if self.machine.is_in_kernel() => {}
            DirectiveCode::Warn(PortabilityWarning::DeviceResidentOnHost) => {
                self.report_nonportable(NonportableReason::DeviceResidentOnHost, site)?
            }
        }
        Ok(())
    }

    pub fn report_nonportable(&mut self, reason: NonportableReason, site: Site) -> Result<()> {
        self.report_finding(FindingDetail::Nonportable(reason), site)
    }

    /// Opens a compute region, and returns its total number of gangs.
    fn begin_compute(
        &mut self,
        is_offloaded: bool,
        gangs: [u64; 3],
        serial: bool,
        gang_region: Option<GangRegion>,
        queue: Async,
        site: Site,
    ) -> Result<u64> {
        let is_nested = self.machine.is_in_kernel();
        if is_offloaded {
            self.machine.begin_kernel(queue, site);
        }
        let is_launched = self.machine.is_in_kernel() && !is_nested;
        let is_count_specified = gangs[0] != 0;
        // A count that is computed from an empty problem is 0, which compilers treat as unspecified.
        let gangs = gangs.map(|count| if is_launched { count.max(1) } else { 1 });
        let total = gangs.iter().try_fold(1u64, |total, &count| total.checked_mul(count).filter(|_| count as i64 > 0));
        let total = total.ok_or_else(|| ExecutionError::program_error("`num_gangs` is negative, or too large"))?;
        let is_concurrent = is_launched && !serial;
        if let Some(gang_region) = gang_region.filter(|_| is_launched && (total > 1 || !is_count_specified)) {
            self.machine.check_gangs(gang_region, total);
        }
        self.constructs.compute_regions.push(ComputeRegion {
            gang_counts: gangs,
            current_gang: 0,
            is_offloaded,
            translated_pointers: Vec::new(),
            is_concurrent,
            temporaries: Vec::new(),
        });
        Ok(total)
    }
}
