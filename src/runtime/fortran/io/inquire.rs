//! The INQUIRE statement (Fortran 2023, 12.10).

use super::error::Result;
use super::modes::ConnectionModes;
use super::unit::{DEFAULT_RECORD_LENGTH, FileAccess, UnitConnection};
use super::units::UnitTable;

pub enum InquiryTarget {
    Unit(i32),
    File(String),
}

/// Decodes flang's `hash` of a specifier's name: base 26, after a leading 1.
pub fn decode_specifier_name(mut hash: u64) -> String {
    let mut letters = Vec::new();
    while hash > 1 {
        letters.push(char::from(b'A' + (hash % 26) as u8));
        hash /= 26;
    }
    letters.into_iter().rev().collect()
}

fn to_yes_or_no(value: bool) -> &'static str {
    if value { "YES" } else { "NO" }
}

fn get_connection_property(connection: &UnitConnection, specifier: &str) -> &'static str {
    let formatted = connection.is_formatted();
    if let Some(mode) = connection.modes.get_mode(specifier) {
        return if formatted { mode } else { "UNDEFINED" };
    }
    let access = match connection.access {
        FileAccess::Direct => "DIRECT",
        FileAccess::Stream => "STREAM",
        FileAccess::Sequential | FileAccess::Internal(_) => "SEQUENTIAL",
    };
    let form = if formatted { "FORMATTED" } else { "UNFORMATTED" };
    match specifier {
        "ACCESS" => access,
        "DIRECT" | "SEQUENTIAL" | "STREAM" => to_yes_or_no(specifier == access),
        "FORM" => form,
        "FORMATTED" | "UNFORMATTED" => to_yes_or_no(specifier == form),
        "ACTION" if !connection.is_writable => "READ",
        "ACTION" if !connection.is_readable => "WRITE",
        "ACTION" => "READWRITE",
        "READ" => to_yes_or_no(connection.is_readable),
        "WRITE" => to_yes_or_no(connection.is_writable),
        "READWRITE" => to_yes_or_no(connection.is_readable && connection.is_writable),
        "ASYNCHRONOUS" => to_yes_or_no(connection.is_asynchronous),
        "CARRIAGECONTROL" => "LIST",
        "CONVERT" if connection.is_big_endian => "SWAP",
        "CONVERT" => "NATIVE",
        "ENCODING" if formatted && connection.is_utf8 => "UTF-8",
        "ENCODING" if formatted => "ASCII",
        "POSITION" if connection.access != FileAccess::Direct => connection.position,
        _ => "UNDEFINED",
    }
}

impl UnitTable<'_> {
    fn find_connected_unit(&mut self, target: &InquiryTarget) -> Option<i32> {
        match target {
            InquiryTarget::Unit(number) => self.get_unit(*number).map(|_| *number),
            InquiryTarget::File(name) => self.find_unit_by_file(name),
        }
    }

    /// The value of a character `specifier`, or `None` if its variable must remain unchanged.
    pub fn inquire_text(&mut self, target: &InquiryTarget, specifier: &str) -> Option<String> {
        if let Some(unit) = self.find_connected_unit(target).and_then(|number| self.get_unit(number)) {
            let connection = &unit.connection;
            return match specifier {
                "NAME" => connection.file.as_ref().map(|(name, _)| name.clone()),
                _ => Some(get_connection_property(connection, specifier).into()),
            };
        }
        let metadata =
            if let InquiryTarget::File(name) = target { self.resolve_path(name).metadata().ok() } else { None };
        let value = match (specifier, target, metadata) {
            ("NAME", InquiryTarget::File(name), _) => name,
            ("READ", _, Some(_)) => "YES",
            ("WRITE" | "READWRITE", _, Some(metadata)) => to_yes_or_no(!metadata.permissions().readonly()),
            (
                "NAME" | "ACCESS" | "ACTION" | "ASYNCHRONOUS" | "CARRIAGECONTROL" | "CONVERT" | "FORM" | "POSITION",
                ..,
            ) => "UNDEFINED",
            _ if ConnectionModes::default().get_mode(specifier).is_some() => "UNDEFINED",
            _ => "UNKNOWN",
        };
        Some(value.into())
    }

    pub fn inquire_logical(&mut self, target: &InquiryTarget, specifier: &str) -> bool {
        let number = self.find_connected_unit(target);
        match (specifier, target) {
            ("OPENED", _) => number.is_some(),
            ("EXIST", InquiryTarget::Unit(unit)) => *unit >= 0 || number.is_some(),
            ("EXIST", InquiryTarget::File(name)) => !name.is_empty() && self.resolve_path(name).exists(),
            ("NAMED", InquiryTarget::Unit(unit)) => {
                self.get_unit(*unit).is_some_and(|unit| unit.connection.file.is_some())
            }
            ("NAMED", InquiryTarget::File(_)) => true,
            _ => false,
        }
    }

    pub fn inquire_integer(&mut self, target: &InquiryTarget, specifier: &str) -> Result<i64> {
        let number = self.find_connected_unit(target);
        let Some((number, unit)) = number.and_then(|number| Some((number, self.get_unit(number)?))) else {
            return Ok(match (specifier, target) {
                ("NUMBER", InquiryTarget::Unit(number)) => (*number).into(),
                ("SIZE", InquiryTarget::File(name)) => {
                    self.resolve_path(name).metadata().map_or(-1, |metadata| metadata.len() as i64)
                }
                _ => -1,
            });
        };
        Ok(match specifier {
            "NUMBER" => number.into(),
            "NEXTREC" if unit.connection.access == FileAccess::Direct => unit.record_number as i64,
            "POS" => unit.get_file_offset() as i64 + 1,
            "RECL" if unit.connection.access == FileAccess::Stream => -2,
            "RECL" => unit.connection.record_length.unwrap_or(DEFAULT_RECORD_LENGTH) as i64,
            "SIZE" => unit.storage.get_file_size()?.map_or(-1, |size| size as i64),
            _ => 0,
        })
    }
}
