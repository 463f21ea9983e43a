//! The internal control variables that select the current device (2.3, DEV-1).

use crate::diagnostics::{Error, ErrorKind, Result};
use crate::memory::{MemorySpace, Site};

/// A device type and a device number. The number is retained while the type is the host.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeviceSelector {
    pub is_host: bool,
    pub number: usize,
}

#[derive(Debug)]
pub(super) struct DeviceSelection {
    current: DeviceSelector,
    default: DeviceSelector,
    /// One counter for each device.
    shutdown_counts: Vec<u32>,
}

impl DeviceSelection {
    pub fn new(device_count: usize) -> Self {
        let default = DeviceSelector { is_host: device_count == 0, number: 0 };
        Self { current: default, default, shutdown_counts: vec![0; device_count] }
    }

    #[inline]
    pub fn current_device(&self) -> MemorySpace {
        if self.current.is_host { MemorySpace::Host } else { MemorySpace::Device(self.current.number) }
    }

    #[inline]
    pub fn current_number(&self) -> usize {
        self.current.number
    }

    pub fn is_host_default(&self) -> bool {
        self.default.is_host
    }

    pub fn make_current_default(&mut self) {
        self.default = self.current;
    }

    pub fn resolve_number(&self, number: i64, site: Site) -> Result<usize> {
        let device = usize::try_from(number).unwrap_or(self.default.number);
        (device < self.shutdown_counts.len()).ok_or_else(|| Error::new(site, ErrorKind::DeviceUnavailable(number)))?;
        Ok(device)
    }

    pub fn set_number(&mut self, number: i64, site: Site) -> Result<()> {
        self.current.number = self.resolve_number(number, site)?;
        Ok(())
    }

    pub fn set_type(&mut self, is_host: bool, site: Site) -> Result<()> {
        if !is_host && self.shutdown_counts.is_empty() {
            return Err(Error::new(site, ErrorKind::DeviceTypeUnavailable));
        }
        self.current.is_host = is_host;
        Ok(())
    }

    /// Makes `selector` current, and returns the previous one.
    pub fn replace_current(&mut self, selector: DeviceSelector) -> DeviceSelector {
        std::mem::replace(&mut self.current, selector)
    }

    pub fn shutdown_count(&self, device: usize) -> u32 {
        self.shutdown_counts[device]
    }

    pub fn record_shutdown(&mut self, device: usize) {
        self.shutdown_counts[device] += 1;
    }
}
