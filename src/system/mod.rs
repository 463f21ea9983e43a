//! Operating-system calls that a timeout or an interrupt can cancel.

pub mod polled;
pub mod subprocess;

use std::time::Duration;

/// The longest time that a blocking operation goes without checking for cancellation.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
