//! Requests, their statuses, and the routines that complete them.
//!
//! A request owns its buffers from its start to the call that completes it. A send reads its buffer at the start, and a
//! receive writes its buffer in that call.

use accsim_sim::{AccessKind, BufferOwner, Site};

use super::arguments::{MpiCall, create_handle_error};
use super::buffer::Buffer;
use super::constants::{ANY_SOURCE, ANY_TAG, NULL, PROC_NULL, STATUS_SIZE, SUCCESS, UNDEFINED};
use super::error::{ErrorClass, MpiError, MpiResult};
use super::leader::{Part, PartKey};
use super::payload::Payload;
use super::point_to_point::Transfer;
use super::progress::Awaited;
use super::state::MpiState;

/// The bit of the byte count that marks a cancelled request.
const CANCELLED_BIT: u64 = 1 << 62;

#[derive(Clone, Copy)]
pub struct Status {
    pub source: i64,
    pub tag: i64,
    pub byte_count: u64,
    pub is_cancelled: bool,
}

impl Status {
    pub const EMPTY: Self = Self { source: ANY_SOURCE, tag: ANY_TAG, byte_count: 0, is_cancelled: false };
    pub const NO_PEER: Self = Self { source: PROC_NULL, ..Self::EMPTY };
}

pub enum Operation {
    Transfer(Transfer),
    /// The buffer for each part that this rank receives.
    Collective(Vec<(PartKey, Buffer)>),
    /// An operation on a window or a file, with the buffer for the reply of the rank `target` of the job.
    Remote {
        target: usize,
        result: Buffer,
    },
}

pub enum RequestState {
    /// A persistent request that has not been started.
    Inactive,
    Pending,
    /// Ready to complete, with the data for the buffer.
    Received(Status, Payload),
    Collected(Vec<Part>),
}

pub struct Request {
    pub operation: Operation,
    pub state: RequestState,
    /// The call that started it.
    pub site: Site,
    pub owner: Option<BufferOwner>,
    pub error_object: i64,
    pub is_persistent: bool,
    /// Whether the program has freed the handle, so that the request completes as soon as it is ready.
    pub is_freed: bool,
    pub test_count: u32,
}

impl MpiState {
    /// Whether the request `handle` exists and has not yet received what it waits for.
    pub fn is_pending(&self, handle: i64) -> bool {
        self.requests.get(&handle).is_some_and(|request| matches!(request.state, RequestState::Pending))
    }

    fn is_active(&self, handle: i64) -> bool {
        self.requests.get(&handle).is_some_and(|request| !matches!(request.state, RequestState::Inactive))
    }
}

impl MpiCall<'_, '_> {
    /// Returns the handle of a new request in `state`.
    pub fn create_request(&mut self, operation: Operation, state: RequestState) -> i64 {
        let handle = self.state.allocate_handle();
        let request = Request {
            operation,
            is_persistent: matches!(state, RequestState::Inactive),
            state,
            site: self.call.site,
            owner: None,
            error_object: self.error_object,
            is_freed: false,
            test_count: 0,
        };
        self.state.requests.insert(handle, request);
        handle
    }

    pub fn get_request(&mut self, handle: i64) -> MpiResult<&mut Request> {
        let request = self.state.requests.get_mut(&handle);
        request.ok_or_else(|| create_handle_error(ErrorClass::Request, "request", handle, "request"))
    }

    /// Makes the request `handle` own `inputs` and `outputs`, so that a conflicting access is a race.
    pub fn acquire_buffers(&mut self, handle: i64, inputs: &[Buffer], outputs: &[Buffer]) -> MpiResult {
        let site = self.call.site;
        let machine = self.call.machine();
        let owner = machine.create_buffer_owner();
        for (buffers, kind) in [(inputs, AccessKind::Read), (outputs, AccessKind::Write)] {
            for &span in buffers.iter().flat_map(|buffer| &buffer.0) {
                machine.acquire_buffer(&owner, span, kind, site);
            }
        }
        self.get_request(handle)?.owner = Some(owner);
        Ok(())
    }

    /// Gives `handle` to a nonblocking routine's caller. A blocking routine completes it and writes its status.
    pub fn return_request(&mut self, handle: i64, inputs: &[Buffer], outputs: &[Buffer]) -> MpiResult {
        if self.has_parameter("request") {
            self.acquire_buffers(handle, inputs, outputs)?;
            return self.write_integer("request", handle);
        }
        self.wait_until(Awaited::All(&[handle]))?;
        self.complete_with_status(handle, 0)
    }

