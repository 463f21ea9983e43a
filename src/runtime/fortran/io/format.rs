//! Format specifications (Fortran 2023, 13.3) and the order in which their items are used (13.4).

use smallvec::SmallVec;

use super::error::{Iostat, Result};

const MAX_FIELD_WIDTH: usize = 1 << 24;
const OUT_OF_RANGE: &str = "FORMAT integer field out of range";

/// A data edit descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DataEditDescriptor {
    /// `I`, `F`, `E` and so on, in upper case.
    pub letter: u8,
    /// The second letter of `EN`, `ES`, `EX` and `DT`.
    pub variant: Option<u8>,
    pub width: Option<usize>,
    pub digits: Option<usize>,
    pub exponent_digits: Option<usize>,
}

/// The arguments that a `DT` edit descriptor passes to a defined I/O procedure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DefinedIoEdit {
    pub iotype: Vec<u8>,
    pub values: Vec<i32>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ControlEdit {
    Literal(Vec<u8>),
    /// `X`, `TR` and, when negative, `TL`.
    Move(isize),
    /// `T`, with a zero-based column.
    Tab(usize),
    NextRecord(usize),
    Scale(i32),
    /// A specifier and its value: the arguments of `ConnectionModes::set_mode`.
    Mode(&'static str, &'static str),
    /// `$` or `\`.
    StayOnRecord,
}

#[derive(Debug)]
enum FormatItem {
    /// The repeat count is `None` for `*`.
    Open(Option<usize>),
    Close,
    Data(usize, DataEditDescriptor, Option<Box<DefinedIoEdit>>),
    Control(ControlEdit),
    Colon,
    /// Only an error that format control reaches is reported, as in flang.
    Invalid(String),
    End,
}

#[derive(Debug)]
pub struct FormatSpecification {
    items: Vec<FormatItem>,
    /// The index of the item to which format control reverts if list items remain at the end.
    reversion: usize,
    text: String,
    /// The byte count up to the closing parenthesis. Subsequent text is ignored.
    pub length: usize,
}

struct FormatParser<'a> {
    text: &'a [u8],
    offset: usize,
}

type FormatParseResult<T> = std::result::Result<T, String>;

