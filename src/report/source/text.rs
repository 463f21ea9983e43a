//! The lines of one source file.

/// A file that cannot be read has no lines.
#[derive(Debug, Default)]
pub struct SourceText {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

impl SourceText {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        let first = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let others = memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1);
        Self { line_starts: [first].into_iter().chain(others).collect(), bytes }
    }

    fn get_raw_line(&self, line: u32) -> Option<&[u8]> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        let raw = &self.bytes[start..self.line_starts.get(line as usize).map_or(self.bytes.len(), |next| next - 1)];
        Some(raw.strip_suffix(b"\r").unwrap_or(raw))
    }

    /// The line with this 1-based number. A line that is not valid UTF-8 is decoded as Latin-1.
    pub fn get_line(&self, line: u32) -> Option<String> {
        let raw = self.get_raw_line(line)?;
        Some(str::from_utf8(raw).map_or_else(|_| raw.iter().copied().map(char::from).collect(), str::to_owned))
    }

    /// Converts a 1-based column in `line` from `bytes` to characters.
    pub fn convert_column(&self, line: u32, bytes: u32) -> u32 {
        match self.get_raw_line(line).and_then(|raw| str::from_utf8(raw).ok()) {
            Some(text) if bytes as usize <= text.len() + 1 => {
                1 + text.char_indices().take_while(|&(index, _)| index + 1 < bytes as usize).count() as u32
            }
            _ => bytes,
        }
    }
}