    /// Like [`Self::return_request`], for an operation that has already ended with `status`.
    pub fn return_completed_request(&mut self, status: Status, inputs: &[Buffer], outputs: &[Buffer]) -> MpiResult {
        let operation = Operation::Remote { target: self.state.rank, result: Buffer::default() };
        let handle = self.create_request(operation, RequestState::Received(status, Payload::default()));
        self.return_request(handle, inputs, outputs)
    }

    /// Completes the ready request `handle`. Returns its status, and its error, which does not prevent the completion.
    fn complete_request(&mut self, handle: i64) -> MpiResult<(Status, MpiResult)> {
        let Some(mut request) = self.state.requests.remove(&handle) else { return Ok((Status::EMPTY, Ok(()))) };
        let machine = self.call.machine();
        if let Some(owner) = request.owner.take() {
            machine.release_buffers(owner);
        }
        let mut status = Status::EMPTY;
        let mut result = Ok(());
        match (std::mem::replace(&mut request.state, RequestState::Inactive), &request.operation) {
            (RequestState::Collected(parts), Operation::Collective(destinations)) => {
                result = super::leader::write_parts(&parts, destinations, machine, request.site);
            }
            (
                RequestState::Received(received, payload),
                Operation::Transfer(Transfer { buffer, .. }) | Operation::Remote { result: buffer, .. },
            ) => {
                buffer.write_payload(&payload, machine, request.site)?;
                status = received;
                let capacity = buffer.compute_size();
                if payload.bytes.len() as u64 > capacity {
                    status.byte_count = capacity;
                    result = Err(ErrorClass::Truncate.with_message(format!(
                        "a message of {} bytes from rank {} exceeds the receive buffer of {capacity} bytes",
                        payload.bytes.len(),
                        status.source
                    )));
                }
            }
            _ => {}
        }
        if result.is_err() {
            self.error_object = request.error_object;
        }
        if request.is_persistent && !request.is_freed {
            self.state.requests.insert(handle, request);
        }
        Ok((status, result))
    }

    /// Completes the ready request `handle`, whose status the program does not receive.
    pub fn complete_without_status(&mut self, handle: i64) -> MpiResult {
        self.complete_request(handle)?.1
    }

    /// Transfers the data of the ready request `handle`, which stays ready until the program completes it.
    pub fn complete_and_keep_request(&mut self, handle: i64) -> MpiResult<Status> {
        if !self.state.is_active(handle) {
            return Ok(Status::EMPTY);
        }
        let was_persistent = std::mem::replace(&mut self.get_request(handle)?.is_persistent, true);
        let (status, result) = self.complete_request(handle)?;
        let request = self.get_request(handle)?;
        request.is_persistent = was_persistent;
        request.state = RequestState::Received(status, Payload::default());
        result.map(|()| status)
    }

    /// Lets the request `handle` complete when it is ready. The program learns of that by other means, so its buffers
    /// are released at once.
    pub fn discard_request(&mut self, handle: i64) -> MpiResult {
        let request = self.get_request(handle)?;
        request.is_freed = true;
        if let Some(owner) = request.owner.take() {
            self.call.machine().release_buffers(owner);
        }
        if self.state.is_pending(handle) { Ok(()) } else { self.complete_without_status(handle) }
    }

    /// Completes the ready request `handle`, and writes its status at `index` if the routine has statuses.
    fn complete_with_status(&mut self, handle: i64, index: usize) -> MpiResult {
        let (status, result) = self.complete_request(handle)?;
        let code = if let Err(MpiError::Handled { code, .. }) = result { code } else { SUCCESS };
        self.write_status_with_code(index, status, code)?;
        result
    }

    pub fn write_status(&mut self, status: Status) -> MpiResult {
        self.write_status_with_code(0, status, SUCCESS)
    }

    fn write_status_with_code(&mut self, index: usize, status: Status, code: i64) -> MpiResult {
        let name = self.select_parameter(&["status", "array_of_statuses"]);
        if name.is_empty() || self.find_sentinel(name).is_some() {
            return Ok(());
        }
        let [low, high] = encode_size(status);
        for (position, field) in (index * STATUS_SIZE..).zip([status.source, status.tag, code, low, high]) {
            self.write_element(name, position, field)?;
        }
        Ok(())
    }

    /// Reads the byte count and the cancellation of the argument `status`.
    pub fn read_status(&mut self) -> MpiResult<Status> {
        if self.find_sentinel("status").is_some() {
            return Err(ErrorClass::Arg.with_message("status is MPI_STATUS_IGNORE, which has no value"));
        }
        let word = u64::from(self.read_element("status", 3)? as u32) | (self.read_element("status", 4)? as u64) << 32;
        Ok(decode_size(word))
    }

