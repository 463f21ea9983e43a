//! Reports a subscript that is outside its bounds.

use accsim_sim::{Address, ErrorKind};

use crate::code::SubscriptCheck;
use crate::diagnostics::InvalidSubscript;
use crate::interpreter::Interpreter;
use crate::runtime::{ExecutionError, ExecutionErrorKind, Result};

impl Interpreter<'_, '_> {
    /// Fails, unless `check` is that of an empty section.
    #[cold]
    pub(super) fn report_subscript(&mut self, check: &SubscriptCheck, frame: &[u64]) -> Result<()> {
        if frame[check.guard] == 0 {
            return Ok(());
        }
        self.collector.subscripts.extend(check.subscripts.iter().map(|&slot| frame[slot] as i64));
        let error: ExecutionError = match check.target.map(|slot| Address(frame[slot])) {
            // The bounds of a descriptor that has no target are meaningless.
            Some(address) if self.machine.allocation_info(address).is_none() && !address.is_device() => {
                accsim_sim::Error::new(check.site, ErrorKind::InvalidAddress { address, access: None }).into()
            }
            _ => {
                let mut values = check.read_values(frame);
                let checked_extent = values.extent;
                values.extent = check.declared_extent.map_or(checked_extent, |slot| frame[slot] as i64);
                let available_extent = values.is_in_bounds().then_some(checked_extent);
                let subscript = InvalidSubscript { values, available_extent, role: check.role.clone() };
                ExecutionErrorKind::Subscript(subscript).into()
            }
        };
        Err(self.locate_error(error, check.site))
    }
}
