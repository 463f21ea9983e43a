//! The functions of `<string.h>` and `<ctype.h>` on NUL-terminated strings, in the C locale.

use accsim_sim::{Address, Storage};
use bstr::ByteSlice;

use super::LibcState;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;

routines! { Stateful |call, libc: &LibcState<'_>|
    "strlen" (Ptr) -> Int => call.get_c_string(0)?.len() as u64,
    "strnlen" (Ptr Int) -> Int => read_bounded_string(call, 0, call.get_size(1))?.len() as u64,
    "strcpy" (Ptr Ptr) -> Ptr => copy_string(call, 0, u64::MAX).map(|_| call.get_address(0))?,
    "stpcpy" (Ptr Ptr) -> Ptr => copy_string(call, 0, u64::MAX)?,
    "strncpy" (Ptr Ptr Int) -> Ptr => {
        let text = read_bounded_string(call, 1, call.get_size(2))?;
        call.write_bytes(call.get_address(0), &text)?;
        call.fill_bytes(call.get_address(0).offset(text.len() as i64), 0, call.get_size(2) - text.len() as u64)?;
        call.get_address(0)
    },
    "strcat" (Ptr Ptr) -> Ptr => append_string(call, u64::MAX)?,
    "strncat" (Ptr Ptr Int) -> Ptr => append_string(call, call.get_size(2))?,
    "strdup" (Ptr) -> Ptr => duplicate_string(call, u64::MAX)?,
    "strndup" (Ptr Int) -> Ptr => duplicate_string(call, call.get_size(1))?,
    "strcmp" | "strcoll" (Ptr Ptr) -> Int => compare_strings(call, u64::MAX, |byte| *byte)?,
    "strncmp" (Ptr Ptr Int) -> Int => compare_strings(call, call.get_size(2), |byte| *byte)?,
    "strcasecmp" (Ptr Ptr) -> Int => compare_strings(call, u64::MAX, u8::to_ascii_lowercase)?,
    "strncasecmp" (Ptr Ptr Int) -> Int => compare_strings(call, call.get_size(2), u8::to_ascii_lowercase)?,
    "strchr" | "index" (Ptr Int) -> Ptr => {
        let byte = call.get_integer(1) as u8;
        find_first_match(call, |other| other == byte)?
    },
    "strpbrk" (Ptr Ptr) -> Ptr => {
        let bytes = call.get_c_string(1)?;
        find_first_match(call, |byte| bytes.contains(&byte))?
    },
    "strrchr" | "rindex" (Ptr Int) -> Ptr => {
        let index = [call.get_c_string(0)?, vec![0]].concat().rfind_byte(call.get_integer(1) as u8);
        get_match_address(call, index)
    },
    "strstr" (Ptr Ptr) -> Ptr => {
        let index = call.get_c_string(0)?.find(call.get_c_string(1)?);
        get_match_address(call, index)
    },
    "strspn" (Ptr Ptr) -> Int => measure_span(call, call.get_address(0), true)?,
    "strcspn" (Ptr Ptr) -> Int => measure_span(call, call.get_address(0), false)?,
    "strtok" (Ptr Ptr) -> Ptr => {
        let start = if call.get_address(0).is_null() { libc.next_token.get() } else { call.get_address(0) };
        let [token, next] = split_token(call, start)?;
        libc.next_token.set(next);
        token
    },
    "strtok_r" (Ptr Ptr Ptr) -> Ptr => {
        let start = if call.get_address(0).is_null() { call.read_address(call.get_address(2))? } else { call.get_address(0) };
        let [token, next] = split_token(call, start)?;
        call.write_address(call.get_address(2), next)?;
        token
    },
    "strsep" (Ptr Ptr) -> Ptr => {
        let token = call.read_address(call.get_address(0))?;
        if !token.is_null() {
            let end = token.offset(measure_span(call, token, false)?);
            let is_last = call.read_bytes(end, 1)? == [0];
            call.write_bytes(end, &[0])?;
            call.write_address(call.get_address(0), if is_last { Address::NULL } else { end.offset(1) })?;
        }
        token
    },
    "strerror" (Int) -> Ptr => {
        let message = format!("{}\0", describe_error_code(call.get_integer(0) as i32));
        call.allocate_static(message.as_bytes(), Storage::Constant)?
    },
    Pure "isalnum" (Int) -> Int => test_character(call, u8::is_ascii_alphanumeric),
    Pure "isalpha" (Int) -> Int => test_character(call, u8::is_ascii_alphabetic),
    Pure "isascii" (Int) -> Int => test_character(call, u8::is_ascii),
    Pure "isblank" (Int) -> Int => test_character(call, |byte| matches!(byte, b' ' | b'\t')),
    Pure "iscntrl" (Int) -> Int => test_character(call, u8::is_ascii_control),
    Pure "isdigit" (Int) -> Int => test_character(call, u8::is_ascii_digit),
    Pure "isgraph" (Int) -> Int => test_character(call, u8::is_ascii_graphic),
    Pure "islower" (Int) -> Int => test_character(call, u8::is_ascii_lowercase),
    Pure "isprint" (Int) -> Int => test_character(call, |byte| matches!(byte, b' '..=b'~')),
    Pure "ispunct" (Int) -> Int => test_character(call, u8::is_ascii_punctuation),
    Pure "isspace" (Int) -> Int => test_character(call, |&byte| is_space(byte)),
    Pure "isupper" (Int) -> Int => test_character(call, u8::is_ascii_uppercase),
    Pure "isxdigit" (Int) -> Int => test_character(call, u8::is_ascii_hexdigit),
    Pure "tolower" (Int) -> Int => convert_character(call, u8::to_ascii_lowercase),
    Pure "toupper" (Int) -> Int => convert_character(call, u8::to_ascii_uppercase),
}

