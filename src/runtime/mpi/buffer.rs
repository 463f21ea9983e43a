//! The memory that a buffer argument selects. It is accessed in the memory space of its address, as in a GPU-aware MPI.

use accsim_sim::{AccessKind, Address, Machine, Site, Span};

use super::arguments::MpiCall;
use super::constants::Sentinel;
use super::datatype::Datatype;
use super::error::{ErrorClass, MpiResult};
use super::payload::Payload;
use crate::abi::descriptor::Descriptor;

/// Spans in message order.
#[derive(Clone, Default)]
pub struct Buffer(pub Vec<Span>);

impl Buffer {
    /// `blocks` has offsets from `base`, and lengths.
    pub fn from_blocks(base: Address, blocks: &[(i64, u64)]) -> Self {
        Self(blocks.iter().map(|&(offset, len)| Span::new(base.offset(offset), len)).collect())
    }

    pub fn compute_size(&self) -> u64 {
        self.0.iter().fold(0, |total, span| total.saturating_add(span.len))
    }

    /// Reports the race of an access of `kind` with a queue or a pending request.
    pub fn check_races(&self, machine: &mut Machine, kind: AccessKind, site: Site) {
        self.0.iter().for_each(|&span| machine.check_buffer_races(span, kind, site));
    }

    /// Copies the data. Stale bytes and races are reported, and undefined bytes remain undefined.
    pub fn read_payload(&self, machine: &mut Machine, site: Site) -> MpiResult<Payload> {
        self.check_races(machine, AccessKind::Read, site);
        let mut payload = Payload::default();
        for &span in &self.0 {
            machine.read_buffer(span, &mut payload.bytes, Some(&mut payload.undefined), site)?;
        }
        Ok(payload)
    }

    /// Writes as much of `payload` as fits. The races must have been checked when the operation started.
    pub fn write_payload(&self, payload: &Payload, machine: &mut Machine, site: Site) -> MpiResult {
        let mut start = 0usize;
        for span in &self.0 {
            let range = start..payload.bytes.len().min(start.saturating_add(span.len as usize));
            if range.is_empty() {
                break;
            }
            start = range.end;
            machine.write_buffer(span.start, &payload.bytes[range.clone()], payload.iter_undefined(range), site)?;
        }
        Ok(())
    }
}

impl MpiCall<'_, '_> {
    /// The buffer that the arguments `buffer`, `count` and `datatype` select.
    pub fn get_buffer(&mut self, [buffer, count, datatype]: [&str; 3]) -> MpiResult<Buffer> {
        let count = self.read_count(count)?;
        let datatype = self.read_committed_datatype(datatype)?;
        self.get_buffer_at(buffer, 0, count, &datatype)
    }

    /// `count` elements of `datatype`, which start `offset` bytes after the argument `name`.
    pub fn get_buffer_at(&mut self, name: &str, offset: i64, count: usize, datatype: &Datatype) -> MpiResult<Buffer> {
        let blocks = datatype.list_blocks(offset, count)?;
        match self.find_sentinel(name) {
            Some(Sentinel::Bottom) => return Ok(Buffer::from_blocks(Address::NULL, &blocks)),
            Some(_) => return Err(ErrorClass::Buffer.with_message(format!("{name} cannot be MPI_IN_PLACE here"))),
            None => {}
        }
        match Descriptor::from_value(self.call.words(self.get_argument_index(name))) {
            Some(section) if !section.is_contiguous() => map_blocks_to_section(name, &blocks, &section),
            _ => Ok(Buffer::from_blocks(self.get_address(name), &blocks)),
        }
    }

    pub fn read_payload(&mut self, buffer: &Buffer) -> MpiResult<Payload> {
        let site = self.call.site;
        buffer.read_payload(self.call.machine(), site)
    }

    pub fn write_payload(&mut self, buffer: &Buffer, payload: &Payload) -> MpiResult {
        self.check_output_races(buffer);
        let site = self.call.site;
        buffer.write_payload(payload, self.call.machine(), site)
    }

    /// Reports the races of an operation that starts now and writes `buffer`.
    pub fn check_output_races(&mut self, buffer: &Buffer) {
        let site = self.call.site;
        buffer.check_races(self.call.machine(), AccessKind::Write, site);
    }
}

/// The offsets of `blocks` refer to the elements of `section` as if they were contiguous.
fn map_blocks_to_section(name: &str, blocks: &[(i64, u64)], section: &Descriptor) -> MpiResult<Buffer> {
    let runs: Vec<(Address, u64)> = section.iter_runs().collect();
    let run_bytes = runs.first().map_or(1, |&(_, count)| count.saturating_mul(section.element_bytes).max(1));
    let mut spans = Vec::new();
    for &(offset, mut remaining_bytes) in blocks {
        let mut offset = offset as u64;
        while remaining_bytes > 0 {
            let (start, _) = runs.get((offset / run_bytes) as usize).ok_or_else(|| {
                let count = section.element_count();
                ErrorClass::Count.with_message(format!("the data exceeds the {count} elements of the section {name}"))
            })?;
            let len = remaining_bytes.min(run_bytes - offset % run_bytes);
            spans.push(Span::new(start.offset((offset % run_bytes) as i64), len));
            offset += len;
            remaining_bytes -= len;
        }
    }
    Ok(Buffer(spans))
}
