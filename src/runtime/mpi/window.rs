//! Windows, and the synchronization of access to them (MPI 3.1, 11.2 and 11.5).

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use accsim_sim::{Address, Site};

use super::arguments::{MpiCall, create_handle_error};
use super::communicator::Communicator;
use super::constants::*;
use super::environment::allocate_memory;
use super::error::{ErrorClass, MpiResult};
use super::group::{Group, find_member};
use super::point_to_point::Transfer;
use super::progress::Awaited;
use super::remote_access::WindowAccess;
use crate::runtime::ExecutionError;

/// The tags of the signals that open and close an exposure epoch.
const POST_TAG: i64 = -10;
const COMPLETE_TAG: i64 = -11;

pub struct Window {
    pub communicator: Rc<Communicator>,
    pub base: Address,
    flavor: i64,
    /// The call that created it, to which the accesses of other ranks are attributed.
    pub site: Site,
    /// The size in bytes and the displacement unit of each rank.
    layouts: Vec<(i64, i64)>,
    /// The target of each operation that no synchronization has completed, its request, and whether the program has that.
    pub operations: Vec<(usize, i64, bool)>,
    is_in_fence_epoch: bool,
    /// The targets of `MPI_Win_start`, and those that this rank has locked.
    started_targets: Option<Vec<usize>>,
    locked_targets: BTreeSet<usize>,
    /// The requests that `MPI_Win_wait` completes.
    exposure_requests: Option<Vec<i64>>,
    pub lock: WindowLock,
}

/// The lock of one rank's memory.
#[derive(Default)]
pub struct WindowLock {
    holder_count: usize,
    is_exclusive: bool,
    /// The rank in the job, the request and the exclusivity of each call that waits, in FIFO order.
    pub waiters: VecDeque<(usize, i64, bool)>,
}

impl WindowLock {
    pub fn release(&mut self) {
        self.holder_count -= 1;
    }

    /// Gives the lock to the first waiter if that is possible, and returns its rank and request.
    pub fn grant_to_next_waiter(&mut self) -> Option<(usize, i64)> {
        let (rank, request, is_exclusive) =
            self.waiters.pop_front_if(|waiter| self.holder_count == 0 || !(self.is_exclusive || waiter.2))?;
        self.holder_count += 1;
        self.is_exclusive = is_exclusive;
        Some((rank, request))
    }
}

impl Window {
    pub fn find_predefined_attribute(&self, keyval: i64) -> Option<i64> {
        let (size, unit) = self.layouts[self.communicator.rank];
        Some(match keyval {
            WIN_BASE => self.base.0 as i64,
            WIN_SIZE => size,
            WIN_DISP_UNIT => unit,
            WIN_CREATE_FLAVOR => self.flavor,
            WIN_MODEL => WIN_UNIFIED,
            _ => return None,
        })
    }

    /// The displacement unit of `target`, and its size unless the window is dynamic. An access epoch must include it.
    pub fn check_target(&self, target: usize) -> MpiResult<(i64, Option<i64>)> {
        let is_started = self.started_targets.as_ref().is_some_and(|targets| targets.contains(&target));
        if !self.is_in_fence_epoch && !is_started && !self.locked_targets.contains(&target) {
            return Err(ErrorClass::RmaSync.with_message(format!(
                "no MPI_Win_fence, MPI_Win_start or MPI_Win_lock has opened an access epoch for target_rank={target}"
            )));
        }
        let (size, unit) = self.layouts[target];
        Ok((unit, (self.flavor != WIN_FLAVOR_DYNAMIC).then_some(size)))
    }
}

impl MpiCall<'_, '_> {
    /// The argument `win`. It also selects the window's error handler.
    pub fn read_window(&mut self) -> MpiResult<&mut Window> {
        let handle = self.read_integer("win")?;
        let window = self.state.windows.get_mut(&handle);
        let window = window.ok_or_else(|| create_handle_error(ErrorClass::Win, "win", handle, "window"))?;
        self.error_object = handle;
        Ok(window)
    }

