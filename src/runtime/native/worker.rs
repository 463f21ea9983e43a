//! Starts the worker process that has the libraries loaded, and exchanges messages with it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use accsim_native::protocol::{Reply, ReplyValue, Request, read_message, write_message};
use wait_timeout::ChildExt;

use crate::abi::native::WORKER_FLAG;
use crate::runtime::CancellationToken;
use crate::system::POLL_INTERVAL;

/// The shared libraries that a program is linked with.
#[derive(Clone, Debug, Default)]
pub struct LinkedLibraries {
    /// Absolute paths, in link order.
    pub paths: Vec<PathBuf>,
    /// An executable of accsim.
    pub worker_executable: PathBuf,
}

pub enum WorkerError {
    /// The process has ended, by a signal or by a call of `exit`.
    Ended(ExitStatus),
    /// The process or a library cannot be started.
    Unavailable(String),
}

impl From<io::Error> for WorkerError {
    fn from(cause: io::Error) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

/// A temporary file that receives a standard stream of the worker.
pub struct CapturedStream {
    file: File,
    read_len: u64,
}

impl CapturedStream {
    fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, read_len: 0 })
    }

    pub fn read_new_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.file.metadata()?.len().saturating_sub(self.read_len) as usize];
        self.file.read_exact_at(&mut bytes, self.read_len)?;
        self.read_len += bytes.len() as u64;
        Ok(bytes)
    }
}

/// Retries a read that has timed out, until the run is cancelled.
struct CancellableSocket {
    socket: UnixStream,
    cancellation: CancellationToken,
}

impl Read for CancellableSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.socket.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && !self.cancellation.is_cancelled() => {}
                result => return result,
            }
        }
    }
}

pub struct Worker {
    process: Child,
    connection: BufReader<CancellableSocket>,
    pub stdout: CapturedStream,
    pub stderr: CapturedStream,
}

impl Worker {
    pub fn spawn_process(
        libraries: &LinkedLibraries,
        directory: &Path,
        cancellation: CancellationToken,
    ) -> io::Result<Self> {
        let (socket, worker_socket) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL_INTERVAL))?;
        let stdout = CapturedStream::new()?;
        let stderr = CapturedStream::new()?;
        let process = Command::new(&libraries.worker_executable)
            .arg(WORKER_FLAG)
            .args(&libraries.paths)
            .current_dir(directory)
            // gfortran's runtime otherwise buffers output to a file, which reorders it with the program's.
            .env("GFORTRAN_UNBUFFERED_PRECONNECTED", "y")
            .stdin(OwnedFd::from(worker_socket))
            .stdout(stdout.file.try_clone()?)
            .stderr(stderr.file.try_clone()?)
            .spawn()?;
        Ok(Self { process, connection: BufReader::new(CancellableSocket { socket, cancellation }), stdout, stderr })
    }

    pub fn send_request(&mut self, request: &Request) -> Result<Reply, WorkerError> {
        let result = write_message(&self.connection.get_ref().socket, request);
        match result.and_then(|()| read_message(&mut self.connection)) {
            Ok(Reply { value: ReplyValue::LoadError(message), .. }) => Err(WorkerError::Unavailable(message)),
            Ok(reply) => Ok(reply),
            Err(_) => Err(WorkerError::Ended(self.shut_down()?)),
        }
    }

    /// Lets the process exit normally, so that the libraries flush their files. A cancelled run kills it instead.
    pub fn shut_down(&mut self) -> io::Result<ExitStatus> {
        let CancellableSocket { socket, cancellation } = self.connection.get_ref();
        socket.shutdown(Shutdown::Write)?;
        loop {
            if let Some(status) = self.process.wait_timeout(POLL_INTERVAL)? {
                return Ok(status);
            }
            if cancellation.is_cancelled() {
                self.process.kill()?;
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // An error leaves nothing to clean up.
        let _ = self.shut_down();
    }
}
