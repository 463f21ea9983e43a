//! The lines such as `# 12 "a.h" 1 3`, with which the preprocessor gives the origin of its output.

use bstr::ByteSlice;
use smol_str::SmolStr;

use super::lexer::Lexer;

#[derive(Default)]
pub struct LineMarker {
    /// The number of the next line.
    pub line: u32,
    pub file: SmolStr,
    /// The part after the line number of another marker for the same file.
    pub file_specification: String,
    /// Whether `#include` enters the file here.
    pub enters_file: bool,
    /// Also true for the expansion of a system header's macro.
    pub is_system_header: bool,
}

impl LineMarker {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = text.strip_prefix(b"# ")?;
        let words: Vec<_> = Lexer::new(text, 0).read_line().into_iter().map(|word| text[word].to_str_lossy()).collect();
        let [number, file, flags @ ..] = &words[..] else { return None };
        let is_system_header = flags.iter().any(|flag| flag == "3");
        Some(Self {
            line: number.parse().ok()?,
            file: decode_file_name(file),
            file_specification: format!("{file}{}", if is_system_header { " 3" } else { "" }),
            enters_file: flags.iter().any(|flag| flag == "1"),
            is_system_header,
        })
    }
}

/// Decodes the string literal of a line marker, in which a byte may be an octal escape.
fn decode_file_name(literal: &str) -> SmolStr {
    let mut bytes = Vec::new();
    let mut rest = literal.trim_prefix('"').trim_suffix('"').as_bytes();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.to_str_lossy().into()
}
