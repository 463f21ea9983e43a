//! One-sided operations (MPI 3.1, 11.3). The target performs each in the first MPI call in which it receives it.

use std::slice;

use serde::{Deserialize, Serialize};

use super::arguments::{MpiCall, create_handle_error};
use super::buffer::Buffer;
use super::constants::PROC_NULL;
use super::datatype::compute_true_bounds;
use super::element::ElementType;
use super::error::{ErrorClass, MpiResult};
use super::payload::Payload;
use super::reduction::Operator;
use super::request::{Operation, RequestState, Status};
use super::transport::PacketContent;

#[derive(Serialize, Deserialize)]
pub enum WindowAccess {
    Lock {
        is_exclusive: bool,
    },
    Unlock,
    /// `blocks` has offsets from the window's base. The reply has their old data if `is_fetched`.
    Data {
        blocks: Vec<(i64, u64)>,
        is_fetched: bool,
        update: Option<(WindowUpdate, Payload)>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum WindowUpdate {
    Replace,
    Accumulate(Operator, ElementType),
    ReplaceIfEqual(Vec<u8>),
}

impl MpiCall<'_, '_> {
    /// Sends `access` to the rank `target` of the argument `win`. Returns the request that receives into `result`.
    pub fn start_window_access(&mut self, target: usize, access: WindowAccess, result: Buffer) -> MpiResult<i64> {
        let communicator = self.read_window()?.communicator.clone();
        let job_rank = communicator.group[target];
        let request = self.create_request(Operation::Remote { target: job_rank, result }, RequestState::Pending);
        self.state
            .send_packet(job_rank, PacketContent::WindowAccess { context: communicator.context, request, access });
        let is_visible = self.has_parameter("request");
        self.read_window()?.operations.push((target, request, is_visible));
        Ok(request)
    }

    pub fn serve_window_access(
        &mut self,
        source: usize,
        context: u64,
        request: i64,
        access: WindowAccess,
    ) -> MpiResult {
        let window = self.state.windows.values_mut().find(|window| window.communicator.context == context);
        let window = window.expect("a window is freed only after all ranks have completed their operations");
        let mut granted = Vec::new();
        let mut reply = Some(Payload::default());
        match access {
            WindowAccess::Lock { is_exclusive } => {
                window.lock.waiters.push_back((source, request, is_exclusive));
                granted.extend(window.lock.grant_to_next_waiter());
                reply = None;
            }
            WindowAccess::Unlock => {
                window.lock.release();
                granted.extend(std::iter::from_fn(|| window.lock.grant_to_next_waiter()));
            }
            WindowAccess::Data { blocks, is_fetched, update } => {
                let buffer = Buffer::from_blocks(window.base, &blocks);
                let site = std::mem::replace(&mut self.call.site, window.site);
                let result = self.access_window_data(&buffer, is_fetched, update);
                self.call.site = site;
                reply = Some(result?);
            }
        }
        for (rank, handle) in granted {
            self.state.send_packet(rank, PacketContent::Reply { handle, payload: Payload::default() });
        }
        if let Some(payload) = reply {
            self.state.send_packet(source, PacketContent::Reply { handle: request, payload });
        }
        Ok(())
    }

    /// Applies `update` to `buffer`, and returns the old data if `is_fetched`.
    fn access_window_data(
        &mut self,
        buffer: &Buffer,
        is_fetched: bool,
        update: Option<(WindowUpdate, Payload)>,
    ) -> MpiResult<Payload> {
        let is_read = is_fetched || !matches!(update, Some((WindowUpdate::Replace, _)));
        let old_data = if is_read { self.read_payload(buffer)? } else { Payload::default() };
        match update {
            Some((WindowUpdate::Accumulate(operator, element), operand)) => {
                let mut new_data = old_data.clone();
                operator.combine_payloads(element, &operand, &mut new_data);
                self.write_payload(buffer, &new_data)?;
            }
            Some((WindowUpdate::ReplaceIfEqual(expected), _)) if expected != old_data.bytes => {}
            Some((_, new_data)) => self.write_payload(buffer, &new_data)?,
            None => {}
        }
        Ok(if is_fetched { old_data } else { Payload::default() })
    }

    /// The argument `{prefix}_addr`, which has one element of `datatype` unless the routine has a count for it.
    fn get_local_buffer(&mut self, prefix: &str) -> MpiResult<Buffer> {
        let [buffer, count, datatype] = ["addr", "count", "datatype"].map(|suffix| format!("{prefix}_{suffix}"));
        if self.has_parameter(&count) {
            return self.get_buffer([&buffer, &count, &datatype]);
        }
        let datatype = self.read_committed_datatype("datatype")?;
        self.get_buffer_at(&buffer, 0, 1, &datatype)
    }

    /// The blocks that the operation accesses in the window of `target`.
    fn read_target_blocks(&mut self, target: usize) -> MpiResult<Vec<(i64, u64)>> {
        let (unit, size) = self.read_window()?.check_target(target)?;
        let datatype = self.read_committed_datatype(self.select_parameter(&["target_datatype", "datatype"]))?;
        let count = if self.has_parameter("target_count") { self.read_count("target_count")? } else { 1 };
        let blocks = datatype.list_blocks(self.read_integer("target_disp")?.wrapping_mul(unit), count)?;
        match (compute_true_bounds(&blocks), size) {
            ((lower, upper), Some(size)) if lower < 0 || upper > size => {
                Err(ErrorClass::RmaRange.with_message(format!(
                    "bytes {lower} to {} are outside the window of target_rank={target}, which has {size} bytes",
                    upper.wrapping_sub(1)
                )))
            }
            _ => Ok(blocks),
        }
    }

    /// How the operation changes the target, if it does. The buffer that it compares with is added to `inputs`.
    fn read_update(&mut self, inputs: &mut Vec<Buffer>) -> MpiResult<Option<WindowUpdate>> {
        if self.has_parameter("compare_addr") {
            let buffer = self.get_local_buffer("compare")?;
            let expected = self.read_payload(&buffer)?.bytes;
            inputs.push(buffer);
            return Ok(Some(WindowUpdate::ReplaceIfEqual(expected)));
        }
        if !self.has_parameter("op") {
            return Ok(matches!(self.routine.name, "Put" | "Rput").then_some(WindowUpdate::Replace));
        }
        let handle = self.read_integer("op")?;
        let datatype = self.read_datatype(self.select_parameter(&["target_datatype", "datatype"]))?;
        match Operator::from_handle(handle) {
            Some(Operator::NoOp) => Ok(None),
            Some(Operator::Replace) => Ok(Some(WindowUpdate::Replace)),
            Some(operator) => Ok(Some(WindowUpdate::Accumulate(operator, operator.check_datatype(&datatype)?))),
            None => Err(create_handle_error(ErrorClass::Op, "op", handle, "predefined operation")),
        }
    }
}

/// Implements the puts, gets and accumulations. The request owns the local buffers until a synchronization.
pub fn access_window(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let communicator = mpi.read_window()?.communicator.clone();
    let target = match mpi.read_integer("target_rank")? {
        PROC_NULL if mpi.has_parameter("request") => return mpi.return_completed_request(Status::EMPTY, &[], &[]),
        PROC_NULL => return Ok(()),
        rank => communicator.check_rank("target_rank", rank)?,
    };
    let blocks = mpi.read_target_blocks(target)?;
    let size = blocks.iter().fold(0u64, |size, &(_, len)| size.saturating_add(len));
    let check_size = |buffer: Buffer| match buffer.compute_size() {
        local_size if local_size == size => Ok(buffer),
        local_size => {
            Err(ErrorClass::Count.with_message(format!("the origin has {local_size} bytes, but the target {size}")))
        }
    };
    let mut inputs = Vec::new();
    let mut update = None;
    if let Some(kind) = mpi.read_update(&mut inputs)? {
        let origin = check_size(mpi.get_local_buffer("origin")?)?;
        update = Some((kind, mpi.read_payload(&origin)?));
        inputs.push(origin);
    }
    let result = match mpi.routine.name {
        "Get" | "Rget" => check_size(mpi.get_local_buffer("origin")?)?,
        _ if mpi.has_parameter("result_addr") => check_size(mpi.get_local_buffer("result")?)?,
        _ => Buffer::default(),
    };
    mpi.check_output_races(&result);
    let access = WindowAccess::Data { blocks, is_fetched: !result.0.is_empty(), update };
    let handle = mpi.start_window_access(target, access, result.clone())?;
    mpi.acquire_buffers(handle, &inputs, slice::from_ref(&result))?;
    if mpi.has_parameter("request") { mpi.write_integer("request", handle) } else { Ok(()) }
}
