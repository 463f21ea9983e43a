//! The stack of active I/O statements, and their error handling (Fortran 2023, 12.11).

use std::rc::Rc;

use hashbrown::HashMap;

use super::error;
use super::error::{IoError, Iostat};
use super::format::FormatSpecification;
use super::inquire::InquiryTarget;
use super::transfer::{DataTransfer, IoDirection, TransferFormat};
use super::unit::IoUnit;
use super::units::{FileSpecifiers, UnitTable};
use crate::abi::descriptor::Descriptor;
use crate::runtime::{ExecutionError, Result};

/// Bounds the cache, since a program can build any number of formats at run time.
const MAX_CACHED_FORMATS: usize = 1024;

pub enum IoStatementKind {
    Transfer(DataTransfer),
    Open,
    OpenNew,
    Close,
    Flush,
    Backspace,
    Endfile,
    Rewind,
    Inquire(InquiryTarget),
    /// INQUIRE(IOLENGTH=), with the accumulated byte count.
    IoLength(u64),
    Wait,
}

/// The conditions for which the statement has a handler.
#[derive(Clone, Copy, Default)]
pub struct IoHandlers {
    pub error: bool,
    pub end: bool,
    pub eor: bool,
}

pub struct IoStatement {
    pub unit: i32,
    pub kind: IoStatementKind,
    pub handlers: IoHandlers,
    pub specifiers: FileSpecifiers,
    pub internal_file: Option<Descriptor>,
    /// The first error. The remaining steps of the statement are then skipped.
    pub error: Option<IoError>,
    /// Whether a defined I/O procedure is running, whose statements on this unit are child statements.
    pub is_parent: bool,
    is_completed: bool,
}

pub struct IoState<'a> {
    pub units: UnitTable<'a>,
    /// The active statements, innermost last. A list item can call a procedure that executes another statement.
    statements: Vec<IoStatement>,
    formats: HashMap<Vec<u8>, Rc<FormatSpecification>>,
}

fn create_no_statement_error() -> ExecutionError {
    ExecutionError::program_error("an I/O routine is called outside an I/O statement")
}

impl<'a> IoState<'a> {
    pub fn new(units: UnitTable<'a>) -> Self {
        Self { units, statements: Vec::new(), formats: HashMap::new() }
    }

    pub(super) fn get_or_parse_format(&mut self, text: Vec<u8>) -> Rc<FormatSpecification> {
        if self.formats.len() == MAX_CACHED_FORMATS {
            self.formats.clear();
        }
        Rc::clone(self.formats.entry(text).or_insert_with_key(|text| Rc::new(FormatSpecification::parse(text))))
    }

    /// Flushes the unit `number`, or all units if `number` is -1.
    pub fn flush_unit(&mut self, number: i32) -> Result<()> {
        let flushed = match number {
            -1 => self.units.flush_all(),
            _ => self.units.get_unit(number).map_or(Ok(()), |unit| unit.storage.flush()),
        };
        flushed.map_err(|error| ExecutionError::output(std::io::Error::other(error.message)))
    }

    /// Implements FSEEK, and returns its status. `whence` is 0 (start), 1 (current position) or 2 (end).
    pub fn seek_unit(&mut self, number: i32, offset: i64, whence: i64) -> i32 {
        let Some(unit) = self.units.get_unit(number) else { return Iostat::BadUnitNumber as i32 };
        let origin = match whence {
            1 => Some(unit.get_file_offset()),
            2 => unit.storage.get_file_size().ok().flatten(),
            _ => Some(0),
        };
        match origin.and_then(|origin| origin.checked_add_signed(offset)) {
            Some(position) => unit.seek(position, 1).map_or_else(|error| error.iostat, |()| 0),
            None => Iostat::CannotReposition as i32,
        }
    }

    pub(super) fn get_current_statement(&mut self) -> Result<&mut IoStatement> {
        self.statements.last_mut().ok_or_else(create_no_statement_error)
    }

    /// Returns the statement's handle. Statements nest, so later calls use the top of the stack and ignore the handle.
    pub(super) fn begin_statement(&mut self, unit: i32, kind: IoStatementKind) -> u64 {
        let (handlers, specifiers) = Default::default();
        let internal_file = None;
        let error = None;
        self.statements.push(IoStatement {
            unit,
            kind,
            handlers,
            specifiers,
            internal_file,
            error,
            is_parent: false,
            is_completed: false,
        });
        self.statements.len() as u64
    }

