//! nvfortran's `-stdpar`, and the values of `-gpu` that select its memory model.

use crate::link::memory_model::MemoryModel;

#[derive(Default)]
pub struct StandardParallelism {
    /// Whether DO CONCURRENT runs on the device.
    pub is_offloaded: bool,
    /// The model of the last flag that names one.
    selected_model: Option<MemoryModel>,
}

impl StandardParallelism {
    /// Returns whether `flag` is a `-stdpar` flag.
    pub fn record_flag(&mut self, flag: &str) -> bool {
        let (name, values) = flag.split_once('=').unwrap_or((flag, "gpu"));
        if name == "-gpu" || name == "-ta" {
            values.split([',', ':']).for_each(|value| self.record_memory_option(value));
        } else if name == "-stdpar" || name == "-nostdpar" {
            self.is_offloaded = name == "-stdpar" && values.split([',', ':']).any(|value| value == "gpu");
            return true;
        }
        false
    }

    fn record_memory_option(&mut self, value: &str) {
        let is_unified = self.selected_model == Some(MemoryModel::Unified);
        self.selected_model = match value {
            "separate" => Some(MemoryModel::Separate),
            "unified" => Some(MemoryModel::Unified),
            "nounified" if is_unified => None,
            // With unified memory, these select only the allocator.
            "nomanaged" if !is_unified => Some(MemoryModel::Separate),
            "managed" if !is_unified => Some(MemoryModel::Managed),
            _ => return,
        };
    }

    /// Without offloading, the driver ignores the memory model and warns of that.
    pub fn get_memory_model(&self) -> MemoryModel {
        if self.is_offloaded { self.selected_model.unwrap_or(MemoryModel::Managed) } else { MemoryModel::Separate }
    }
}
