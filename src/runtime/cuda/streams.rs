//! Streams and events. Each is an activity queue, so races with OpenACC's queues are found.

use std::time::Instant;

use accsim_sim::{Async, WaitArgument};
use hashbrown::HashMap;

use super::arguments::{get_int, set_output};
use super::handles::HandleTable;
use super::{NOT_READY, SUCCESS};
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

/// The queue numbers of streams and of events start here, far above those that programs choose.
const FIRST_STREAM_QUEUE: u64 = 1_000_000_000;
const FIRST_EVENT_QUEUE: u64 = 2_000_000_000;

pub struct StreamTable {
    streams: HandleTable<Async>,
    /// The stream of each OpenACC queue that has one.
    queue_streams: HashMap<Async, i64>,
    /// The time at which each event was last recorded.
    events: HandleTable<Option<Instant>>,
}

impl Default for StreamTable {
    fn default() -> Self {
        Self { streams: HandleTable::new("stream"), queue_streams: HashMap::new(), events: HandleTable::new("event") }
    }
}

impl StreamTable {
    /// The default stream, whose handle is 0, is the synchronous queue.
    pub fn get_queue(&mut self, stream: i64) -> Result<Async> {
        if stream == 0 { Ok(Async::Sync) } else { self.streams.get_mut(stream).copied() }
    }

    /// The queue of the stream at `index`, which may be omitted.
    pub fn get_queue_argument(&mut self, call: &mut RoutineCall<'_>, index: usize) -> Result<Async> {
        self.get_queue(if index < call.argument_count() { get_int(call, index)? } else { 0 })
    }

    pub fn create_stream(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        let queue = Async::Queue(FIRST_STREAM_QUEUE + self.streams.get_next_handle() as u64);
        set_output(call, 0, 8, self.streams.insert(queue)).map(|()| SUCCESS)
    }

    pub fn destroy_stream(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.streams.remove(get_int(call, 0)?).map(|()| SUCCESS)
    }

    /// Implements `acc_get_cuda_stream`.
    pub fn get_stream(&mut self, call: &mut RoutineCall<'_>) -> Result<i64> {
        let queue = get_async_argument(call)?;
        if queue == Async::Sync {
            return Ok(0);
        }
        Ok(*self.queue_streams.entry(queue).or_insert_with(|| self.streams.insert(queue)))
    }

    /// Implements `acc_set_cuda_stream`: later work on the stream goes to the queue, after the stream's earlier work.
    pub fn set_stream(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        let queue = get_async_argument(call)?;
        let stream = get_int(call, 1)?;
        let old_queue = self.get_queue(stream)?;
        if old_queue != queue {
            if stream == 0 || self.queue_streams.get(&old_queue) == Some(&stream) {
                return Err(ExecutionError::unsupported("one CUDA stream for several activity queues"));
            }
            wait_for_queue(call, old_queue, queue);
            *self.streams.get_mut(stream)? = queue;
            self.queue_streams.insert(queue, stream);
        }
        Ok(SUCCESS)
    }

    pub fn create_event(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        set_output(call, 0, 8, self.events.insert(None)).map(|()| SUCCESS)
    }

    pub fn destroy_event(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        self.events.remove(get_int(call, 0)?).map(|()| SUCCESS)
    }

    /// The queue of an event waits for each stream on which the event is recorded.
    pub fn get_event_queue(&mut self, call: &mut RoutineCall<'_>, index: usize) -> Result<Async> {
        let event = get_int(call, index)?;
        self.events.get_mut(event).map(|_| Async::Queue(FIRST_EVENT_QUEUE + event as u64))
    }

    pub fn record_event(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        *self.events.get_mut(get_int(call, 0)?)? = Some(Instant::now());
        let event_queue = self.get_event_queue(call, 0)?;
        let queue = self.get_queue_argument(call, 1)?;
        Ok(wait_for_queue(call, queue, event_queue))
    }

    pub fn get_elapsed_time(&mut self, call: &mut RoutineCall<'_>) -> Result<i32> {
        let start = *self.events.get_mut(get_int(call, 1)?)?;
        let end = *self.events.get_mut(get_int(call, 2)?)?;
        let (start, end) =
            start.zip(end).ok_or_else(|| ExecutionError::program_error("the event was never recorded"))?;
        let milliseconds = 1e3 * end.duration_since(start).as_secs_f32();
        call.write_bytes(call.get_address(0), &milliseconds.to_le_bytes()).map(|()| SUCCESS)
    }
}

/// The queue that the first argument selects, with the default queue resolved.
fn get_async_argument(call: &mut RoutineCall<'_>) -> Result<Async> {
    let queue = Async::from_value(get_int(call, 0)?, call.site)?;
    Ok(if queue == Async::Noval { call.machine().default_async() } else { queue })
}

/// Makes `waiter` wait for `queue`. If `waiter` is the synchronous queue, the host waits.
pub fn wait_for_queue(call: &mut RoutineCall<'_>, queue: Async, waiter: Async) -> i32 {
    let site = call.site;
    call.machine().wait_for_queues(&WaitArgument::for_queue(queue), waiter, site);
    SUCCESS
}

pub fn test_queue(call: &mut RoutineCall<'_>, queue: Async) -> i32 {
    let site = call.site;
    if call.machine().test_queues(&WaitArgument::for_queue(queue), site) { SUCCESS } else { NOT_READY }
}
