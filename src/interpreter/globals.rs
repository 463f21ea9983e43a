//! Global variables, which are allocated and initialized when their address is first taken.

use accsim_sim::{Address, Layout, Machine, MemorySpace, Site, Span, Storage};
use hashbrown::HashMap;

use super::Interpreter;
use crate::code::{GlobalId, GlobalVariable, InitialValue};
use crate::runtime::{ExecutionError, Result};

#[derive(Default)]
pub(super) struct GlobalTable {
    /// Indexed by `GlobalId`. The address is null until the global is allocated.
    addresses: Vec<Address>,
    by_address: HashMap<Address, GlobalId>,
    /// The globals that are allocated but not initialized. Initializers can refer to other globals, also cyclically.
    pending: Vec<(GlobalId, Site)>,
    is_initializing: bool,
}

impl GlobalTable {
    pub fn find_by_address(&self, address: Address) -> Option<GlobalId> {
        self.by_address.get(&address).copied()
    }

    /// In device code, the address of the global's mapped copy if it has one (DEC-6, DEC-7). Otherwise `host`.
    pub fn translate_address(host: Address, global: &GlobalVariable<'_>, machine: &Machine) -> Address {
        if global.is_constant || machine.memory_space() == MemorySpace::Host {
            return host;
        }
        machine
            .iter_overlapping_mappings(Span::new(host, global.size))
            .last()
            .map_or(host, |entry| entry.to_device_address(host))
    }

    pub fn get_host_address(&self, id: GlobalId) -> Option<Address> {
        self.addresses.get(id.0).copied().filter(|address| !address.is_null())
    }
}

impl Interpreter<'_, '_> {
    pub fn resolve_global_address(&mut self, id: GlobalId, site: Site) -> Result<Address> {
        let host = self.globals.get_host_address(id).map_or_else(|| self.create_global(id, site), Ok)?;
        Ok(if self.globals.is_initializing {
            host
        } else {
            GlobalTable::translate_address(host, self.program.get_global(id), &self.machine)
        })
    }

    #[cold]
    fn create_global(&mut self, id: GlobalId, site: Site) -> Result<Address> {
        let global = self.program.get_global(id);
        let layout = Layout { len: global.size, element_size: global.element_size, is_scalar: global.is_scalar };
        let address = self.machine.allocate(
            layout,
            if global.is_constant { Storage::Constant } else { Storage::Static },
            site,
        )?;
        let GlobalTable { addresses, by_address, pending, is_initializing: initializing } = &mut self.globals;
        addresses.resize(addresses.len().max(id.0 + 1), Address::NULL);
        addresses[id.0] = address;
        by_address.insert(address, id);
        if !matches!(self.program.get_global(id).initial_value, InitialValue::Computed) {
            return self.initialize_global(id, site).map(|()| address);
        }
        pending.push((id, site));
        if !std::mem::replace(initializing, true) {
            while let Some((id, site)) = self.globals.pending.pop() {
                self.initialize_global(id, site)?;
            }
            self.globals.is_initializing = false;
        }
        Ok(address)
    }

    fn initialize_global(&mut self, id: GlobalId, site: Site) -> Result<()> {
        let global = self.program.get_global(id);
        let address = self.globals.addresses[id.0];
        let len = global.size;
        let fill_with_pattern = |pattern: &[u8], bytes: &mut [u8]| match pattern {
            [] => bytes.fill(0),
            _ => bytes.chunks_mut(pattern.len()).for_each(|chunk| chunk.copy_from_slice(&pattern[..chunk.len()])),
        };
        match global.initial_value {
            InitialValue::Undefined => self.machine.zero_fill_static(address),
            InitialValue::External => {
                let name = global.symbol;
                if !self.runtime.native.import_variable(name, address, len, &mut self.machine)? {
                    return Err(ExecutionError::unsupported(format!("the variable `{name}`, which no input defines")));
                }
            }
            InitialValue::Repeated(pattern) => {
                self.machine.initialize_static(address, len, |bytes| fill_with_pattern(pattern, bytes))
            }
            InitialValue::Number(bits) => {
                self.machine.initialize_static(address, len, |bytes| fill_with_pattern(&bits.to_le_bytes(), bytes))
            }
            InitialValue::Computed => {
                // The initializer may run on a device, so it writes to a temporary instead of to host memory.
                let buffer = self.machine.allocate(Layout::bytes(len), Storage::Temporary, site)?;
                let initializer = self.program.lower_initializer(id);
                self.run_function(&initializer, Some(buffer))?;
                let value = self.machine.peek_bytes(buffer, len).unwrap_or_default().to_vec();
                self.machine.deallocate(buffer, site)?;
                self.machine.initialize_static(address, len, |bytes| fill_with_pattern(&value, bytes));
            }
        }
        Ok(())
    }
}
