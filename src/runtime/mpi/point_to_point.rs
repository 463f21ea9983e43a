//! Sends, receives and probes, and the matching of messages (MPI 3.1, chapter 3).

use std::collections::VecDeque;
use std::slice;

use accsim_sim::Span;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::arguments::{MpiCall, create_handle_error};
use super::buffer::Buffer;
use super::communicator::Communicator;
use super::constants::{ANY_SOURCE, ANY_TAG, MESSAGE_NO_PROC, NULL, PROC_NULL};
use super::error::{ErrorClass, MpiResult};
use super::payload::Payload;
use super::progress::Awaited;
use super::request::{Operation, Request, RequestState, Status};
use super::transport::PacketContent;
use crate::diagnostics::AwaitedEvent;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SendMode {
    Standard,
    Buffered,
    Synchronous,
    Ready,
}

#[derive(Clone, Copy)]
pub struct Envelope {
    pub context: u64,
    /// The rank of the peer in the job, or `None` for any source.
    pub peer: Option<usize>,
    pub tag: i64,
}

impl Envelope {
    fn matches_message(self, source: usize, message: &Message) -> bool {
        self.context == message.context
            && self.peer.is_none_or(|peer| peer == source)
            && (self.tag == ANY_TAG || self.tag == message.tag)
    }

    pub fn describe_receive(self) -> AwaitedEvent {
        AwaitedEvent::Message { source: self.peer, tag: (self.tag >= 0).then_some(self.tag) }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    context: u64,
    /// The rank of the sender in the communicator.
    source: usize,
    tag: i64,
    mode: SendMode,
    /// Identifies the send in the reply that notifies its rank of the match.
    ticket: i64,
    payload: Payload,
}

impl Message {
    fn to_status(&self) -> Status {
        Status {
            source: self.source as i64,
            tag: self.tag,
            byte_count: self.payload.bytes.len() as u64,
            ..Status::EMPTY
        }
    }
}

/// A send or a receive.
#[derive(Clone)]
pub struct Transfer {
    pub buffer: Buffer,
    /// `None` if the peer is `MPI_PROC_NULL`.
    envelope: Option<Envelope>,
    /// The mode and the sender's rank in the communicator, or `None` for a receive.
    sender: Option<(SendMode, usize)>,
}

impl Transfer {
    /// A transfer with no data to or from the rank `peer` of the job, for the synchronization of a window.
    pub fn create_signal(context: u64, peer: usize, tag: i64, is_send: bool) -> Self {
        let envelope = Some(Envelope { context, peer: Some(peer), tag });
        Self { buffer: Buffer::default(), envelope, sender: is_send.then_some((SendMode::Standard, 0)) }
    }

    pub fn describe_wait(&self) -> AwaitedEvent {
        match self.envelope.expect("a transfer with no peer is never pending") {
            Envelope { peer: Some(destination), tag, .. } if self.sender.is_some() => {
                AwaitedEvent::Receive { destination, tag }
            }
            envelope => envelope.describe_receive(),
        }
    }
}

impl Request {
    /// Whether it is active, and not a transfer with `MPI_PROC_NULL`.
    pub fn has_peer(&self) -> bool {
        !matches!(self.state, RequestState::Inactive)
            && !matches!(self.operation, Operation::Transfer(Transfer { envelope: None, .. }))
    }

    pub fn is_standard_send(&self) -> bool {
        matches!(self.operation, Operation::Transfer(Transfer { sender: Some((SendMode::Standard, _)), .. }))
    }
}

#[derive(Default)]
pub struct MessageQueues {
    /// The unmatched messages with their senders' ranks in the job, and the unmatched receives, each in FIFO order.
    unexpected: VecDeque<(usize, Message)>,
    posted: VecDeque<(Envelope, i64)>,
    /// The request of each unmatched send, by its ticket. A persistent request has a new ticket for each start.
    send_tickets: HashMap<i64, i64>,
    /// The buffer of `MPI_Buffer_attach`, and the size of each unmatched message in it, by its ticket.
    attached_buffer: Span,
    buffered_sizes: HashMap<i64, u64>,
}

impl MessageQueues {
    /// The index of the first unmatched message for `envelope`.
    pub fn find_message(&self, envelope: Envelope) -> Option<usize> {
        self.unexpected.iter().position(|(source, message)| envelope.matches_message(*source, message))
    }

    fn take_message(&mut self, envelope: Envelope) -> Option<(usize, Message)> {
        self.unexpected.remove(self.find_message(envelope)?)
    }

    /// The request that `handle` is the current ticket of, or else `handle` itself.
    pub fn resolve_send_ticket(&mut self, handle: i64) -> i64 {
        self.send_tickets.remove(&handle).unwrap_or(handle)
    }

    pub fn release_attached_space(&mut self, ticket: i64) {
        self.buffered_sizes.remove(&ticket);
    }

