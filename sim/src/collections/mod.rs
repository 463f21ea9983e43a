//! Containers that are independent of OpenACC.

mod budget;
mod byte_map;
mod cache;
mod offset_index;
mod palette_array;

pub(crate) use byte_map::{ByteMap, ByteSet};
pub(crate) use cache::{prefetch_element, prefetch_value};
pub(crate) use offset_index::OffsetIndex;
