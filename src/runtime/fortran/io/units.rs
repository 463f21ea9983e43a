//! The table of units, and the statements that connect and disconnect them (Fortran 2023, 12.5).

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::rc::Rc;

use super::error::{IoError, Iostat, Result};
use super::limits::IoLimits;
use super::storage::UnitStorage;
use super::unit::{FileAccess, IoUnit, UnitConnection};
use crate::runtime::io::{InputStream, OutputStream};

pub const ERROR_UNIT: i32 = 0;
pub const INPUT_UNIT: i32 = 5;
pub const OUTPUT_UNIT: i32 = 6;
/// NEWUNIT= skips -1, which INQUIRE returns for a file that is not connected.
const FIRST_NEW_UNIT: i32 = -2;

/// The specifiers of an OPEN or CLOSE statement.
#[derive(Default)]
pub struct FileSpecifiers {
    pub file: Option<String>,
    pub record_length: Option<i64>,
    /// Each specifier that takes a keyword, with its value in upper case.
    pub keywords: Vec<(&'static str, String)>,
}

impl FileSpecifiers {
    /// The value of a specifier, which must be one of `choices`.
    fn get_keyword(&self, specifier: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        let Some((_, value)) = self.keywords.iter().find(|(name, _)| *name == specifier) else { return Ok(None) };
        let found = choices.iter().find(|choice| *choice == value).copied();
        found.map(Some).ok_or_else(|| Iostat::Keyword.with_message(format!("Invalid {specifier}='{value}'")))
    }
}

pub struct UnitTable<'a> {
    table: BTreeMap<i32, IoUnit<'a>>,
    /// The base directory of relative file names.
    pub directory: PathBuf,
    /// The byte order of unformatted files that are opened without CONVERT=.
    pub is_big_endian: bool,
    pub limits: Rc<IoLimits>,
}

impl<'a> UnitTable<'a> {
    pub fn new(
        input: InputStream<'a>,
        output: OutputStream<'a>,
        error: OutputStream<'a>,
        directory: PathBuf,
        limits: IoLimits,
    ) -> Self {
        let limits = Rc::new(limits);
        let standard = |number, storage| {
            let connection = UnitConnection::new(number == INPUT_UNIT, number != INPUT_UNIT);
            (number, IoUnit::new(UnitConnection { formatted: Some(true), ..connection }, storage, limits.clone()))
        };
        let table = BTreeMap::from([
            standard(ERROR_UNIT, UnitStorage::from_output(error)),
            standard(INPUT_UNIT, UnitStorage::from_input(input)),
            standard(OUTPUT_UNIT, UnitStorage::from_output(output)),
        ]);
        UnitTable { table, directory, is_big_endian: false, limits }
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    pub fn get_unit(&mut self, number: i32) -> Option<&mut IoUnit<'a>> {
        self.table.get_mut(&number)
    }

