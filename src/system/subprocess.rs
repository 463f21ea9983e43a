//! Subprocesses that a timeout or an interrupt terminates, together with their descendants.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

use super::POLL_INTERVAL;

/// Dropping a group kills its members, unless it is detached.
pub struct ProcessGroup {
    /// A shell that kills the group when its standard input closes, so that no member survives even a SIGKILL of this
    /// process. It is reaped only on drop, which keeps the system from reusing the group ID.
    leader: Child,
    is_detached: bool,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let leader = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { leader, is_detached: false })
    }

    /// Starts `command` in this group, with empty standard input.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.get_id().as_raw_pid()).stdin(Stdio::null()).spawn()
    }

    /// Waits for `child`, and calls `check` at intervals. If `check` fails, kills the group and returns that error.
    pub fn wait<E>(
        &self,
        mut child: Child,
        mut check: impl FnMut() -> Result<(), E>,
    ) -> io::Result<Result<ExitStatus, E>> {
        loop {
            if let Err(error) = check() {
                self.kill_members();
                // `child` may have moved to another group.
                child.kill()?;
                child.wait()?;
                return Ok(Err(error));
            }
            if let Some(status) = child.wait_timeout(POLL_INTERVAL)? {
                return Ok(Ok(status));
            }
        }
    }

    /// Drops the handle without killing the processes that remain in the group.
    pub fn detach(mut self) {
        self.is_detached = true;
    }

    fn get_id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }

    fn kill_members(&self) {
        // This fails only if no member is left that this process may signal.
        let _ = kill_process_group(self.get_id(), Signal::KILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if !self.is_detached {
            self.kill_members();
        }
        let _ = self.leader.kill().and_then(|()| self.leader.wait());
    }
}
