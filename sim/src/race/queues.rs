//! Activity queues (2.16), and the happens-before relation between their operations.
//!
//! Queued operations execute immediately, in program order. Vector clocks record the order that a real device
//! guarantees: a wait ends the current epoch of the awaited queue, and merges that queue's clock into the waiter's.

use std::collections::{BTreeMap, VecDeque};

use rpds::RedBlackTreeMapSync;

use crate::diagnostics::{Error, ErrorKind, Queue, Result};
use crate::memory::Site;

/// The number of the initial default queue (ASY-9). It is large, so that a program's own numbers do not alias it.
const INITIAL_DEFAULT_QUEUE: u64 = 1 << 30;

/// The number of tests that fail after the last operation on a queue, so that a bounded poll is no wait (ASY-11).
const FAILED_TEST_COUNT: u32 = 8;
/// The limit of consecutive failed tests, so that a loop that both enqueues and polls terminates.
const MAX_FAILED_TEST_COUNT: u32 = 1000;

/// The argument of an `async` clause (ASY-1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Async {
    Sync,
    /// The current default queue.
    Noval,
    /// The initial default queue.
    Default,
    Queue(u64),
}

impl Async {
    /// Decodes `acc_async_sync`, `acc_async_default`, `acc_async_noval` or a queue number (ASY-10, AMB-14).
    #[inline]
    pub fn from_value(value: i64, site: Site) -> Result<Self> {
        match value {
            0.. => Ok(Self::Queue(value as u64)),
            -1 => Ok(Self::Sync),
            -3 => Ok(Self::Default),
            -4 => Ok(Self::Noval),
            _ => Err(Error::new(site, ErrorKind::InvalidAsync(value))),
        }
    }

    pub fn value(self) -> i64 {
        match self {
            Self::Queue(number) => number as i64,
            Self::Sync => -1,
            Self::Default => -3,
            Self::Noval => -4,
        }
    }
}

/// The argument of a `wait` directive or clause (ASY-7).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitArgument {
    /// The validated `devnum:` modifier, or `None` for the current device.
    pub device: Option<usize>,
    /// `None` for all queues.
    pub queues: Option<Vec<Async>>,
}

impl WaitArgument {
    pub fn for_all_queues() -> Self {
        Self { device: None, queues: None }
    }

