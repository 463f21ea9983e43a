//! Checks that a file is MLIR text, and splits it at `// -----` lines.

use super::cursor::Cursor;
use super::{SyntaxError, SyntaxErrorKind};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const SPLIT_MARKER: &[u8] = b"// -----";

/// A cursor for each part between `// -----` lines that has more than comments. There is at least one.
pub(super) fn split_input<'t>(name: &'t str, text: &'t [u8]) -> Result<Vec<Cursor<'t>>, SyntaxError> {
    let reject = |message: &str| SyntaxError {
        kind: SyntaxErrorKind::Invalid,
        message: message.into(),
        file: name.into(),
        line: 1,
        column: 1,
        excerpt: "".into(),
        caret: 0,
    };
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if let Some(message) = detect_binary_format(text) {
        return Err(reject(message));
    }

    let mut cursors = Vec::new();
    let mut start = 0;
    let mut line = 1;
    for end in memchr::memmem::find_iter(text, SPLIT_MARKER).filter(|&at| is_whole_line(text, at)) {
        cursors.push(Cursor::new(name, &text[start..end], line));
        line += memchr::memchr_iter(b'\n', &text[start..end]).count() as u32;
        start = end;
    }
    cursors.push(Cursor::new(name, &text[start..], line));
    cursors.retain(|cursor| !cursor.is_at_end());
    if cursors.is_empty() {
        return Err(reject("the file is empty: it has no operations"));
    }
    Ok(cursors)
}

fn detect_binary_format(text: &[u8]) -> Option<&'static str> {
    Some(match text {
        [b'M', b'L', 0xEF, b'R', ..] => "this is MLIR bytecode; turn it into text with `mlir-opt FILE -o FILE.mlir`",
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "this file is in UTF-16; save it as UTF-8",
        _ if memchr::memchr(0, text).is_some() => "this is a binary file; give MLIR text or Fortran source",
        _ => return None,
    })
}

/// A marker inside an operation is indented, and stays a comment.
fn is_whole_line(text: &[u8], at: usize) -> bool {
    let next = text[at + SPLIT_MARKER.len()..].iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    matches!(text[..at].last(), None | Some(b'\n')) && matches!(next, None | Some(b'\n'))
}
