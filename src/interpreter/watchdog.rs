//! A thread that cancels a run on an interrupt, at its time limit, or before the system would kill the process.
//!
//! The interpreter then polls only one flag, however long a single instruction takes.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::options::Options;
use crate::diagnostics::Limit;
use crate::runtime::CancellationToken;
use crate::system::POLL_INTERVAL;

pub(super) struct Watchdog {
    /// Dropping the sender ends the thread.
    _sender: mpsc::Sender<()>,
}

impl Watchdog {
    /// Starts the thread, which sets `cancellation` when `options` require it.
    pub fn start(options: &Options, cancellation: CancellationToken) -> Self {
        let (sender, receiver) = mpsc::channel();
        let start_time = Instant::now();
        let Options { interrupt, time_limit, max_resident, .. } = options.clone();
        thread::spawn(move || {
            let mut system = None;
            while !cancellation.is_cancelled() && receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                if interrupt.load(Ordering::Relaxed) {
                    cancellation.cancel(None);
                } else if let Some(limit) = time_limit.filter(|&limit| start_time.elapsed() > limit) {
                    cancellation.cancel(Some(Limit::Time(limit)));
                } else if let Some(limit) =
                    max_resident.filter(|&limit| measure_resident_bytes(&mut system) > Some(limit))
                {
                    cancellation.cancel(Some(Limit::Resident(limit)));
                }
            }
        });
        Self { _sender: sender }
    }
}

/// The resident set size of this process. `system` is created on first use, which short runs never reach.
fn measure_resident_bytes(system: &mut Option<System>) -> Option<u64> {
    *system = system.take().or_else(|| System::new().ok());
    let system = system.as_mut()?;
    let process_id = sysinfo::get_current_pid().ok()?;
    let refresh_kind = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process_id]), false, refresh_kind);
    Some(system.process(process_id)?.memory())
}
