//! The parameters of a machine.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineConfig {
    /// At most [`MachineConfig::MAX_DEVICES`].
    pub device_count: usize,
    /// The capacity of each device, in bytes.
    pub device_memory: u64,
    /// The total capacity in bytes, which includes the allocations of the devices.
    pub host_memory: u64,
    /// Whether the devices share the host's memory, so that data clauses have no effect (PRES-10).
    pub shared_memory: bool,
    /// Whether every action emits an event. Hazards are always emitted.
    pub trace: bool,
}

impl MachineConfig {
    pub const MAX_DEVICES: usize = 63;
}

impl Default for MachineConfig {
    fn default() -> Self {
        Self { device_count: 1, device_memory: 16 << 30, host_memory: 16 << 30, shared_memory: false, trace: false }
    }
}