    /// The argument `rank`, or all ranks of the window if the routine has no such parameter.
    fn read_targets(&mut self) -> MpiResult<Vec<usize>> {
        let communicator = self.read_window()?.communicator.clone();
        if !self.has_parameter("rank") {
            return Ok((0..communicator.group.len()).collect());
        }
        match self.read_integer("rank")? {
            PROC_NULL => Ok(Vec::new()),
            rank => Ok(vec![communicator.check_rank("rank", rank)?]),
        }
    }

    /// Waits for the operations on `targets`, and completes them.
    fn complete_operations(&mut self, targets: &[usize]) -> MpiResult {
        let window = self.read_window()?;
        let operations: Vec<_> = window.operations.extract_if(.., |operation| targets.contains(&operation.0)).collect();
        self.wait_until(Awaited::All(&Vec::from_iter(operations.iter().map(|&(_, handle, _)| handle))))?;
        for (_, handle, is_visible) in operations {
            if is_visible {
                self.complete_and_keep_request(handle).map(drop)
            } else {
                self.complete_without_status(handle)
            }?;
        }
        Ok(())
    }

    /// Starts a send to each of `peers` if `is_send`, and otherwise a receive from each. Returns the requests.
    fn start_signals(&mut self, peers: &[usize], tag: i64, is_send: bool) -> MpiResult<Vec<i64>> {
        let context = self.read_window()?.communicator.context;
        peers
            .iter()
            .map(|&peer| self.start_new_transfer(&Transfer::create_signal(context, peer, tag, is_send)))
            .collect()
    }

    fn send_signals(&mut self, peers: &[usize], tag: i64) -> MpiResult {
        self.start_signals(peers, tag, true)?.into_iter().try_for_each(|handle| self.discard_request(handle))
    }

    /// The argument `group`, and the rank in the window of each of its members.
    fn read_window_group(&mut self) -> MpiResult<(Group, Vec<usize>)> {
        let communicator = self.read_window()?.communicator.clone();
        let group = self.read_group("group")?;
        let ranks: Option<_> = group.iter().map(|&member| find_member(&communicator.group, member)).collect();
        Ok((group, ranks.ok_or_else(|| ErrorClass::Group.with_message("group has a rank that win does not have"))?))
    }
}

pub fn create_window(mpi: &mut MpiCall<'_, '_>, flavor: i64) -> MpiResult {
    let parent = mpi.read_communicator("comm")?;
    if flavor == WIN_FLAVOR_SHARED && parent.group.len() > 1 {
        return Err(ExecutionError::unsupported("memory that several MPI ranks share").into());
    }
    let layout = match flavor {
        WIN_FLAVOR_DYNAMIC => [0, 1],
        _ => [mpi.read_count("size")? as i64, mpi.read_count("disp_unit")? as i64],
    };
    let base = match flavor {
        WIN_FLAVOR_CREATE => mpi.get_address("base"),
        WIN_FLAVOR_DYNAMIC => Address::NULL,
        _ => allocate_memory(mpi)?,
    };
    let window = Window {
        communicator: Rc::new(mpi.state.duplicate_communicator(&parent)),
        base,
        flavor,
        site: mpi.call.site,
        layouts: Vec::new(),
        operations: Vec::new(),
        is_in_fence_epoch: false,
        started_targets: None,
        locked_targets: BTreeSet::new(),
        exposure_requests: None,
        lock: WindowLock::default(),
    };
    // Another rank may access the window before this call returns.
    let handle = mpi.write_new_handle("win")?;
    mpi.state.windows.insert(handle, window);
    let layouts = mpi.gather_integers(&parent, &layout)?;
    mpi.read_window()?.layouts = layouts.iter().map(|layout| (layout[0], layout[1])).collect();
    Ok(())
}

pub fn query_shared_memory(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let window = mpi.read_window()?;
    if window.flavor != WIN_FLAVOR_SHARED {
        return Err(ErrorClass::RmaFlavor.with_message("win is not from MPI_Win_allocate_shared"));
    }
    let (size, unit) = window.layouts[0];
    let values = [("size", size), ("disp_unit", unit), ("baseptr", window.base.0 as i64)];
    values.into_iter().try_for_each(|(name, value)| mpi.write_integer(name, value))
}

