//! The names in namelist input (Fortran 2023, 13.11.3). The values are read as list-directed ones.

use super::error::{IoError, Iostat, Result};
use super::list_input::{ListReader, get_name_length};
use super::modes::ConnectionModes;
use super::unit::IoUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamelistSubscript {
    Element(i64),
    /// Also a substring range.
    Triplet {
        lower: Option<i64>,
        upper: Option<i64>,
        stride: Option<i64>,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub enum DesignatorQualifier {
    Component(String),
    Subscripts(Vec<NamelistSubscript>),
}

/// The object designator before an `=`, with names in lower case.
pub struct NamelistDesignator {
    pub name: String,
    pub qualifiers: Vec<DesignatorQualifier>,
}

fn consume_name(unit: &mut IoUnit) -> String {
    let name = String::from_utf8_lossy(&unit.get_remaining_input()[..get_name_length(unit.get_remaining_input())])
        .to_ascii_lowercase();
    unit.column += name.len();
    name
}

fn parse_subscript(text: &str) -> Option<NamelistSubscript> {
    let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
    Some(match *text.split(':').map(bound).collect::<Option<Vec<_>>>()? {
        [Some(index)] => NamelistSubscript::Element(index),
        [lower, upper] => NamelistSubscript::Triplet { lower, upper, stride: None },
        [lower, upper, stride] if stride != Some(0) => NamelistSubscript::Triplet { lower, upper, stride },
        _ => return None,
    })
}

impl ListReader {
    /// Skips other groups and any text between groups, up to the end of `&group`.
    pub fn find_group(&mut self, unit: &mut IoUnit, group: &str) -> Result<()> {
        self.reset_for_next_object();
        let mut in_other_group = false;
        let mut quote = None;
        loop {
            let next = if quote.is_some() { ListReader::default().skip_blanks(unit)? } else { self.skip_blanks(unit)? };
            unit.column += 1;
            match next {
                _ if quote.is_some() => quote = quote.filter(|&quote| quote != next),
                b'&' | b'$' => match consume_name(unit) {
                    name if name == group => return Ok(()),
                    name => in_other_group = !matches!(name.as_str(), "" | "end"),
                },
                _ if !in_other_group => unit.column = unit.record().len(),
                b'"' | b'\'' => quote = Some(next),
                b'/' => in_other_group = false,
                _ => {}
            }
        }
    }

    /// Reads up to and including the next `=`, or returns `None` at the end of the group.
    pub fn parse_next_designator(
        &mut self,
        unit: &mut IoUnit,
        modes: ConnectionModes,
        group: &str,
    ) -> Result<Option<NamelistDesignator>> {
        let invalid = |message: String| Iostat::Generic.with_message(message);
        self.reset_for_next_object();
        let mut next = self.skip_blanks(unit).map_err(|error| convert_end_of_file_error(error, group))?;
        while next == modes.get_separator() {
            unit.column += 1;
            next = self.skip_blanks(unit).map_err(|error| convert_end_of_file_error(error, group))?;
        }
        if b"/&$".contains(&next) {
            unit.column += 1;
            return Ok(None);
        }
        let name = consume_name(unit);
        if name.is_empty() {
            return Err(invalid(format!(
                "NAMELIST input group '{group}' was not terminated at '{}'",
                char::from(next)
            )));
        }
        let mut qualifiers = Vec::new();
        loop {
            let punctuation = self.skip_blanks(unit)?;
            unit.column += 1;
            qualifiers.push(match punctuation {
                b'=' => return Ok(Some(NamelistDesignator { name, qualifiers })),
                b'%' => {
                    self.skip_blanks(unit)?;
                    DesignatorQualifier::Component(consume_name(unit))
                }
                b'(' => {
                    let length = memchr::memchr(b')', unit.get_remaining_input());
                    let text = length
                        .map(|length| String::from_utf8_lossy(&unit.get_remaining_input()[..length]).into_owned());
                    let subscripts = text.and_then(|text| text.split([',', ';']).map(parse_subscript).collect());
                    unit.column += length.unwrap_or(0) + 1;
                    DesignatorQualifier::Subscripts(
                        subscripts
                            .ok_or_else(|| invalid(format!("Bad subscripts for NAMELIST input group item '{name}'")))?,
                    )
                }
                _ => return Err(invalid(format!("No '=' found after item '{name}' in NAMELIST group '{group}'"))),
            });
        }
    }
}

fn convert_end_of_file_error(error: IoError, group: &str) -> IoError {
    if error.has_iostat(Iostat::End) {
        Iostat::Generic.with_message(format!("No '/' found after NAMELIST group '{group}'"))
    } else {
        error
    }
}
