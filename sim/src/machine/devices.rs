//! Device selection and shutdown.

use super::Machine;
use super::device_selection::DeviceSelector;
use crate::diagnostics::Result;
use crate::memory::{MemorySpace, Site};
use crate::race::{Async, WaitArgument};

impl Machine {
    /// The current device, which is the host if that is the current device type.
    #[inline]
    pub fn current_device(&self) -> MemorySpace {
        self.devices.current_device()
    }

    /// The number of the device that is current whenever the current type is not the host.
    #[inline]
    pub fn device_num(&self) -> usize {
        self.devices.current_number()
    }

    /// Validates a device `number` (ERR-9). A negative `number` selects the default device (DEV-1).
    pub fn check_device_num(&self, number: i64, site: Site) -> Result<usize> {
        self.devices.resolve_number(number, site)
    }

    /// Sets the current device number, and keeps the current device type.
    pub fn set_device_num(&mut self, number: i64, site: Site) -> Result<()> {
        self.devices.set_number(number, site)
    }

    /// Sets the current device type to the host, or to that of the simulated devices.
    pub fn set_device_type(&mut self, is_host: bool, site: Site) -> Result<()> {
        self.devices.set_type(is_host, site)
    }

    /// Makes the current device type and number the defaults, as `ACC_DEVICE_TYPE` and `ACC_DEVICE_NUM` do (DEV-1).
    pub fn make_current_device_default(&mut self) {
        self.devices.make_current_default();
    }

    /// Whether `acc_device_default` is the host (DEV-1).
    pub fn is_host_default(&self) -> bool {
        self.devices.is_host_default()
    }

    /// Calls `action` with `device` as the current device.
    ///
    /// # Panics
    /// If `device` does not exist.
    pub fn with_device<T>(&mut self, device: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        let device_count = self.config.device_count;
        assert!(device < device_count, "device={device} is out of range for device_count={device_count}");
        let previous = self.devices.replace_current(DeviceSelector { is_host: false, number: device });
        let result = action(self);
        self.devices.replace_current(previous);
        result
    }

    /// Waits for the queues of `device`, and removes all its entries without a transfer (DEV-4).
    pub fn shut_down_device(&mut self, device: usize, site: Site) {
        self.with_device(device, |machine| {
            machine.wait_for_queues(&WaitArgument::for_all_queues(), Async::Sync, site);
            machine.create_data_actions(None).remove_all_entries(site);
        });
        self.devices.record_shutdown(device);
    }

    pub fn shutdown_count(&self, device: usize) -> u32 {
        self.devices.shutdown_count(device)
    }

    /// The remaining capacity of `device`.
    pub fn available_device_bytes(&self, device: usize) -> u64 {
        self.memory.allocations.available_device_bytes(device)
    }

    /// Whether the current device uses the executing processor's memory, so that clauses have no effect (PRES-10).
    #[inline]
    pub fn shares_memory(&self) -> bool {
        self.config.shared_memory || self.current_device() == MemorySpace::Host || self.is_in_kernel()
    }
}