pub fn free_window(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let window = mpi.read_window()?;
    if !window.operations.is_empty() || !window.locked_targets.is_empty() {
        return Err(ErrorClass::RmaSync.with_message("win has an access epoch that is not complete"));
    }
    let Window { base, flavor, .. } = *window;
    let communicator = window.communicator.clone();
    let handle = mpi.error_object;
    mpi.synchronize_ranks(&communicator)?;
    mpi.release_object(handle)?;
    mpi.state.windows.remove(&handle);
    if matches!(flavor, WIN_FLAVOR_ALLOCATE | WIN_FLAVOR_SHARED) {
        mpi.call.free_heap(base)?;
    }
    mpi.write_integer("win", NULL)
}

pub fn execute_fence(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let targets = mpi.read_targets()?;
    mpi.complete_operations(&targets)?;
    let has_successor = mpi.read_integer("assert")? & MODE_NOSUCCEED == 0;
    let window = mpi.read_window()?;
    window.is_in_fence_epoch = has_successor;
    let communicator = window.communicator.clone();
    mpi.synchronize_ranks(&communicator)
}

pub fn lock_targets(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let targets = mpi.read_targets()?;
    let is_exclusive = mpi.has_parameter("lock_type") && mpi.read_integer("lock_type")? == LOCK_EXCLUSIVE;
    for &target in &targets {
        if !mpi.read_window()?.locked_targets.insert(target) {
            return Err(ErrorClass::RmaSync.with_message(format!("rank {target} is already locked")));
        }
        mpi.start_window_access(target, WindowAccess::Lock { is_exclusive }, Default::default())?;
    }
    mpi.complete_operations(&targets)
}

pub fn unlock_targets(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let targets = mpi.read_targets()?;
    for &target in &targets {
        if !mpi.read_window()?.locked_targets.remove(&target) {
            return Err(ErrorClass::RmaSync.with_message(format!("rank {target} is not locked")));
        }
        mpi.start_window_access(target, WindowAccess::Unlock, Default::default())?;
    }
    flush_targets(mpi)
}

/// It also polls, since a rank may flush in a loop until another rank changes its own window.
pub fn flush_targets(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let targets = mpi.read_targets()?;
    mpi.poll_other_ranks()?;
    mpi.complete_operations(&targets)
}

pub fn post_exposure(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let (origins, _) = mpi.read_window_group()?;
    mpi.send_signals(&origins, POST_TAG)?;
    let requests = mpi.start_signals(&origins, COMPLETE_TAG, false)?;
    mpi.read_window()?.exposure_requests = Some(requests);
    Ok(())
}

pub fn start_access(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let (group, targets) = mpi.read_window_group()?;
    let requests = mpi.start_signals(&group, POST_TAG, false)?;
    mpi.wait_until(Awaited::All(&requests))?;
    mpi.read_window()?.started_targets = Some(targets);
    requests.into_iter().try_for_each(|handle| mpi.complete_without_status(handle))
}

pub fn complete_access(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let window = mpi.read_window()?;
    let targets = window.started_targets.take();
    let targets = targets.ok_or_else(|| ErrorClass::RmaSync.with_message("no MPI_Win_start has opened an epoch"))?;
    let members: Vec<_> = targets.iter().map(|&target| window.communicator.group[target]).collect();
    mpi.complete_operations(&targets)?;
    mpi.send_signals(&members, COMPLETE_TAG)
}

/// Implements `MPI_Win_wait` and `MPI_Win_test`.
pub fn complete_exposure(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let requests = mpi.read_window()?.exposure_requests.clone();
    let requests = requests.ok_or_else(|| ErrorClass::RmaSync.with_message("no MPI_Win_post has opened an epoch"))?;
    if !mpi.wait_or_test(Awaited::All(&requests))? {
        return Ok(());
    }
    mpi.read_window()?.exposure_requests = None;
    requests.into_iter().try_for_each(|handle| mpi.complete_without_status(handle))
}