    pub(super) fn begin_transfer(
        &mut self,
        number: i32,
        direction: IoDirection,
        layout: TransferFormat,
        internal_file: Option<Descriptor>,
    ) -> Result<u64> {
        let parent = self.statements.iter().rev().find_map(|statement| match &statement.kind {
            IoStatementKind::Transfer(transfer) if statement.unit == number => {
                Some((statement.is_parent, transfer.modes))
            }
            _ => None,
        });
        let mut transfer = DataTransfer::new(direction, layout, Default::default());
        let error = match (self.units.get_or_open(number), parent) {
            (Err(error), _) => Some(error),
            (Ok(_), Some((false, _))) => {
                return Err(ExecutionError::program_error(format!(
                    "an I/O statement on unit {number} starts while another statement on that unit is active"
                )));
            }
            (Ok(unit), parent) => {
                transfer.modes = parent.map_or(unit.connection.modes, |(_, modes)| modes);
                if parent.is_some() {
                    transfer.make_child(unit);
                }
                None
            }
        };
        let handle = self.begin_statement(number, IoStatementKind::Transfer(transfer));
        let statement = self.get_current_statement()?;
        statement.error = error;
        statement.internal_file = internal_file;
        Ok(handle)
    }

    /// Runs `step`, unless the statement has failed. Returns `None` for an error that the program handles.
    pub(super) fn run_step<T>(
        &mut self,
        step: impl FnOnce(&mut IoStatement, &mut UnitTable<'a>) -> error::Result<T>,
    ) -> Result<Option<T>> {
        let statement = self.statements.last_mut().ok_or_else(create_no_statement_error)?;
        let error = match statement.error.take().map_or_else(|| step(statement, &mut self.units), Err) {
            Ok(value) => return Ok(Some(value)),
            Err(error) if error.has_iostat(Iostat::Limit) => return Err(self.units.limits.to_execution_error()),
            Err(error) => error,
        };
        let IoHandlers { error: other, end, eor } = statement.handlers;
        let is_handled = if error.has_iostat(Iostat::End) {
            end
        } else if error.has_iostat(Iostat::EndOfRecord) {
            eor
        } else {
            other
        };
        if !is_handled {
            let is_stream = self.units.get_unit(statement.unit).is_some_and(|unit| unit.storage.is_standard_output());
            return Err(match error.get_errno().filter(|_| is_stream) {
                Some(errno) => ExecutionError::output(std::io::Error::from_raw_os_error(errno)),
                None => ExecutionError::program_error(format!(
                    "{} failed: {}",
                    statement.describe_statement(),
                    error.message
                )),
            });
        }
        statement.error = Some(error);
        Ok(None)
    }

    pub(super) fn run_transfer_step<T>(
        &mut self,
        step: impl FnOnce(&mut DataTransfer, &mut IoUnit<'a>) -> error::Result<T>,
    ) -> Result<Option<T>> {
        self.run_step(|statement, units| match &mut statement.kind {
            IoStatementKind::Transfer(transfer) => step(transfer, units.get_or_open(statement.unit)?),
            _ => Err(Iostat::Generic.with_message("The statement transfers no data")),
        })
    }

    pub(super) fn run_inquiry_step<T>(
        &mut self,
        step: impl FnOnce(&mut UnitTable<'a>, &InquiryTarget) -> error::Result<T>,
    ) -> Result<Option<T>> {
        self.run_step(|statement, units| match &statement.kind {
            IoStatementKind::Inquire(target) => step(units, target),
            _ => Err(Iostat::Generic.with_message("The statement is not an INQUIRE")),
        })
    }

    pub(super) fn set_keyword(&mut self, specifier: &'static str, value: String) -> Result<bool> {
        let set = self.run_step(|statement, _| {
            match (&mut statement.kind, specifier, value.as_str()) {
                (IoStatementKind::Transfer(transfer), "ADVANCE", "YES" | "NO") => {
                    transfer.is_advancing = value == "YES"
                }
                (IoStatementKind::Transfer(_), "ASYNCHRONOUS", "YES" | "NO") => {}
                (IoStatementKind::Transfer(transfer), ..) => transfer.modes.set_mode(specifier, &value)?,
                _ => statement.specifiers.keywords.push((specifier, value)),
            }
            Ok(())
        });
        Ok(set?.is_some())
    }

    /// Executes the rest of the statement, at most once. Returns whether the statement has succeeded.
    pub(super) fn complete_statement(&mut self) -> Result<bool> {
        if !std::mem::replace(&mut self.get_current_statement()?.is_completed, true) {
            let succeeded = self.run_step(IoStatement::execute_statement)?.is_some();
            let statement = self.statements.last_mut().ok_or_else(create_no_statement_error)?;
            if let (IoStatementKind::Transfer(transfer), Some(unit)) =
                (&mut statement.kind, self.units.get_unit(statement.unit))
            {
                let finished = transfer.finish_transfer(unit, !succeeded);
                self.run_step(|_, _| finished)?;
            }
        }
        Ok(self.get_current_statement()?.error.is_none())
    }

    /// The value for SIZE= or IOLENGTH=.
    pub(super) fn get_transferred_size(&mut self) -> Result<u64> {
        self.complete_statement()?;
        Ok(match &self.get_current_statement()?.kind {
            IoStatementKind::Transfer(transfer) => transfer.size as u64,
            IoStatementKind::IoLength(bytes) => *bytes,
            _ => 0,
        })
    }

    pub(super) fn end_statement(&mut self) -> Result<IoStatement> {
        self.complete_statement()?;
        let ended = self.statements.pop().ok_or_else(create_no_statement_error)?;
        if let (IoStatementKind::Transfer(child), Some(IoStatement { kind: IoStatementKind::Transfer(parent), .. })) =
            (&ended.kind, self.statements.iter_mut().rfind(|statement| statement.unit == ended.unit))
        {
            parent.size += child.size;
        }
        Ok(ended)
    }
}

impl IoStatement {
    fn execute_statement(&mut self, units: &mut UnitTable<'_>) -> error::Result<()> {
        let number = self.unit;
        match &mut self.kind {
            IoStatementKind::Transfer(transfer) => transfer.complete_format(units.get_or_open(number)?),
            IoStatementKind::Open => units.open_unit(number, &self.specifiers),
            IoStatementKind::OpenNew => units.open_new_unit(&self.specifiers).map(|number| self.unit = number),
            IoStatementKind::Close => units.close_unit(number, &self.specifiers),
            IoStatementKind::Flush => units.get_unit(number).map_or(Ok(()), |unit| unit.storage.flush()),
            IoStatementKind::Backspace => {
                let unconnected = || Iostat::BadBackspaceUnit.with_message("BACKSPACE on unconnected unit");
                units.get_unit(number).ok_or_else(unconnected)?.backspace_record(number)
            }
            IoStatementKind::Endfile => units.get_or_open(number)?.write_endfile(number),
            IoStatementKind::Rewind => units.get_or_open(number)?.rewind_file(number),
            IoStatementKind::Inquire(_) | IoStatementKind::IoLength(_) | IoStatementKind::Wait => Ok(()),
        }
    }

    fn describe_statement(&self) -> String {
        let keyword = match &self.kind {
            IoStatementKind::Transfer(transfer) if transfer.direction == IoDirection::Input => "READ",
            IoStatementKind::Transfer(_) => "WRITE",
            IoStatementKind::Open | IoStatementKind::OpenNew => "OPEN",
            IoStatementKind::Close => "CLOSE",
            IoStatementKind::Flush => "FLUSH",
            IoStatementKind::Backspace => "BACKSPACE",
            IoStatementKind::Endfile => "ENDFILE",
            IoStatementKind::Rewind => "REWIND",
            IoStatementKind::Inquire(_) | IoStatementKind::IoLength(_) => return "INQUIRE".into(),
            IoStatementKind::Wait => "WAIT",
        };
        match (&self.specifiers.file, &self.kind) {
            (Some(file), _) => format!("{keyword} of '{file}'"),
            (_, IoStatementKind::OpenNew) => keyword.into(),
            _ if self.internal_file.is_some() => format!("{keyword} on an internal file"),
            _ => format!("{keyword} on unit {}", self.unit),
        }
    }
}
