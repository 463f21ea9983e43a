//! The transport of a process that `mpirun` or `srun` started as one rank. Each round is one all-to-all exchange.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use accsim_native::mpi::SystemMpi;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::transport::{Delivery, JobCondition, Packet, RankState, Transport, classify_round};
use crate::runtime::{ExecutionError, Result};

const OPEN_MPI_LIBRARIES: &[&str] = &["libmpi.so.40", "libmpi.so"];
const MPICH_LIBRARIES: &[&str] =
    &["libmpich.so.12", "libmpi.so.12", "libmpi_gnu.so.12", "libmpi_cray.so.12", "libmpi.so"];

/// For each way to start a job: the variables that hold the rank and the rank count, and the libraries that it suits.
const LAUNCHERS: [(&str, &str, &[&str]); 4] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", OPEN_MPI_LIBRARIES),
    ("PMI_RANK", "PMI_SIZE", MPICH_LIBRARIES),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS", OPEN_MPI_LIBRARIES),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", MPICH_LIBRARIES),
];

/// The launcher's parameters for this process.
#[derive(Clone, Copy)]
pub struct Launcher {
    pub rank: usize,
    pub rank_count: usize,
    libraries: &'static [&'static str],
}

impl Launcher {
    /// `None` unless this process is one of several that a launcher started.
    pub fn from_environment() -> Option<Self> {
        let read_variable = |name| env::var(name).ok()?.parse().ok();
        let launcher = LAUNCHERS.into_iter().find_map(|(rank, rank_count, libraries)| {
            Some(Self { rank: read_variable(rank)?, rank_count: read_variable(rank_count)?, libraries })
        });
        launcher.filter(|launcher| launcher.rank_count > 1)
    }

    /// Joins the job through `library`, or else through the first usual one that loads.
    pub fn join_job(self, library: Option<&Path>) -> Result<LaunchedJob, String> {
        let names =
            library.map_or_else(|| self.libraries.iter().map(OsStr::new).collect(), |path| vec![path.as_os_str()]);
        for &name in &names {
            let Ok(system) = SystemMpi::initialize(name) else { continue };
            if system.get_rank_count() != self.rank_count {
                let counts = format!("{} of the launcher's {} ranks", system.get_rank_count(), self.rank_count);
                return Err(format!("`{}` finds only {counts}, so it belongs to another launcher", name.display()));
            }
            return Ok(LaunchedJob(Mutex::new(system)));
        }
        Err(format!("cannot load an MPI library as `{}`", names.join(OsStr::new("` or `")).display()))
    }
}

/// The membership of this process in a job.
#[derive(Debug)]
pub struct LaunchedJob(Mutex<SystemMpi>);

impl LaunchedJob {
    fn lock_library(&self) -> MutexGuard<'_, SystemMpi> {
        self.0.lock().expect("a panic ends the run")
    }

    pub fn get_rank(&self) -> usize {
        self.lock_library().get_rank()
    }

    pub fn get_rank_count(&self) -> usize {
        self.lock_library().get_rank_count()
    }

    /// Sends each of `values` to the rank at its index, and returns the value from each rank. All ranks call it.
    pub fn exchange_values<T: Serialize + DeserializeOwned>(&self, values: &[T]) -> Result<Vec<T>> {
        let messages: Vec<_> = values.iter().map(|value| postcard::to_vec(value).expect("a vector can grow")).collect();
        let messages = self.lock_library().exchange_messages(&messages);
        let messages =
            messages.ok_or_else(|| ExecutionError::unsupported("MPI messages of 2 GiB at once, under a launcher"))?;
        let values = messages.iter().map(|message| postcard::from_bytes(message).ok()).collect::<Option<_>>();
        values.ok_or_else(|| ExecutionError::unsupported("a job whose ranks do not all run this version of accsim"))
    }

    /// Waits for all ranks. The thread that joined the job must call it.
    pub fn finalize(self) {
        self.0.into_inner().expect("a panic ends the run").finalize();
    }
}

/// The message from one rank to another at the end of a round.
#[derive(Serialize, Deserialize)]
struct RoundMessage {
    state: RankState,
    /// Whether it has a packet for any rank.
    has_packets: bool,
    packets: Vec<Packet>,
}

pub struct LauncherTransport {
    job: Arc<LaunchedJob>,
    /// Whether a rank has failed or all have exited, so that no round follows.
    has_job_ended: bool,
}

impl LauncherTransport {
    pub fn new(job: Arc<LaunchedJob>) -> Self {
        Self { job, has_job_ended: false }
    }

    fn exchange_packets(&mut self, packets: Vec<(usize, Packet)>, state: RankState) -> Result<Delivery> {
        let has_packets = !packets.is_empty();
        let create_message = |_| RoundMessage { state, has_packets, packets: Vec::new() };
        let mut messages: Vec<_> = (0..self.get_rank_count()).map(create_message).collect();
        packets.into_iter().for_each(|(destination, packet)| messages[destination].packets.push(packet));
        self.has_job_ended = true;
        let messages = self.job.exchange_values(&messages)?;
        let states: Vec<_> = messages.iter().map(|message| message.state).collect();
        let condition = classify_round(&states, messages.iter().any(|message| message.has_packets));
        self.has_job_ended =
            matches!(condition, Some(JobCondition::Aborted)) || !states.iter().any(|state| state.is_in_job());
        let mut inbox = Vec::new();
        for (source, message) in messages.into_iter().enumerate() {
            inbox.extend(message.packets.into_iter().map(|packet| (source, packet)));
        }
        Ok(condition.map_or(Ok(inbox), Err))
    }
}

impl Transport for LauncherTransport {
    fn get_rank(&self) -> usize {
        self.job.get_rank()
    }

    fn get_rank_count(&self) -> usize {
        self.job.get_rank_count()
    }

    fn is_in_process(&self) -> bool {
        false
    }

    fn end_round(&mut self, packets: Vec<(usize, Packet)>, state: RankState) -> Result<Delivery> {
        if self.has_job_ended { Ok(Err(JobCondition::Aborted)) } else { self.exchange_packets(packets, state) }
    }

    /// The process takes part in every round until the job ends.
    fn leave_job(&mut self, mut packets: Vec<(usize, Packet)>, state: RankState) {
        while !self.has_job_ended && self.exchange_packets(std::mem::take(&mut packets), state).is_ok() {}
    }
}
