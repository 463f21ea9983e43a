//! The public facade. It selects the device and the queue of each operation, and calls the components in order.

mod access;
mod checked_memory;
mod communication;
mod config;
mod data;
mod device_selection;
mod devices;
mod execution;
mod execution_context;
mod frame_pool;
mod lifetime;
mod parallel_races;
mod prefetch;
mod queued_memory;

pub use access::AccessSite;
pub(crate) use access::decode_word;
pub(crate) use checked_memory::{AllocationExtra, CheckedMemory};
pub use communication::BufferOwner;
pub use config::MachineConfig;
use device_selection::DeviceSelection;
pub(crate) use execution_context::ExecutionContext;

use crate::diagnostics::Event;
use crate::mapping::DataEnvironment;

/// One host thread and its devices.
#[derive(Debug)]
pub struct Machine {
    config: MachineConfig,
    devices: DeviceSelection,
    context: ExecutionContext,
    environment: DataEnvironment,
    memory: CheckedMemory,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new(MachineConfig::default())
    }
}

impl Machine {
    pub fn new(mut config: MachineConfig) -> Self {
        config.device_count = config.device_count.min(MachineConfig::MAX_DEVICES);
        Self {
            config,
            devices: DeviceSelection::new(config.device_count),
            context: ExecutionContext::default(),
            environment: DataEnvironment::new(config.device_count),
            memory: CheckedMemory::new(&config),
        }
    }

    pub fn config(&self) -> &MachineConfig {
        &self.config
    }

    #[inline(always)]
    pub fn has_events(&self) -> bool {
        !self.memory.events.is_empty()
    }

    /// Removes and returns the events that were emitted since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.memory.events.take_events()
    }

    /// The memory and its checkers, for the optional fast paths.
    #[inline(always)]
    pub(crate) fn checked_memory(&self) -> &CheckedMemory {
        &self.memory
    }

    /// The components that a memory access uses, for the optional fast paths.
    #[inline(always)]
    pub(crate) fn split_components(&mut self) -> (&mut CheckedMemory, &ExecutionContext, &DataEnvironment) {
        (&mut self.memory, &self.context, &self.environment)
    }
}