    /// Changes the byte count or the cancellation of the argument `status`, which may be undefined.
    pub fn update_status_size(&mut self, update: impl FnOnce(&mut Status)) -> MpiResult {
        let address = self.get_address("status").offset(12);
        // Undefined memory is negative.
        let mut status = decode_size(self.peek_at(address, 8).max(0) as u64);
        update(&mut status);
        let [low, high] = encode_size(status);
        self.write_element("status", 3, low).and(self.write_element("status", 4, high))
    }

    /// The handles in the argument `request` or `array_of_requests`, each valid or null.
    pub fn read_request_handles(&mut self) -> MpiResult<Vec<i64>> {
        let handles = if self.has_parameter("request") {
            vec![self.read_integer("request")?]
        } else {
            self.read_array("array_of_requests", self.select_parameter(&["count", "incount"]))?
        };
        for &handle in handles.iter().filter(|&&handle| handle != NULL) {
            self.get_request(handle)?;
        }
        Ok(handles)
    }

    /// Completes the requests at `indices` of `handles`, and writes their statuses in that order.
    fn complete_selection(&mut self, handles: &[i64], indices: &[usize]) -> MpiResult {
        let name = self.select_parameter(&["request", "array_of_requests"]);
        let mut first_error = None;
        for (position, &index) in indices.iter().enumerate() {
            match self.complete_with_status(handles[index], position) {
                Err(MpiError::Handled { message, .. }) if self.has_parameter("array_of_statuses") => {
                    first_error.get_or_insert(ErrorClass::InStatus.with_message(message));
                }
                Err(error @ MpiError::Handled { .. }) => first_error = Some(error),
                result => result?,
            }
            if handles[index] != NULL && !self.state.requests.contains_key(&handles[index]) {
                self.write_element(name, index, NULL)?;
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// Waits for one of `handles`, or tests them. Returns the indices of the ready ones, or `None` if none is active.
    fn find_ready_requests(&mut self, handles: &[i64]) -> MpiResult<Option<Vec<usize>>> {
        let active_handles: Vec<_> = handles.iter().copied().filter(|&handle| self.state.is_active(handle)).collect();
        if active_handles.is_empty() {
            return Ok(None);
        }
        if !self.wait_or_test(Awaited::Any(&active_handles))? {
            return Ok(Some(Vec::new()));
        }
        let is_ready = |&index: &usize| self.state.is_active(handles[index]) && !self.state.is_pending(handles[index]);
        Ok(Some((0..handles.len()).filter(is_ready).collect()))
    }
}

fn decode_size(word: u64) -> Status {
    Status { byte_count: word & !CANCELLED_BIT, is_cancelled: word & CANCELLED_BIT != 0, ..Status::EMPTY }
}

fn encode_size(status: Status) -> [i64; 2] {
    let word = status.byte_count | if status.is_cancelled { CANCELLED_BIT } else { 0 };
    [word as i64, (word >> 32) as i64]
}

pub fn complete_all_requests(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handles = mpi.read_request_handles()?;
    if mpi.wait_or_test(Awaited::All(&handles))? {
        mpi.complete_selection(&handles, &Vec::from_iter(0..handles.len()))?;
    }
    Ok(())
}

pub fn complete_any_request(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handles = mpi.read_request_handles()?;
    match mpi.find_ready_requests(&handles)?.as_deref() {
        Some(&[index, ..]) => {
            mpi.write_integer("index", index as i64 + mpi.get_lower_bound())?;
            mpi.complete_selection(&handles, &[index])
        }
        Some([]) => mpi.write_integer("index", UNDEFINED),
        None => {
            mpi.wait_or_test(Awaited::All(&[]))?;
            mpi.write_integer("index", UNDEFINED)?;
            mpi.write_status(Status::EMPTY)
        }
    }
}

pub fn complete_some_requests(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handles = mpi.read_request_handles()?;
    let Some(indices) = mpi.find_ready_requests(&handles)? else { return mpi.write_integer("outcount", UNDEFINED) };
    mpi.write_integer("outcount", indices.len() as i64)?;
    let lower_bound = mpi.get_lower_bound();
    mpi.write_array("array_of_indices", "incount", indices.iter().map(|&index| index as i64 + lower_bound))?;
    mpi.complete_selection(&handles, &indices)
}

/// Implements `MPI_Request_get_status`, after whose success the buffers belong to the program.
pub fn get_request_status(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handles = mpi.read_request_handles()?;
    if !mpi.wait_or_test(Awaited::All(&handles))? {
        return Ok(());
    }
    let status = mpi.complete_and_keep_request(handles[0])?;
    mpi.write_status(status)
}

pub fn set_cancellation(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let is_cancelled = mpi.read_integer("flag")? != 0;
    mpi.update_status_size(|status| status.is_cancelled = is_cancelled)
}

pub fn free_request(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_integer("request")?;
    mpi.discard_request(handle)?;
    mpi.write_integer("request", NULL)
}
