//! Shortens FIR, which spells out a derived type and the types of all its components at each use.

use std::io::Write;

use bstr::ByteSlice;
use hashbrown::HashMap;

const RECORD_PREFIX: &[u8] = b"!fir.type<";
/// The spellings of a type are looked up by this many bytes, and a shorter one gets no alias.
const KEY_LENGTH: usize = 64;

/// Returns equivalent IR in which each long derived type is an alias.
pub fn introduce_type_aliases(text: &[u8]) -> Vec<u8> {
    let mut definitions = Vec::new();
    let mut body = Vec::new();
    let mut spellings = HashMap::<&[u8], Vec<(&[u8], usize)>>::new();
    let mut alias_count = 0;
    let mut copied_end = 0;
    let mut offset = 0;
    while let Some(distance) = memchr::memchr2(b'"', b'!', &text[offset..]) {
        let start = offset + distance;
        let rest = &text[start..];
        offset = start + if rest[0] == b'"' { measure_string(rest) } else { 1 };
        let Some(key) = rest.get(..KEY_LENGTH).filter(|key| key.starts_with(RECORD_PREFIX)) else { continue };
        let known = spellings.entry(key).or_default();
        let (spelling, number) = match known.iter().find(|(spelling, _)| rest.starts_with(spelling)) {
            Some(&alias) => alias,
            None => {
                let Some(length) = measure_type(rest).filter(|&length| length >= KEY_LENGTH) else { continue };
                writeln!(definitions, "!t{alias_count} = {}", rest[..length].as_bstr()).expect("a Vec is written");
                alias_count += 1;
                *known.push_mut((&rest[..length], alias_count - 1))
            }
        };
        body.extend_from_slice(&text[copied_end..start]);
        write!(body, "!t{number}").expect("a Vec is written");
        offset = start + spelling.len();
        copied_end = offset;
    }
    [&definitions, &body, &text[copied_end..]].concat()
}

/// The length of the string literal that `text` starts with.
fn measure_string(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(distance) = text.get(length..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        length += distance + 1;
        if text[length - 1] == b'"' {
            return length;
        }
        length += 1;
    }
    text.len()
}

/// The length up to the bracket that closes the first one of `text`.
fn measure_type(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for index in memchr::memchr2_iter(b'<', b'>', text) {
        match text[index - 1..=index] {
            [b'-', b'>'] => {}
            [_, b'<'] => depth += 1,
            _ if depth == 1 => return Some(index + 1),
            _ => depth -= 1,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_types_outside_strings_become_aliases() {
        let long = "!fir.type<node{callback:!fir.boxproc<() -> ()>,next:!fir.box<!fir.ptr<!fir.type<node>>>}>";
        let text = format!(r#"{long} "\" {long}" !fir.type<a{{x:i32}}> !fir.ref<{long}>"#);
        let expected =
            format!("!t0 = {long}\n{}", format_args!(r#"!t0 "\" {long}" !fir.type<a{{x:i32}}> !fir.ref<!t0>"#));
        assert_eq!(introduce_type_aliases(text.as_bytes()).as_bstr(), expected);
    }
}