    fn reserve_attached_space(&mut self, ticket: i64, size: u64) -> MpiResult {
        let available = self.attached_buffer.len.saturating_sub(self.buffered_sizes.values().sum());
        if size > available {
            return Err(ErrorClass::Buffer.with_message(format!(
                "a message of {size} bytes exceeds the {available} free bytes of the buffer from MPI_Buffer_attach"
            )));
        }
        self.buffered_sizes.insert(ticket, size);
        Ok(())
    }
}

impl MpiCall<'_, '_> {
    fn read_envelope(&mut self, communicator: &Communicator, peer: &str, tag: &str) -> MpiResult<Option<Envelope>> {
        let is_receive = peer == "source";
        let peer = match self.read_integer(peer)? {
            PROC_NULL => return Ok(None),
            ANY_SOURCE if is_receive => None,
            rank => Some(communicator.group[communicator.check_rank(peer, rank)?]),
        };
        match self.read_integer(tag)? {
            value if value >= 0 || is_receive && value == ANY_TAG => {
                Ok(Some(Envelope { context: communicator.context, peer, tag: value }))
            }
            value => Err(ErrorClass::Tag.with_message(format!("{tag}={value} is negative"))),
        }
    }

    /// Reads the arguments of a send in `mode`, or of a receive if that is `None`.
    fn read_transfer(&mut self, mode: Option<SendMode>) -> MpiResult<Transfer> {
        let communicator = self.read_communicator("comm")?;
        let (peer, specific_names) = match mode {
            Some(_) => ("dest", ["sendbuf", "sendcount", "sendtype", "sendtag"]),
            None => ("source", ["recvbuf", "recvcount", "recvtype", "recvtag"]),
        };
        let [buffer, count, datatype, tag] = std::array::from_fn(|position| {
            self.select_parameter(&[specific_names[position], ["buf", "count", "datatype", "tag"][position]])
        });
        let envelope = self.read_envelope(&communicator, peer, tag)?;
        let buffer = if envelope.is_some() { self.get_buffer([buffer, count, datatype])? } else { Buffer::default() };
        Ok(Transfer { buffer, envelope, sender: mode.map(|mode| (mode, communicator.rank)) })
    }

    /// Starts `transfer` as a new request, and returns its handle.
    pub fn start_new_transfer(&mut self, transfer: &Transfer) -> MpiResult<i64> {
        let handle = self.create_request(Operation::Transfer(transfer.clone()), RequestState::Pending);
        self.start_transfer(handle, transfer).map(|()| handle)
    }

    fn start_transfer(&mut self, handle: i64, transfer: &Transfer) -> MpiResult {
        let Some(envelope) = transfer.envelope else {
            return self.mark_ready(handle, RequestState::Received(Status::NO_PEER, Payload::default()));
        };
        let site = self.call.site;
        let (Some((mode, source)), Some(destination)) = (transfer.sender, envelope.peer) else {
            self.check_output_races(&transfer.buffer);
            match self.state.message_queues.take_message(envelope) {
                Some((source, message)) => self.match_message(handle, source, message)?,
                None => self.state.message_queues.posted.push_back((envelope, handle)),
            }
            return Ok(());
        };
        let payload = self.read_payload(&transfer.buffer)?;
        let ticket = self.state.allocate_handle();
        if mode == SendMode::Buffered {
            self.state.message_queues.reserve_attached_space(ticket, payload.bytes.len() as u64)?;
        }
        let message = Message { context: envelope.context, source, tag: envelope.tag, mode, ticket, payload };
        self.state.send_packet(destination, PacketContent::Message(message));
        if mode == SendMode::Buffered || mode == SendMode::Standard && self.state.buffered_sites.contains(&site) {
            return self.mark_ready(handle, RequestState::Received(Status::EMPTY, Payload::default()));
        }
        self.state.message_queues.send_tickets.insert(ticket, handle);
        self.process_packets()
    }

    /// Gives `message`, from the rank `source` of the job, to the first receive that matches it, or queues it.
    pub fn accept_message(&mut self, source: usize, message: Message) -> MpiResult {
        let posted = &mut self.state.message_queues.posted;
        let index = posted.iter().position(|(envelope, _)| envelope.matches_message(source, &message));
        if let Some((_, handle)) = index.and_then(|index| posted.remove(index)) {
            return self.match_message(handle, source, message);
        }
        if message.mode == SendMode::Ready {
            let message =
                format!("rank {source} made a ready send with tag={} before its receive was posted", message.tag);
            return Err(self.create_program_error(&message).into());
        }
        self.state.message_queues.unexpected.push_back((source, message));
        Ok(())
    }