    /// The unit, connected to `fort.N` if it was not connected.
    pub fn get_or_open(&mut self, number: i32) -> Result<&mut IoUnit<'a>> {
        if number >= 0 && !self.table.contains_key(&number) {
            self.open_unit(number, &FileSpecifiers::default())?;
        }
        self.get_unit(number).ok_or_else(create_bad_unit_error)
    }

    /// The number of the unit to which the file `name` is connected.
    pub fn find_unit_by_file(&self, name: &str) -> Option<i32> {
        let path = self.resolve_path(name).canonicalize().ok()?;
        let is_connected = |unit: &IoUnit| unit.connection.file.as_ref().is_some_and(|(_, other)| *other == path);
        self.table.iter().find(|(_, unit)| is_connected(unit)).map(|(&number, _)| number)
    }

    fn find_unused_number(&self) -> i32 {
        (i32::MIN..=FIRST_NEW_UNIT).rev().find(|number| !self.table.contains_key(number)).unwrap_or(i32::MIN)
    }

    /// Connects an internal file for one statement. `contents` is empty for output.
    pub fn open_internal(&mut self, record_length: usize, records: u64, contents: Vec<u8>) -> i32 {
        let access = FileAccess::Internal(records);
        let record_length = Some(record_length);
        let connection =
            UnitConnection { access, record_length, formatted: Some(true), ..UnitConnection::new(true, true) };
        let number = self.find_unused_number();
        self.table.insert(number, IoUnit::new(connection, UnitStorage::from_contents(contents), self.limits.clone()));
        number
    }

    /// Disconnects an internal file, and returns the records that were transferred.
    pub fn close_internal(&mut self, number: i32) -> Vec<u8> {
        let Some(IoUnit { storage, .. }) = self.table.remove(&number) else { return Vec::new() };
        let transferred = storage.position() as usize;
        let mut contents = storage.into_contents();
        contents.truncate(transferred);
        contents
    }

    pub fn open_new_unit(&mut self, specifiers: &FileSpecifiers) -> Result<i32> {
        if specifiers.file.is_none() && !specifiers.keywords.contains(&("STATUS", "SCRATCH".into())) {
            return Err(Iostat::BadNewUnit.with_message("NEWUNIT= without FILE= or STATUS='SCRATCH'"));
        }
        let number = self.find_unused_number();
        self.connect_unit(number, specifiers).map(|()| number)
    }

    pub fn open_unit(&mut self, number: i32, specifiers: &FileSpecifiers) -> Result<()> {
        if number < 0 && !self.table.contains_key(&number) {
            return Err(create_bad_unit_error());
        }
        self.connect_unit(number, specifiers)
    }

    fn connect_unit(&mut self, number: i32, specifiers: &FileSpecifiers) -> Result<()> {
        let status = specifiers.get_keyword("STATUS", &["OLD", "NEW", "SCRATCH", "REPLACE", "UNKNOWN"])?;
        let connected_unit = specifiers.file.as_ref().and_then(|name| self.find_unit_by_file(name));
        if let (Some(name), Some(other)) = (&specifiers.file, connected_unit.filter(|&other| other != number)) {
            let message = format!("OPEN(UNIT={number},FILE='{name}'): file is already connected to unit {other}");
            return Err(Iostat::AlreadyConnected.with_message(message));
        }
        let same_file = connected_unit.is_some() || (specifiers.file.is_none() && status != Some("SCRATCH"));
        if same_file && let Some(unit) = self.get_unit(number) {
            if !matches!(status, None | Some("OLD" | "UNKNOWN")) {
                let message = "OPEN statement for connected unit may not have explicit STATUS= other than 'OLD'";
                return Err(Iostat::Generic.with_message(message));
            }
            return apply_changeable_specifiers(unit, specifiers);
        }
        self.close_unit(number, &FileSpecifiers::default())?;
        let mut connection = create_connection(number, specifiers, self.is_big_endian)?;
        let file = match (status, &specifiers.file) {
            (Some("SCRATCH"), None) => tempfile::tempfile()?,
            (Some("SCRATCH"), _) => {
                return Err(Iostat::Generic.with_message("FILE= may not appear on OPEN with STATUS='SCRATCH'"));
            }
            (_, name) => {
                let name = name.clone().unwrap_or_else(|| format!("fort.{number}"));
                let is_action_omitted = specifiers.keywords.iter().all(|(specifier, _)| *specifier != "ACTION");
                let path = self.resolve_path(&name);
                let access = (connection.is_readable, connection.is_writable);
                // Opening a named pipe or a device can block until another process opens it.
                let may_block = path.metadata().is_ok_and(|metadata| !metadata.is_file());
                let (file, is_writable) = if may_block {
                    let path = path.clone();
                    self.limits.run_cancellable(move || open_file(&path, status, access, is_action_omitted))??
                } else {
                    open_file(&path, status, access, is_action_omitted)?
                };
                connection.is_writable = is_writable;
                connection.file = Some((name, path.canonicalize().unwrap_or(path)));
                file
            }
        };
        let mut unit = IoUnit::new(
            connection,
            UnitStorage::from_file(file, self.limits.cancellation.clone()),
            self.limits.clone(),
        );
        apply_changeable_specifiers(&mut unit, specifiers)?;
        self.table.insert(number, unit);
        Ok(())
    }

    pub fn close_unit(&mut self, number: i32, specifiers: &FileSpecifiers) -> Result<()> {
        let status = specifiers.get_keyword("STATUS", &["KEEP", "DELETE"])?;
        let Some(mut unit) = self.table.remove(&number) else { return Ok(()) };
        unit.finish_output()?;
        unit.storage.flush()?;
        if let (Some("DELETE"), Some((_, path))) = (status, &unit.connection.file) {
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    pub fn flush_all(&mut self) -> Result<()> {
        self.table.values_mut().try_for_each(|unit| unit.storage.flush())
    }

    /// Closes every unit, and returns the first failure.
    pub fn close_all(&mut self) -> Result<()> {
        let numbers: Vec<i32> = self.table.keys().copied().collect();
        let results: Vec<_> =
            numbers.into_iter().map(|number| self.close_unit(number, &FileSpecifiers::default())).collect();
        results.into_iter().collect()
    }
}

fn create_bad_unit_error() -> IoError {
    Iostat::BadUnitNumber.with_message("Negative unit number is not allowed")
}

/// Decodes the specifiers that are fixed for the lifetime of the connection.
fn create_connection(number: i32, specifiers: &FileSpecifiers, is_big_endian: bool) -> Result<UnitConnection> {
    let action = specifiers.get_keyword("ACTION", &["READ", "WRITE", "READWRITE"])?;
    let mut connection = UnitConnection::new(action != Some("WRITE"), action != Some("READ"));
    let form = specifiers.get_keyword("FORM", &["FORMATTED", "UNFORMATTED", "BINARY"])?;
    connection.formatted = form.map(|form| form == "FORMATTED");
    connection.access = match specifiers.get_keyword("ACCESS", &["SEQUENTIAL", "DIRECT", "STREAM", "APPEND"])? {
        Some("DIRECT") => FileAccess::Direct,
        Some("STREAM") => FileAccess::Stream,
        _ if form == Some("BINARY") => FileAccess::Stream,
        _ => FileAccess::Sequential,
    };
    if connection.access != FileAccess::Sequential {
        connection.formatted.get_or_insert(false);
    }
    if connection.access == FileAccess::Direct && specifiers.record_length.is_none() {
        return Err(
            Iostat::BadRecl.with_message(format!("OPEN(UNIT={number},ACCESS='DIRECT'): record length is not known"))
        );
    }
    let convert = specifiers.get_keyword("CONVERT", &["UNKNOWN", "NATIVE", "LITTLE_ENDIAN", "BIG_ENDIAN", "SWAP"])?;
    connection.is_big_endian = convert.map_or(is_big_endian, |convert| matches!(convert, "BIG_ENDIAN" | "SWAP"));
    connection.is_asynchronous = specifiers.get_keyword("ASYNCHRONOUS", &["YES", "NO"])? == Some("YES");
    specifiers.get_keyword("CARRIAGECONTROL", &["LIST"])?;
    Ok(connection)
}

/// Applies the specifiers that a second OPEN of the same file may also specify.
fn apply_changeable_specifiers(unit: &mut IoUnit, specifiers: &FileSpecifiers) -> Result<()> {
    let connection = &mut unit.connection;
    if let Some(length) = specifiers.record_length {
        let length = usize::try_from(length).ok().filter(|&length| length > 0);
        connection.record_length =
            Some(length.ok_or_else(|| Iostat::Generic.with_message("RECL= must be greater than zero"))?);
    }
    if let Some(encoding) = specifiers.get_keyword("ENCODING", &["UTF-8", "DEFAULT"])? {
        connection.is_utf8 = encoding == "UTF-8";
    }
    for (specifier, value) in &specifiers.keywords {
        if connection.modes.get_mode(specifier).is_some() {
            connection.modes.set_mode(specifier, value)?;
        }
    }
    let appends = specifiers.keywords.contains(&("ACCESS", "APPEND".into()));
    let position = specifiers.get_keyword("POSITION", &["ASIS", "REWIND", "APPEND"])?.or(appends.then_some("APPEND"));
    connection.position = position.unwrap_or("ASIS");
    match (position, unit.storage.get_file_size()?) {
        (Some("APPEND"), Some(size)) => unit.seek(size, 1),
        (Some("REWIND"), Some(_)) => unit.seek(0, 1),
        _ => Ok(()),
    }
}

/// Returns the file and whether it is writable. If ACTION= is omitted, a read-only file is opened for reading.
fn open_file(
    path: &std::path::Path,
    status: Option<&str>,
    (readable, writable): (bool, bool),
    is_action_omitted: bool,
) -> Result<(File, bool)> {
    let mut options = OpenOptions::new();
    options
        .write(true)
        .create(status != Some("OLD"))
        .create_new(status == Some("NEW"))
        .truncate(status == Some("REPLACE"));
    if !writable {
        if matches!(status, Some("NEW" | "REPLACE")) || !path.exists() {
            options.open(path)?;
        }
        return Ok((File::open(path)?, false));
    }
    match options.read(readable).open(path) {
        Err(error)
            if is_action_omitted
                && matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) =>
        {
            Ok((File::open(path).map_err(|_| error)?, false))
        }
        file => Ok((file?, true)),
    }
}