/// Unlike `u8::is_ascii_whitespace`, it includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn describe_error_code(code: i32) -> String {
    let message = std::io::Error::from_raw_os_error(code).to_string();
    message.trim_suffix(&format!(" (os error {code})")).to_owned()
}

fn test_character(call: &RoutineCall<'_>, predicate: fn(&u8) -> bool) -> bool {
    u8::try_from(call.get_integer(0)).is_ok_and(|byte| predicate(&byte))
}

fn convert_character(call: &RoutineCall<'_>, convert: fn(&u8) -> u8) -> i64 {
    u8::try_from(call.get_integer(0)).map_or(call.get_integer(0), |byte| convert(&byte).into())
}

/// At most `max_len` bytes of the string that is the argument at `index`.
fn read_bounded_string(call: &mut RoutineCall<'_>, index: usize, max_len: u64) -> Result<Vec<u8>> {
    call.read_while(call.get_address(index), max_len, |byte| byte != 0)
}

/// Copies argument 1 to `offset` in argument 0, and returns the address of the terminator.
fn copy_string(call: &mut RoutineCall<'_>, offset: usize, max_len: u64) -> Result<Address> {
    let text = read_bounded_string(call, 1, max_len)?;
    let start = call.get_address(0).offset(offset as i64);
    call.write_c_string(start, &text).map(|()| start.offset(text.len() as i64))
}

fn append_string(call: &mut RoutineCall<'_>, max_len: u64) -> Result<Address> {
    let offset = call.get_c_string(0)?.len();
    copy_string(call, offset, max_len).map(|_| call.get_address(0))
}

fn duplicate_string(call: &mut RoutineCall<'_>, max_len: u64) -> Result<Address> {
    let text = read_bounded_string(call, 0, max_len)?;
    let copy = call.allocate_heap(text.len() as u64 + 1, 1)?;
    call.write_c_string(copy, &text).map(|()| copy)
}

/// Reads no byte after the first difference.
fn compare_strings(call: &mut RoutineCall<'_>, max_len: u64, normalize: fn(&u8) -> u8) -> Result<i32> {
    let [left, right] = [0, 1].map(|index| call.get_address(index));
    let site = call.site;
    let machine = call.machine();
    for offset in 0..max_len {
        let left = normalize(&(machine.load::<1>(left.offset(offset as i64), site)? as u8));
        let right = normalize(&(machine.load::<1>(right.offset(offset as i64), site)? as u8));
        if left != right || left == 0 {
            return Ok(i32::from(left) - i32::from(right));
        }
    }
    Ok(0)
}

fn get_match_address(call: &RoutineCall<'_>, index: Option<usize>) -> Address {
    index.map_or(Address::NULL, |index| call.get_address(0).offset(index as i64))
}

/// The first byte of argument 0, including its terminator, that satisfies `predicate`.
fn find_first_match(call: &mut RoutineCall<'_>, predicate: impl Fn(u8) -> bool) -> Result<Address> {
    let index = call.read_while(call.get_address(0), u64::MAX, |byte| byte != 0 && !predicate(byte))?.len();
    let byte = call.read_bytes(call.get_address(0).offset(index as i64), 1)?[0];
    Ok(get_match_address(call, predicate(byte).then_some(index)))
}

/// The number of bytes at `start` whose membership in argument 1 is `is_member`.
fn measure_span(call: &mut RoutineCall<'_>, start: Address, is_member: bool) -> Result<i64> {
    let bytes = call.get_c_string(1)?;
    Ok(call.read_while(start, u64::MAX, |byte| byte != 0 && bytes.contains(&byte) == is_member)?.len() as i64)
}

/// Terminates the first token from `start` on. Returns it, or null, and the position after it.
fn split_token(call: &mut RoutineCall<'_>, start: Address) -> Result<[Address; 2]> {
    let token = start.offset(measure_span(call, start, true)?);
    let end = token.offset(measure_span(call, token, false)?);
    if call.read_bytes(end, 1)? == [0] {
        return Ok([if end == token { Address::NULL } else { token }, end]);
    }
    call.write_bytes(end, &[0]).map(|()| [token, end.offset(1)])
}
