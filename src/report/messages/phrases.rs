//! Noun phrases that several messages and formats share.

use accsim_sim::{MemorySpace, Queue, Span};

pub fn quote_name(name: Option<String>) -> String {
    name.map_or("the data".into(), |name| format!("`{name}`"))
}

/// Device 0 has no number in messages, since most programs use only one device.
pub fn describe_memory_space(space: MemorySpace) -> String {
    match space {
        MemorySpace::Host => "the host".into(),
        MemorySpace::Device(0) => "the device".into(),
        MemorySpace::Device(number) => format!("device {number}"),
    }
}

pub fn describe_queue(queue: Queue) -> String {
    let name = queue.number.map_or("the default queue".into(), |number| format!("queue {number}"));
    if queue.device == 0 { name } else { format!("{name} of device {}", queue.device) }
}

/// "rank 2" or "ranks 0-3, 6". `ranks` is in ascending order.
pub fn describe_ranks(ranks: &[usize]) -> String {
    let describe_run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = ranks.chunk_by(|rank, next| rank + 1 == *next).map(describe_run).collect();
    format!("rank{} {}", if ranks.len() == 1 { "" } else { "s" }, runs.join(", "))
}

/// `span` as an inclusive range of byte offsets in its variable.
pub fn describe_span(span: Span) -> String {
    describe_byte_range(span.start.allocation_offset(), span.len)
}

pub fn describe_byte_range(first: i64, len: u64) -> String {
    format!("bytes {first} to {}", i128::from(first) + i128::from(len) - 1)
}

pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