impl FormatParser<'_> {
    fn peek_byte(&mut self) -> Option<u8> {
        while matches!(self.text.get(self.offset), Some(b' ' | b'\t')) {
            self.offset += 1;
        }
        self.text.get(self.offset).map(u8::to_ascii_uppercase)
    }

    fn consume_any(&mut self, choices: &[u8]) -> Option<u8> {
        let found = self.peek_byte().filter(|next| choices.contains(next))?;
        self.offset += 1;
        Some(found)
    }

    fn consume_byte(&mut self, expected: u8) -> bool {
        self.consume_any(&[expected]).is_some()
    }

    fn parse_number(&mut self) -> FormatParseResult<Option<i32>> {
        let mut number = None;
        while let Some(digit) = self.consume_any(b"0123456789") {
            let extended = number.unwrap_or(0i32).checked_mul(10).and_then(|n| n.checked_add(i32::from(digit - b'0')));
            number = Some(extended.ok_or(OUT_OF_RANGE)?);
        }
        Ok(number)
    }

    fn parse_required_number(&mut self) -> FormatParseResult<i32> {
        let found = self.peek_byte().map_or(' ', char::from);
        self.parse_number()?.ok_or_else(|| format!("Invalid FORMAT: integer expected at '{found}'"))
    }

    fn parse_signed_number(&mut self) -> FormatParseResult<i32> {
        let sign = if self.consume_any(b"+-") == Some(b'-') { -1 } else { 1 };
        Ok(sign * self.parse_required_number()?)
    }

    fn parse_number_after(&mut self, prefix: u8) -> FormatParseResult<Option<usize>> {
        self.consume_byte(prefix).then(|| Ok(self.parse_required_number()? as usize)).transpose()
    }

    fn parse_quoted_literal(&mut self, quote: u8) -> FormatParseResult<Vec<u8>> {
        let mut literal = Vec::new();
        while let Some(&byte) = self.text.get(self.offset) {
            self.offset += 1;
            if byte == quote {
                if self.text.get(self.offset) != Some(&quote) {
                    return Ok(literal);
                }
                self.offset += 1;
            }
            literal.push(byte);
        }
        Err("FORMAT missing closing quote on character literal".into())
    }

    fn parse_defined_edit(&mut self) -> FormatParseResult<DefinedIoEdit> {
        let mut edit = DefinedIoEdit { iotype: b"DT".to_vec(), values: Vec::new() };
        if let Some(quote) = self.consume_any(b"'\"") {
            edit.iotype.extend(self.parse_quoted_literal(quote)?);
        }
        let mut has_more = self.consume_byte(b'(');
        while has_more {
            edit.values.push(self.parse_signed_number()?);
            has_more = self.consume_any(b",)").ok_or("Unclosed DT(v_list) in FORMAT")? == b',';
        }
        Ok(edit)
    }

    fn parse_item(&mut self) -> FormatParseResult<FormatItem> {
        while self.consume_byte(b',') {}
        if matches!(self.peek_byte(), Some(b'+' | b'-')) {
            let scale = self.parse_signed_number()?;
            self.consume_any(b"P").ok_or("Invalid FORMAT: signed integer may appear only before 'P")?;
            return Ok(FormatItem::Control(ControlEdit::Scale(scale)));
        }
        let number = self.parse_number()?;
        let count = number.unwrap_or(1) as usize;
        let first = self.peek_byte().ok_or("FORMAT missing at least one ')'")?;
        self.offset += 1;
        let second = match first {
            b'B' => self.consume_any(b"NZ"),
            b'D' => self.consume_any(b"CPT"),
            b'E' => self.consume_any(b"NSX"),
            b'R' => self.consume_any(b"UDZNCP"),
            b'S' => self.consume_any(b"PS"),
            b'T' => self.consume_any(b"LR"),
            _ => None,
        };
        if let Some((specifier, value)) = decode_mode(first, second) {
            return Ok(FormatItem::Control(ControlEdit::Mode(specifier, value)));
        }
        let mut edit = DataEditDescriptor { letter: first, variant: second, ..DataEditDescriptor::default() };
        Ok(FormatItem::Control(match (first, second) {
            (b'(', _) => return Ok(FormatItem::Open(Some(count))),
            (b'*', _) if self.consume_byte(b'(') => return Ok(FormatItem::Open(None)),
            (b')', _) => return Ok(FormatItem::Close),
            (b':', _) => return Ok(FormatItem::Colon),
            (b'D', Some(b'T')) => return Ok(FormatItem::Data(count, edit, Some(Box::new(self.parse_defined_edit()?)))),
            (b'A' | b'B' | b'D' | b'E' | b'F' | b'G' | b'I' | b'L' | b'O' | b'Z', _) => {
                edit.width = self.parse_number()?.map(|width| width as usize);
                edit.digits = self.parse_number_after(b'.')?;
                if edit.digits.is_some() && b"DEG".contains(&first) {
                    edit.exponent_digits = self.parse_number_after(b'E')?;
                }
                if edit.width.max(edit.digits) > Some(MAX_FIELD_WIDTH) {
                    return Err(OUT_OF_RANGE.into());
                }
                return Ok(FormatItem::Data(count, edit, None));
            }
            (b'\'' | b'"', _) => ControlEdit::Literal(self.parse_quoted_literal(first)?),
            (b'H', _) => {
                let literal =
                    self.text.get(self.offset..self.offset + count).ok_or("Invalid width on Hollerith in FORMAT")?;
                self.offset += count;
                ControlEdit::Literal(literal.to_vec())
            }
            (b'/', _) => ControlEdit::NextRecord(count),
            (b'$' | b'\\', _) => ControlEdit::StayOnRecord,
            (b'P', _) => ControlEdit::Scale(number.unwrap_or(1)),
            (b'X', _) => ControlEdit::Move(count as isize),
            (b'T', None) => ControlEdit::Tab((self.parse_required_number()? as usize).saturating_sub(1)),
            (b'T', Some(b'L')) => ControlEdit::Move(-self.parse_required_number()? as isize),
            (b'T', _) => ControlEdit::Move(self.parse_required_number()? as isize),
            (b'A'..=b'Z', _) => return Err(format!("Unknown '{}' edit descriptor in FORMAT", char::from(first))),
            _ => return Err("Invalid character in FORMAT".into()),
        }))
    }
}

fn decode_mode(first: u8, second: Option<u8>) -> Option<(&'static str, &'static str)> {
    Some(match (first, second) {
        (b'B', Some(b'N')) => ("BLANK", "NULL"),
        (b'B', Some(b'Z')) => ("BLANK", "ZERO"),
        (b'D', Some(b'C')) => ("DECIMAL", "COMMA"),
        (b'D', Some(b'P')) => ("DECIMAL", "POINT"),
        (b'R', Some(b'U')) => ("ROUND", "UP"),
        (b'R', Some(b'D')) => ("ROUND", "DOWN"),
        (b'R', Some(b'Z')) => ("ROUND", "ZERO"),
        (b'R', Some(b'C')) => ("ROUND", "COMPATIBLE"),
        (b'R', Some(_)) => ("ROUND", "NEAREST"),
        (b'S', Some(b'P')) => ("SIGN", "PLUS"),
        (b'S', _) => ("SIGN", "SUPPRESS"),
        _ => return None,
    })
}

