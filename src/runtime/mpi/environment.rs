//! Initialization, finalization and the clock (MPI 3.1, chapter 8).

use std::time::{Duration, Instant};

use accsim_sim::Address;

use super::arguments::MpiCall;
use super::constants::{COMM_SELF, COMM_WORLD};
use super::error::{ErrorClass, MpiResult};
use super::state::MpiState;
use super::transport::RankState;
use crate::runtime::{CancellationToken, ExecutionError, Result};

/// The time by which each reading advances a simulated clock, so that a loop that waits for some time ends.
const SIMULATED_TICK: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Uninitialized,
    Initialized,
    Finalized,
    Aborted,
}

pub enum Clock {
    Real(Instant),
    /// It also advances by the time that the program sleeps.
    Simulated {
        elapsed: Duration,
        cancellation: CancellationToken,
    },
}

impl Clock {
    pub fn new(is_simulated: bool, cancellation: CancellationToken) -> Self {
        if is_simulated {
            Self::Simulated { elapsed: Duration::ZERO, cancellation }
        } else {
            Self::Real(Instant::now())
        }
    }

    pub fn read_seconds(&mut self) -> f64 {
        match self {
            Self::Real(start_time) => start_time.elapsed().as_secs_f64(),
            Self::Simulated { elapsed, cancellation } => {
                *elapsed += SIMULATED_TICK;
                (*elapsed + cancellation.get_sleep_time()).as_secs_f64()
            }
        }
    }
}

pub fn check_initialization(mpi: &MpiCall<'_, '_>) -> Result<()> {
    const ALWAYS_VALID: [&str; 7] =
        ["Abort", "Init", "Init_thread", "Initialized", "Finalized", "Get_version", "Get_library_version"];
    match mpi.state.phase {
        Phase::Initialized => Ok(()),
        _ if ALWAYS_VALID.contains(&mpi.routine.name) => Ok(()),
        Phase::Uninitialized => Err(mpi.create_program_error("called before MPI_Init")),
        Phase::Finalized => Err(mpi.create_program_error("called after MPI_Finalize")),
        // An exit handler is running, which `MPI_Abort` need not have run.
        Phase::Aborted => Err(ExecutionError::exit(mpi.state.abort_status)),
    }
}

pub fn initialize_library(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    if mpi.state.phase != Phase::Uninitialized {
        return Err(mpi.create_program_error("MPI is already initialized").into());
    }
    mpi.state.phase = Phase::Initialized;
    if mpi.has_parameter("required") {
        mpi.state.thread_level = mpi.read_integer("required")?;
        mpi.write_integer("provided", mpi.state.thread_level)?;
    }
    Ok(())
}

pub fn finalize_library(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.release_object(COMM_SELF)?;
    let world = mpi.state.communicators[&COMM_WORLD].clone();
    mpi.synchronize_ranks(&world)?;
    for request in std::mem::take(&mut mpi.state.requests).into_values() {
        request.owner.into_iter().for_each(|owner| mpi.call.machine().release_buffers(owner));
    }
    mpi.state.phase = Phase::Finalized;
    // The leader's replies must not wait until it exits.
    if mpi.state.outbox.is_empty() { Ok(()) } else { mpi.poll_other_ranks() }
}

pub fn abort_job(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    mpi.state.abort_status = mpi.read_integer("errorcode")? as i32;
    mpi.state.phase = Phase::Aborted;
    Err(ExecutionError::exit(mpi.state.abort_status).into())
}

pub fn check_exit(state: &MpiState, status: i32) -> Result<()> {
    if state.phase == Phase::Initialized && state.rank_count > 1 && status == 0 {
        return Err(ExecutionError::program_error("the program exits without calling MPI_Finalize"));
    }
    Ok(())
}

pub fn leave_job(state: &mut MpiState, exit_status: Option<i32>) {
    let is_normal = matches!((state.phase, exit_status), (Phase::Finalized, Some(_)) | (Phase::Uninitialized, Some(0)));
    let packets = std::mem::take(&mut state.outbox);
    state.transport.leave_job(packets, if is_normal { RankState::Exited } else { RankState::Failed });
}

pub fn get_processor_name(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let name = if mpi.state.transport.is_in_process() { "accsim".into() } else { gethostname::gethostname() };
    mpi.write_text("name", name.as_encoded_bytes())
}

pub fn get_address(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let address = if mpi.find_sentinel("location").is_some() { Address::NULL } else { mpi.get_address("location") };
    mpi.write_integer("address", address.0 as i64)
}

/// Allocates `size` bytes, and assigns their address to `baseptr`.
pub fn allocate_memory(mpi: &mut MpiCall<'_, '_>) -> MpiResult<Address> {
    let size = mpi.read_count("size")?;
    let address = mpi.call.allocate_or_null(size as u64)?;
    if address.is_null() {
        return Err(ErrorClass::NoMem.with_message(format!("size={size} exceeds the available memory")));
    }
    mpi.write_integer("baseptr", address.0 as i64).map(|()| address)
}
