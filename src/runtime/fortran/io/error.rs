//! The conditions that end an I/O statement, with the codes and texts that flang gives to IOSTAT= and IOMSG=.

use std::borrow::Cow;

pub type Result<T> = std::result::Result<T, IoError>;

/// The values of flang's `Iostat` that accsim can return. An operating system error uses its `errno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iostat {
    End = -1,
    EndOfRecord = -2,
    Generic = 1001,
    RecordWriteOverrun = 1002,
    RecordReadOverrun = 1003,
    InternalWriteOverrun = 1004,
    Format = 1005,
    Keyword = 1006,
    EndfileDirect = 1007,
    EndfileUnwritable = 1008,
    BadRecl = 1009,
    WriteToReadOnly = 1012,
    ReadFromWriteOnly = 1013,
    BackspaceNonSequential = 1014,
    RewindNonSequential = 1016,
    WriteAfterEndfile = 1017,
    FormattedOnUnformatted = 1018,
    UnformattedOnFormatted = 1019,
    ListOnDirect = 1020,
    BadUnformattedRecord = 1027,
    UnitOverflow = 1029,
    BadReal = 1030,
    BadScaleFactor = 1031,
    BozOverflow = 1034,
    IntegerOverflow = 1035,
    RealOverflow = 1036,
    AlreadyConnected = 1037,
    CannotReposition = 1038,
    BadBackspaceUnit = 1041,
    BadUnitNumber = 1042,
    BadNewUnit = 1045,
    BadListSeparator = 1046,
    /// Internal to accsim, and never returned to the program.
    Limit = 2000,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IoError {
    pub iostat: i32,
    pub message: Cow<'static, str>,
}

impl Iostat {
    pub fn with_message(self, message: impl Into<Cow<'static, str>>) -> IoError {
        IoError { iostat: self as i32, message: message.into() }
    }
}

impl IoError {
    pub fn end_of_file() -> Self {
        Iostat::End.with_message("End of file during input")
    }

    pub fn get_errno(&self) -> Option<i32> {
        (1..Iostat::Generic as i32).contains(&self.iostat).then_some(self.iostat)
    }

    pub fn has_iostat(&self, iostat: Iostat) -> bool {
        self.iostat == iostat as i32
    }
}

impl From<std::io::Error> for IoError {
    fn from(error: std::io::Error) -> Self {
        // A blocked operation is retried until the run is cancelled.
        if error.kind() == std::io::ErrorKind::WouldBlock {
            return Iostat::Limit.with_message("a blocked write was cancelled");
        }
        let text = error.to_string();
        let message = text.split(" (os error").next().unwrap_or_default().to_owned();
        IoError { iostat: error.raw_os_error().unwrap_or(Iostat::Generic as i32), message: message.into() }
    }
}