impl FormatSpecification {
    pub fn parse(text: &[u8]) -> FormatSpecification {
        let mut parser = FormatParser { text, offset: 0 };
        let mut items = Vec::new();
        let mut reversion = 0;
        let mut depth = 0;
        let mut next =
            if parser.consume_byte(b'(') { parser.parse_item() } else { Err("FORMAT lacks initial '('".into()) };
        let last = loop {
            let item = match next {
                Err(message) => break FormatItem::Invalid(message),
                Ok(FormatItem::Close) if depth == 0 => break FormatItem::End,
                Ok(item) => item,
            };
            match item {
                FormatItem::Open(_) if depth == 0 => (reversion, depth) = (items.len(), 1),
                FormatItem::Open(_) => depth += 1,
                FormatItem::Close => depth -= 1,
                _ => {}
            }
            items.push(item);
            next = parser.parse_item();
        };
        items.push(last);
        let text = String::from_utf8_lossy(text[..parser.offset].trim_ascii()).into_owned();
        FormatSpecification { items, reversion, text, length: parser.offset }
    }
}

pub enum FormatStep<'a> {
    Control(&'a ControlEdit),
    Data(DataEditDescriptor, Option<&'a DefinedIoEdit>),
    /// The list has no more items, and format control has terminated.
    Done,
}

/// The position of format control in a format.
#[derive(Default)]
pub struct FormatCursor {
    item_index: usize,
    /// The number of times that the data edit descriptor at `item_index` has been used.
    use_count: usize,
    /// For each open group, the index of its first item and its remaining repeat count (`None` if unlimited).
    groups: SmallVec<(usize, Option<usize>), 4>,
    /// Whether control has reverted, or repeated an unlimited group, with no data edit descriptor since.
    is_repeating_without_data: bool,
}

impl FormatCursor {
    /// `has_item` is true if a list item is pending. [`FormatCursor::consume_edit`] advances past its edit descriptor.
    pub fn get_next_step<'a>(&mut self, format: &'a FormatSpecification, has_item: bool) -> Result<FormatStep<'a>> {
        loop {
            match &format.items[self.item_index] {
                FormatItem::Data(..) | FormatItem::Colon | FormatItem::End if !has_item => return Ok(FormatStep::Done),
                FormatItem::Data(repeat, edit, defined) if self.use_count < *repeat => {
                    return Ok(FormatStep::Data(*edit, defined.as_deref()));
                }
                FormatItem::Data(..) => self.use_count = 0,
                FormatItem::Colon => {}
                FormatItem::Control(control) => {
                    self.item_index += 1;
                    return Ok(FormatStep::Control(control));
                }
                FormatItem::Open(repeat) => self.groups.push((self.item_index + 1, *repeat)),
                FormatItem::Close => match self.groups.pop() {
                    Some((start, None)) => {
                        self.groups.push((start, None));
                        self.repeat_from(format, start)?;
                        continue;
                    }
                    Some((start, Some(passes @ 2..))) => {
                        self.groups.push((start, Some(passes - 1)));
                        self.item_index = start;
                        // A no-op step, so that nested empty groups also poll for cancellation.
                        return Ok(FormatStep::Control(&ControlEdit::Move(0)));
                    }
                    _ => {}
                },
                FormatItem::End => {
                    self.repeat_from(format, format.reversion)?;
                    return Ok(FormatStep::Control(&ControlEdit::NextRecord(1)));
                }
                FormatItem::Invalid(message) => return Err(Iostat::Format.with_message(message.clone())),
            }
            self.item_index += 1;
        }
    }

    /// Consumes the data edit descriptor that `get_next_step` has just returned.
    pub fn consume_edit(&mut self, format: &FormatSpecification) {
        self.is_repeating_without_data = false;
        self.use_count += 1;
        if matches!(format.items[self.item_index], FormatItem::Data(repeat, ..) if self.use_count == repeat) {
            self.item_index += 1;
            self.use_count = 0;
        }
    }

    fn repeat_from(&mut self, format: &FormatSpecification, start: usize) -> Result<()> {
        if std::mem::replace(&mut self.is_repeating_without_data, true) {
            let message = format!("Unlimited repetition in FORMAT lacks data edit descriptors, in '{}'", format.text);
            return Err(Iostat::Format.with_message(message));
        }
        self.item_index = start;
        Ok(())
    }
}
