//! The loads and stores of a batch.

use accsim_sim::{Address, BatchAccess, LaneAddresses, LaneValues, MAX_LANES, Site, Span, SpeculationFailure};

use super::Cost;
use super::evaluate::{BatchEvaluator, Result, fail_unless};
use super::locals::{LOCAL_ADDRESS_BIT, is_same_variable};
use super::mask::LaneMask;
use super::registers::{RegisterFile, RegisterValue};
use crate::abi::descriptor;
use crate::abi::descriptor::{DescriptorWords, compute_descriptor_size};
use crate::code::{MemoryAccess, Slot, Width, decode_little_endian};
use crate::interpreter::scalar::sized;

impl BatchEvaluator<'_, '_, '_> {
    pub(super) fn allocate_lane_local(&mut self, to: Slot, len: Slot, site: Site, mask: &LaneMask) -> Result {
        let len = self.scratch.registers.get(len).as_uniform().ok_or(SpeculationFailure)?;
        let address = self.scratch.memory.allocate_local(site, to, len, mask.set)?;
        self.scratch.registers.set(to, RegisterValue::Affine(address, 0));
        Ok(())
    }

    /// The address of `access` in `lane`.
    pub(super) fn compute_lane_address(&self, access: &MemoryAccess, lane: usize) -> u64 {
        self.scratch.registers.get_lane(access.address, lane).wrapping_add_signed(access.offset.into())
    }

    /// Whether `access` addresses a variable that the body allocates.
    pub(super) fn is_local(&self, access: &MemoryAccess, mask: &LaneMask) -> bool {
        self.compute_lane_address(access, mask.lanes()[0].into()) & LOCAL_ADDRESS_BIT != 0
    }

    pub(super) fn require_same_variable(&self, addresses: [Slot; 2], mask: &LaneMask) -> Result {
        let registers = &self.scratch.registers;
        let is_uniform = addresses.iter().all(|&address| registers.get(address).as_uniform().is_some());
        let mut lanes = mask.iter().take(if is_uniform { 1 } else { MAX_LANES });
        fail_unless(lanes.all(|lane| is_same_variable(addresses.map(|address| registers.get_lane(address, lane)))))
    }

    /// Sets `len` bytes of a variable that the body allocates.
    pub(super) fn fill_lane_local(&mut self, operands: [Slot; 3], mask: &LaneMask) -> Result {
        let [Some(address), Some(byte), Some(len)] =
            operands.map(|operand| self.scratch.registers.get(operand).as_uniform())
        else {
            return Err(SpeculationFailure);
        };
        self.cost.total += Cost::ACCESS;
        self.scratch.memory.fill_local(address, byte as u8, len, mask.set)
    }

    /// Whether `access` addresses privatized memory.
    pub(super) fn is_per_lane(&self, access: &MemoryAccess, mask: &LaneMask) -> bool {
        let address = self.compute_lane_address(access, mask.lanes()[0].into());
        let privatized = &self.scratch.memory.privatized;
        address & LOCAL_ADDRESS_BIT != 0 || !privatized.is_empty() && privatized.contains_key(&Address(address))
    }

    fn add_access_cost(&mut self, access: &MemoryAccess, mask: &LaneMask) {
        self.add_lane_cost(mask, self.is_dense(access, mask));
        self.cost.total += Cost::ACCESS;
    }

    /// Whether all lanes are active, and those of each row access adjacent elements.
    #[inline(always)]
    fn is_dense(&self, access: &MemoryAccess, mask: &LaneMask) -> bool {
        let (RegisterValue::Affine(_, step) | RegisterValue::Rows(step)) = self.scratch.registers.get(access.address)
        else {
            return false;
        };
        step == u64::from(access.width.byte_count()) && mask.lanes().len() == self.lanes
    }

    /// The form in which the machine gets the addresses of `access`. Rows that are not dense are listed by lane.
    #[inline(always)]
    pub(super) fn prepare_addresses(&mut self, access: &MemoryAccess, mask: &LaneMask) -> RegisterValue {
        match self.scratch.registers.get(access.address) {
            RegisterValue::Rows(_) if !self.is_dense(access, mask) => {
                self.scratch.registers.materialize_lanes(access.address);
                RegisterValue::Varying
            }
            value => value,
        }
    }

    pub(super) fn execute_load(&mut self, to: Slot, access: &MemoryAccess, site: Site, mask: &LaneMask) -> Result {
        let width = access.width;
        let first = self.compute_lane_address(access, mask.lanes()[0].into());
        let registers = &mut self.scratch.registers;
        let memory = &mut self.scratch.memory;
        let value = registers.get(access.address);
        match (first & LOCAL_ADDRESS_BIT != 0, value.as_uniform()) {
            (true, Some(_)) => {
                memory.access_local_row(first, width, false)?.read_lanes(to, registers, self.lanes, mask)
            }
            (true, None) => {
                registers.materialize_lanes(access.address);
                registers.compute_lanes(to, |to, buffers| {
                    mask.iter().try_for_each(|lane| {
                        let row = memory.access_local_row(
                            buffers[access.address][lane].wrapping_add_signed(access.offset.into()),
                            width,
                            false,
                        )?;
                        to[lane] = row.values[lane];
                        fail_unless(row.defined.contains(lane))
                    })
                })?;
                self.add_lane_cost(mask, false);
                Ok(())
            }
            (false, Some(_)) => {
                let request = BatchAccess::new_uniform(Address(first), mask.lanes(), access.is_atomic, site);
                let privatized = memory.privatized.get(&Address(first));
                let bytes =
                    self.machine.read_uniform(self.log, &request, width.byte_count().into(), privatized.is_some())?;
                self.cost.total += Cost::ACCESS;
                if let Some(&(row_width, row, _)) = privatized {
                    return fail_unless(row_width == width)
                        .and(memory.rows[row].read_lanes(to, registers, self.lanes, mask));
                }
                let bits = decode_little_endian(bytes);
                registers.set(to, RegisterValue::Affine(width.sign_extend(bits), 0));
                Ok(())
            }
            (false, None) => {
                self.add_access_cost(access, mask);
                let addresses = self.prepare_addresses(access, mask);
                let machine = &mut *self.machine;
                let log = &mut *self.log;
                self.scratch.registers.compute_from_operand(to, access.address, |to, buffer, row_starts| {
                    let request = &create_request(addresses, buffer, row_starts, access, site, mask);
                    match width {
                        Width::Word => machine.load_lanes::<8>(log, request, to, |bits| bits),
                        Width::F32 => machine.load_lanes::<4>(log, request, to, |bits| bits),
                        Width::I32 => machine.load_lanes::<4>(log, request, to, |bits| Width::I32.sign_extend(bits)),
                        Width::I16 => machine.load_lanes::<2>(log, request, to, |bits| Width::I16.sign_extend(bits)),
                        Width::I8 => machine.load_lanes::<1>(log, request, to, |bits| Width::I8.sign_extend(bits)),
                    }
                })
            }
        }
    }

    /// Like [`Self::execute_load`], with one access for the lanes that address each allocation.
    pub(super) fn load_by_allocation(&mut self, to: Slot, access: &MemoryAccess, mask: &LaneMask) -> Result {
        const MAX_ALLOCATION_COUNT: usize = 4;
        if self.scratch.registers.get(access.address) != RegisterValue::Varying {
            return self.execute_load(to, access, access.site, mask);
        }
        // One access covers all variables of the body.
        let get_key = |address: u64| Address(address.min(LOCAL_ADDRESS_BIT)).allocation_id();
        let mut values = [0; MAX_LANES];
        let mut remaining = mask.set;
        for _ in 0..MAX_ALLOCATION_COUNT {
            let Some(lane) = remaining.last() else { break };
            let key = get_key(self.scratch.registers.get_lane(access.address, lane));
            let lanes = self.scratch.registers.filter_lanes(access.address, mask, |address| get_key(address) == key);
            if lanes == mask.set {
                return self.execute_load(to, access, access.site, mask);
            }
            let group = LaneMask::from_set(lanes);
            self.execute_load(to, access, access.site, &group)?;
            let loaded = self.scratch.registers.materialize_lanes(to);
            group.iter().for_each(|lane| values[lane] = loaded[lane]);
            remaining = remaining.difference(lanes);
        }
        self.scratch.registers.compute_lanes(to, |to, _| *to = values);
        fail_unless(remaining.is_empty())
    }

    pub(super) fn repeat_load(&mut self, access: &MemoryAccess, mask: &LaneMask) -> Result {
        let first = self.compute_lane_address(access, mask.lanes()[0].into());
        if first & LOCAL_ADDRESS_BIT != 0 {
            return Ok(());
        }
        self.machine.repeat_read(self.log, Span::new(Address(first), access.width.byte_count().into()), access.site)
    }

    pub(super) fn execute_store(&mut self, value: Slot, access: &MemoryAccess, mask: &LaneMask) -> Result {
        let width = access.width;
        let first = self.compute_lane_address(access, mask.lanes()[0].into());
        let registers = &mut self.scratch.registers;
        let memory = &mut self.scratch.memory;
        registers.materialize_lanes(value);
        let address = registers.get(access.address);
        let values = registers.buffer(value);
        match (first & LOCAL_ADDRESS_BIT != 0, address.as_uniform()) {
            (true, Some(_)) => memory.access_local_row(first, width, true)?.write_lanes(values, self.lanes, mask),
            (true, None) => {
                for lane in mask.iter() {
                    let row = memory.access_local_row(
                        registers.get_lane(access.address, lane).wrapping_add_signed(access.offset.into()),
                        width,
                        true,
                    )?;
                    row.values[lane] = values[lane];
                    row.defined.insert(lane);
                }
                self.add_lane_cost(mask, false);
            }
            (false, Some(_)) => {
                let known = memory.privatized.get(&Address(first)).copied();
                let (row_width, row, _) = known
                    .map_or_else(|| Ok((width, memory.allocate_row((0, width), access.site)?, access.site)), Ok)?;
                fail_unless(row_width == width && !access.is_atomic && !memory.is_in_independent_loop())?;
                memory.privatized.insert(Address(first), (width, row, access.site));
                memory.rows[row].write_lanes(values, self.lanes, mask);
                // Store two distinct values if there are any, so that the machine records a change.
                let one = values[usize::from(mask.lanes()[0])];
                for value in [one].into_iter().chain(mask.iter().map(|lane| values[lane]).find(|&other| other != one)) {
                    sized!(width, N => self.machine.store_privatized::<N>(self.log, Address(first), value, access.site))?;
                }
                self.cost.total += 2 * Cost::ACCESS;
            }
            (false, None) => {
                let addresses = self.prepare_addresses(access, mask);
                let registers = &self.scratch.registers;
                let request = create_batch_access(addresses, registers, access, mask);
                sized!(width, N => self.machine.store_lanes::<N>(self.log, &request, registers.buffer(value)))?;
                self.add_access_cost(access, mask);
            }
        }
        Ok(())
    }

    /// Stores to each privatized address the value of the last lane that wrote it.
    pub(super) fn write_back_privatized(&mut self) -> Result {
        let memory = &self.scratch.memory;
        memory.privatized.iter().try_for_each(|(&address, &(width, row, site))| {
            let value = memory.rows[row].values[memory.rows[row].defined.last().ok_or(SpeculationFailure)?];
            sized!(width, N => self.machine.store_privatized::<N>(self.log, address, value, site))
        })
    }

    pub(super) fn load_descriptor(&mut self, to: &[Slot], address: Slot, site: Site, mask: &LaneMask) -> Result {
        let address = Address(self.scratch.registers.get(address).as_uniform().ok_or(SpeculationFailure)?);
        let len = compute_descriptor_size(self.machine, address, to.len());
        let request = BatchAccess::new_uniform(address, mask.lanes(), false, site);
        let bytes = self.machine.read_uniform(self.log, &request, len, false)?;
        let mut words = DescriptorWords::from_elem(0, to.len());
        descriptor::decode_value(bytes, &mut words);
        for (&register, word) in to.iter().zip(words) {
            self.scratch.registers.set(register, RegisterValue::Affine(word, 0));
        }
        self.cost.total += Cost::ACCESS;
        Ok(())
    }
}

pub(super) fn create_batch_access<'a>(
    address: RegisterValue,
    registers: &'a RegisterFile,
    access: &MemoryAccess,
    mask: &'a LaneMask,
) -> BatchAccess<'a> {
    let row_starts = &registers.row_starts[access.address][..registers.row_count];
    create_request(address, registers.buffer(access.address), row_starts, access, access.site, mask)
}

fn create_request<'a>(
    address: RegisterValue,
    buffer: &'a LaneValues,
    row_starts: &'a [u64],
    access: &MemoryAccess,
    site: Site,
    mask: &'a LaneMask,
) -> BatchAccess<'a> {
    let addresses = match address {
        RegisterValue::Affine(first, stride) => {
            LaneAddresses::Strided(Address(first).offset(access.offset.into()), stride as i64)
        }
        RegisterValue::Rows(_) => LaneAddresses::Rows(row_starts, access.offset.into()),
        RegisterValue::Varying => LaneAddresses::Listed(buffer, access.offset.into()),
    };
    BatchAccess { addresses, lanes: mask.lanes(), is_atomic: access.is_atomic, site }
}