    fn match_message(&mut self, handle: i64, source: usize, message: Message) -> MpiResult {
        self.state.send_packet(source, PacketContent::Reply { handle: message.ticket, payload: Payload::default() });
        self.mark_ready(handle, RequestState::Received(message.to_status(), message.payload))
    }
}

/// The buffers that `transfer` reads, and those that it writes.
fn split_buffers(transfer: &Transfer) -> [&[Buffer]; 2] {
    let buffers = slice::from_ref(&transfer.buffer);
    if transfer.sender.is_some() { [buffers, &[]] } else { [&[], buffers] }
}

/// Implements a send in `mode`, or a receive if that is `None`, whether it is blocking, nonblocking or persistent.
pub fn transfer_message(mpi: &mut MpiCall<'_, '_>, mode: Option<SendMode>) -> MpiResult {
    let transfer = mpi.read_transfer(mode)?;
    if mpi.routine.name.ends_with("_init") {
        let handle = mpi.create_request(Operation::Transfer(transfer), RequestState::Inactive);
        return mpi.write_integer("request", handle);
    }
    let handle = mpi.start_new_transfer(&transfer)?;
    let [inputs, outputs] = split_buffers(&transfer);
    mpi.return_request(handle, inputs, outputs)
}

pub fn exchange_messages(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let send = mpi.read_transfer(Some(SendMode::Standard))?;
    let receive = mpi.read_transfer(None)?;
    let handles = [mpi.start_new_transfer(&send)?, mpi.start_new_transfer(&receive)?];
    mpi.wait_until(Awaited::All(&handles))?;
    mpi.complete_without_status(handles[0])?;
    mpi.return_request(handles[1], &[], &[])
}

pub fn start_requests(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    for handle in mpi.read_request_handles()? {
        let site = mpi.call.site;
        let request = mpi.get_request(handle)?;
        let (Operation::Transfer(transfer), RequestState::Inactive) = (&request.operation, &request.state) else {
            return Err(ErrorClass::Request.with_message(format!("request={handle} is active or not persistent")));
        };
        let transfer = transfer.clone();
        request.state = RequestState::Pending;
        request.site = site;
        request.test_count = 0;
        // The match of an earlier start that was buffered must not complete this one.
        if transfer.sender.is_some() {
            mpi.state.message_queues.send_tickets.retain(|_, request| *request != handle);
        }
        mpi.start_transfer(handle, &transfer)?;
        let [inputs, outputs] = split_buffers(&transfer);
        mpi.acquire_buffers(handle, inputs, outputs)?;
    }
    Ok(())
}

/// An unmatched receive is cancelled. A send is not, and completes as if it were buffered.
pub fn cancel_request(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_integer("request")?;
    let Operation::Transfer(Transfer { sender, .. }) = mpi.get_request(handle)?.operation else {
        return Err(ErrorClass::Request.with_message(format!("request={handle} is not a send or a receive")));
    };
    mpi.state.message_queues.posted.retain(|&(_, posted)| posted != handle);
    let status = Status { is_cancelled: sender.is_none(), ..Status::EMPTY };
    mpi.mark_ready(handle, RequestState::Received(status, Payload::default()))
}

pub fn probe_message(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_communicator("comm")?;
    let Some(envelope) = mpi.read_envelope(&communicator, "source", "tag")? else {
        mpi.wait_or_test(Awaited::All(&[]))?;
        if mpi.has_parameter("message") {
            mpi.write_integer("message", MESSAGE_NO_PROC)?;
        }
        return mpi.write_status(Status::NO_PEER);
    };
    mpi.wait_or_test(Awaited::Message(envelope))?;
    let Some(index) = mpi.state.message_queues.find_message(envelope) else { return Ok(()) };
    mpi.write_status(mpi.state.message_queues.unexpected[index].1.to_status())?;
    if mpi.has_parameter("message")
        && let Some(message) = mpi.state.message_queues.unexpected.remove(index)
    {
        let handle = mpi.write_new_handle("message")?;
        mpi.state.probed_messages.insert(handle, message);
    }
    Ok(())
}

pub fn receive_probed_message(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let message_handle = mpi.read_integer("message")?;
    let buffer = mpi.get_buffer(["buf", "count", "datatype"])?;
    mpi.check_output_races(&buffer);
    let transfer = Transfer { buffer, envelope: None, sender: None };
    let handle = match mpi.state.probed_messages.remove(&message_handle) {
        Some((source, message)) => {
            let handle = mpi.create_request(Operation::Transfer(transfer.clone()), RequestState::Pending);
            mpi.match_message(handle, source, message).map(|()| handle)?
        }
        None if message_handle == MESSAGE_NO_PROC => mpi.start_new_transfer(&transfer)?,
        None => return Err(create_handle_error(ErrorClass::Request, "message", message_handle, "message")),
    };
    mpi.write_integer("message", NULL)?;
    mpi.return_request(handle, &[], &[transfer.buffer])
}

pub fn attach_buffer(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    if !mpi.state.message_queues.attached_buffer.start.is_null() {
        return Err(ErrorClass::Buffer.with_message("a buffer is already attached"));
    }
    mpi.state.message_queues.attached_buffer = Span::new(mpi.get_address("buffer"), mpi.read_count("size")? as u64);
    Ok(())
}

pub fn detach_buffer(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let queues = &mut mpi.state.message_queues;
    queues.buffered_sizes.clear();
    let Span { start, len } = std::mem::take(&mut queues.attached_buffer);
    // With `mpif.h` and the module `mpi`, the argument is the buffer itself.
    if mpi.get_address("buffer_addr") != start {
        mpi.write_integer("buffer_addr", start.0 as i64)?;
    }
    mpi.write_integer("size", len as i64)
}