    pub fn for_queue(queue: Async) -> Self {
        Self { device: None, queues: Some(vec![queue]) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QueueId(usize);

/// The operations on one queue between two waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Epoch {
    pub queue: QueueId,
    pub number: u64,
}

/// The last epoch of each queue that happens before some operation. It is a persistent map, so a clone is O(1).
#[derive(Clone, Debug, Default)]
struct VectorClock(RedBlackTreeMapSync<QueueId, u64>);

impl VectorClock {
    fn includes_epoch(&self, epoch: Epoch) -> bool {
        self.0.get(&epoch.queue).is_some_and(|&last| last >= epoch.number)
    }

    fn with_epoch(&self, epoch: Epoch) -> Self {
        Self(self.0.insert(epoch.queue, epoch.number))
    }

    /// Takes the maximum of each component, in time proportional to the size of the smaller clock.
    fn merge_clock(&mut self, mut other: Self) {
        if self.0.size() <= other.0.size() {
            std::mem::swap(self, &mut other);
        }
        for (&queue, &number) in &other.0 {
            if !self.includes_epoch(Epoch { queue, number }) {
                self.0.insert_mut(queue, number);
            }
        }
    }
}

#[derive(Debug)]
struct QueueState {
    name: Queue,
    epoch_number: u64,
    /// Whether a wait has ended the current epoch, so that the next operation starts a new one.
    is_epoch_closed: bool,
    /// The last epoch that the host has waited for. It happens before every later operation on any queue.
    completed_epoch_number: u64,
    /// The epochs of other queues that this queue has waited for, directly or transitively.
    clock: VectorClock,
    /// The direct waits in uncompleted epochs: this queue's epoch number at the wait, and the awaited epoch.
    pending_waits: VecDeque<(u64, Epoch)>,
    /// The number of tests since the queue was last idle, and that number at its last operation.
    test_count: u32,
    test_count_at_enqueue: u32,
}

#[derive(Debug)]
pub(super) struct ActivityQueues {
    states: Vec<QueueState>,
    ids: BTreeMap<Queue, QueueId>,
    /// The queues that have operations which the host has not waited for.
    busy_queues: BTreeMap<Queue, QueueId>,
    default_async: Async,
    /// The queues of completed requests, which later requests reuse.
    idle_request_queues: Vec<QueueId>,
}

impl Default for ActivityQueues {
    fn default() -> Self {
        let default_async = Async::Queue(INITIAL_DEFAULT_QUEUE);
        Self {
            states: Vec::new(),
            ids: BTreeMap::new(),
            busy_queues: BTreeMap::new(),
            default_async,
            idle_request_queues: Vec::new(),
        }
    }
}

impl ActivityQueues {
    pub fn queue_name(&self, queue: QueueId) -> Queue {
        let name = self.states[queue.0].name;
        if name.device == Queue::REQUEST.device { Queue::REQUEST } else { name }
    }

    pub fn current_epoch(&self, queue: QueueId) -> Epoch {
        Epoch { queue, number: self.states[queue.0].epoch_number }
    }

    pub fn default_async(&self) -> Async {
        self.default_async
    }

    /// Implements ASY-9.
    pub fn set_default_async(&mut self, queue: Async) {
        match queue {
            Async::Noval => {}
            Async::Default => self.default_async = Async::Queue(INITIAL_DEFAULT_QUEUE),
            Async::Sync | Async::Queue(_) => self.default_async = queue,
        }
    }

    /// Whether `epoch` happens before an operation that starts now on `queue`, or on the host for `None` (ASY-2).
    #[inline]
    pub fn happens_before(&self, epoch: Epoch, queue: Option<QueueId>) -> bool {
        queue.is_some_and(|queue| queue == epoch.queue || self.states[queue.0].clock.includes_epoch(epoch))
            || self.states[epoch.queue.0].completed_epoch_number >= epoch.number
    }

    fn resolve_queue(&self, queue: Async, device: usize) -> Option<Queue> {
        match queue {
            Async::Sync => None,
            Async::Noval => self.resolve_queue(self.default_async, device),
            Async::Default | Async::Queue(INITIAL_DEFAULT_QUEUE) => Some(Queue { device, number: None }),
            Async::Queue(number) => Some(Queue { device, number: Some(number) }),
        }
    }

    /// Starts an operation on `queue` of `device`. Returns `None` if the operation is synchronous.
    pub fn enqueue_operation(&mut self, queue: Async, device: usize) -> Option<QueueId> {
        let name = self.resolve_queue(queue, device)?;
        let id = *self.ids.entry(name).or_insert_with(|| {
            self.states.push(QueueState {
                name,
                epoch_number: 0,
                is_epoch_closed: true,
                completed_epoch_number: 0,
                clock: VectorClock::default(),
                pending_waits: VecDeque::new(),
                test_count: 0,
                test_count_at_enqueue: 0,
            });
            QueueId(self.states.len() - 1)
        });
        let state = &mut self.states[id.0];
        if std::mem::take(&mut state.is_epoch_closed) {
            state.epoch_number += 1;
            self.busy_queues.insert(name, id);
        }
        state.test_count_at_enqueue = state.test_count;
        Some(id)
    }

    /// Starts a request on a queue of its own, which belongs to no device, so that no `wait` selects it.
    pub fn begin_request(&mut self) -> QueueId {
        let reused_number = self.idle_request_queues.pop().and_then(|queue| self.states[queue.0].name.number);
        let queue = Async::Queue(reused_number.unwrap_or(self.states.len() as u64));
        self.enqueue_operation(queue, Queue::REQUEST.device).expect("a numbered queue is asynchronous")
    }

    /// Returns the epoch of the request on `queue`, which the caller must complete.
    pub fn end_request(&mut self, queue: QueueId) -> Epoch {
        self.idle_request_queues.push(queue);
        self.close_epoch(queue)
    }

    /// The busy queues that `argument` selects.
    pub fn find_busy_queues(&self, argument: &WaitArgument, current_device: usize) -> Vec<QueueId> {
        let device = argument.device.unwrap_or(current_device);
        let Some(queues) = &argument.queues else {
            return self.busy_queues.iter().filter(|(name, _)| name.device == device).map(|(_, &id)| id).collect();
        };
        let names = queues.iter().filter_map(|&queue| self.resolve_queue(queue, device));
        names.filter_map(|name| self.busy_queues.get(&name).copied()).collect()
    }

    /// Counts one test of each queue that `argument` selects. Returns whether all have finished (ASY-11).
    pub fn poll_queues(&mut self, argument: &WaitArgument, current_device: usize) -> bool {
        let mut are_all_finished = true;
        for queue in self.find_busy_queues(argument, current_device) {
            let state = &mut self.states[queue.0];
            state.test_count = state.test_count.saturating_add(1);
            are_all_finished &= state.test_count - state.test_count_at_enqueue > FAILED_TEST_COUNT
                || state.test_count > MAX_FAILED_TEST_COUNT;
        }
        are_all_finished
    }

    /// Ends the current epoch of `queue`, and returns it.
    pub fn close_epoch(&mut self, queue: QueueId) -> Epoch {
        self.states[queue.0].is_epoch_closed = true;
        self.current_epoch(queue)
    }

    /// Orders `epoch` before the later operations of `waiter` (ASY-8).
    pub fn add_dependency(&mut self, epoch: Epoch, waiter: QueueId) {
        let awaited_clock = self.states[epoch.queue.0].clock.with_epoch(epoch);
        let state = &mut self.states[waiter.0];
        state.clock.merge_clock(awaited_clock);
        state.pending_waits.push_back((state.epoch_number, epoch));
    }

    /// Records that the host has waited for `epoch` and its dependencies. Calls `on_completed` for each of them.
    pub fn complete_epoch(&mut self, epoch: Epoch, mut on_completed: impl FnMut(Epoch)) {
        let mut worklist = vec![epoch];
        while let Some(epoch) = worklist.pop() {
            let state = &mut self.states[epoch.queue.0];
            if epoch.number <= state.completed_epoch_number {
                continue;
            }
            state.completed_epoch_number = epoch.number;
            if epoch.number == state.epoch_number {
                self.busy_queues.remove(&state.name);
                state.clock = VectorClock::default();
                state.test_count = 0;
            }
            while let Some((_, awaited)) = state.pending_waits.pop_front_if(|(number, _)| *number <= epoch.number) {
                worklist.push(awaited);
            }
            on_completed(epoch);
        }
    }
}
