//! Calls of the routines that allocate, map and copy device memory. A program has at most one allocation, `buffer`.

use super::DataReference;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum MemoryRoutine {
    Malloc,
    Free,
    Map,
    Unmap,
    HostToBuffer,
    BufferToHost,
    HostToDevice,
    DeviceToHost,
    BufferToDevice,
    DeviceToBuffer,
    /// From the second device to the first.
    ToFirstDevice,
    /// From the first device to the second.
    ToSecondDevice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryArgument {
    Buffer,
    HostAddress,
    /// `acc_deviceptr` of the host address.
    DeviceAddress,
    ByteCount,
    DeviceNumber(usize),
}

impl MemoryRoutine {
    /// Returns the routine's name and its arguments.
    pub fn get_signature(self) -> (&'static str, &'static [MemoryArgument]) {
        use MemoryArgument::*;
        match self {
            Self::Malloc => ("acc_malloc", &[ByteCount]),
            Self::Free => ("acc_free", &[Buffer]),
            Self::Map => ("acc_map_data", &[HostAddress, Buffer, ByteCount]),
            Self::Unmap => ("acc_unmap_data", &[HostAddress]),
            Self::HostToBuffer => ("acc_memcpy_to_device", &[Buffer, HostAddress, ByteCount]),
            Self::BufferToHost => ("acc_memcpy_from_device", &[HostAddress, Buffer, ByteCount]),
            Self::HostToDevice => ("acc_memcpy_to_device", &[DeviceAddress, HostAddress, ByteCount]),
            Self::DeviceToHost => ("acc_memcpy_from_device", &[HostAddress, DeviceAddress, ByteCount]),
            Self::BufferToDevice => ("acc_memcpy_device", &[DeviceAddress, Buffer, ByteCount]),
            Self::DeviceToBuffer => ("acc_memcpy_device", &[Buffer, DeviceAddress, ByteCount]),
            Self::ToFirstDevice => {
                ("acc_memcpy_d2d", &[HostAddress, HostAddress, ByteCount, DeviceNumber(0), DeviceNumber(1)])
            }
            Self::ToSecondDevice => {
                ("acc_memcpy_d2d", &[HostAddress, HostAddress, ByteCount, DeviceNumber(1), DeviceNumber(0)])
            }
        }
    }

    pub fn takes_data(self) -> bool {
        !matches!(self, Self::Malloc | Self::Free)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryCall {
    pub routine: MemoryRoutine,
    /// Part of a pointer target. Unless the routine takes data, it is all of A, whose size `buffer` has.
    pub data: DataReference,
}
