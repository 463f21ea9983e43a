//! Conversions from text to numbers, which `strtod` and `scanf` share.

use accsim_sim::Address;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};
use rustix::io::Errno;

use super::LibcState;
use super::string::is_space;
use crate::runtime::call::{ReturnValue, RoutineCall};
use crate::runtime::{ExecutionError, Result};

routines! { Stateful |call, libc: &LibcState<'_>|
    "atoi" | "atol" | "atoll" (Ptr) -> Int => convert_integer(call, libc, 10, true)?,
    "strtol" | "strtoll" | "strtoimax" (Ptr Ptr Int) -> Int => convert_integer(call, libc, call.get_integer(2) as u32, true)?,
    "strtoul" | "strtoull" | "strtoumax" (Ptr Ptr Int) -> Int => convert_integer(call, libc, call.get_integer(2) as u32, false)?,
    "atof" (Ptr) -> Real => convert_real(call, libc, false)?.double,
    "strtod" | "strtold" (Ptr Ptr) -> Real => convert_real(call, libc, false)?.double,
    "strtof" (Ptr Ptr) -> Real => convert_real(call, libc, true)?.single,
    Pure "abs" | "labs" | "llabs" | "imaxabs" (Int) -> Int => call.get_integer(0).wrapping_abs(),
    // The two `int` members of the result share one register.
    "div" (Int Int) -> Int => divide_integers(call).map(|[quotient, remainder]| remainder << 32 | quotient & 0xffff_ffff)?,
    "ldiv" | "lldiv" (Int Int) -> Complex => ReturnValue(divide_integers(call)?),
}

fn divide_integers(call: &RoutineCall<'_>) -> Result<[u64; 2]> {
    let [dividend, divisor] = [0, 1].map(|index| call.get_integer(index));
    let quotient = dividend.checked_div(divisor);
    let quotient = quotient.ok_or_else(|| ExecutionError::program_error("integer division by zero"))?;
    Ok([quotient as u64, (dividend % divisor) as u64])
}

/// Whether `byte` can be part of a number in any base.
pub fn is_number_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

/// A real in both precisions, since rounding twice can give another result.
#[derive(Clone, Copy, Default)]
pub struct ParsedReal {
    pub single: f32,
    pub double: f64,
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn count_digits(text: &[u8], base: u32) -> usize {
    text.iter().take_while(|&&byte| char::from(byte).is_digit(base)).count()
}

/// The integer at the start of `text`, with its length. It saturates beyond 64 bits. A `base` of 0 selects by prefix.
pub fn parse_integer(text: &[u8], base: u32) -> Option<(i128, usize)> {
    let (is_negative, unsigned) = split_sign(text);
    let (base, digits) = match (base, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) if count_digits(rest, 16) > 0 => (16, rest),
        (0, [b'0', ..]) => (8, unsigned),
        (0, _) => (10, unsigned),
        (2..=36, _) => (base, unsigned),
        _ => return None,
    };
    let digit_count = Some(count_digits(digits, base)).filter(|&count| count > 0)?;
    let magnitude = i128::from_str_radix(str::from_utf8(&digits[..digit_count]).ok()?, base).unwrap_or(i128::MAX);
    Some((if is_negative { -magnitude } else { magnitude }, text.len() - digits.len() + digit_count))
}

/// The length of the digits, the point and the exponent at the start of `text`; 0 if it has no digit.
fn measure_real(text: &[u8], base: u32, exponent_letter: u8) -> usize {
    let mut length = count_digits(text, base);
    let mut digit_count = length;
    if text.get(length) == Some(&b'.') {
        digit_count += count_digits(&text[length + 1..], base);
        length = digit_count + 1;
    }
    if let Some((letter, exponent)) = text[length..].split_first()
        && letter.eq_ignore_ascii_case(&exponent_letter)
        && let Some((_, exponent_length)) = parse_integer(exponent, 10)
    {
        length += 1 + exponent_length;
    }
    if digit_count == 0 { 0 } else { length }
}

/// The real at the start of `text`, with its length.
pub fn parse_real(text: &[u8]) -> Option<(ParsedReal, usize)> {
    let (_, unsigned) = split_sign(text);
    let get_literal = |unsigned_length| str::from_utf8(&text[..text.len() - unsigned.len() + unsigned_length]).ok();
    if let [b'0', b'x' | b'X', digits @ ..] = unsigned
        && let length @ 1.. = measure_real(digits, 16, b'p')
    {
        let literal = get_literal(2 + length)?;
        let complete = if literal.contains(['p', 'P']) { literal.to_owned() } else { format!("{literal}p0") };
        let single = f32::from_bits(complete.parse::<Single>().ok()?.to_bits() as u32);
        let double = f64::from_bits(complete.parse::<Double>().ok()?.to_bits() as u64);
        return Some((ParsedReal { single, double }, literal.len()));
    }
    let word =
        ["infinity", "inf", "nan"].into_iter().find(|word| unsigned.to_ascii_lowercase().starts_with(word.as_bytes()));
    let literal = get_literal(word.map_or_else(|| measure_real(unsigned, 10, b'e'), str::len))?;
    Some((ParsedReal { single: literal.parse().ok()?, double: literal.parse().ok()? }, literal.len()))
}

/// Applies `parse` to the string that is argument 0. Stores the end of the number through argument 1, if there is one.
fn convert_text<T: Default>(
    call: &mut RoutineCall<'_>,
    parse: impl FnOnce(&[u8]) -> Option<(T, usize)>,
) -> Result<(T, Vec<u8>)> {
    let string = call.get_address(0);
    let start = string.offset(call.read_while(string, u64::MAX, is_space)?.len() as i64);
    let mut text = call.read_while(start, u64::MAX, is_number_byte)?;
    let (value, length) = parse(&text).unwrap_or_default();
    text.truncate(length);
    let end_pointer = if call.argument_count() > 1 { call.get_address(1) } else { Address::NULL };
    if !end_pointer.is_null() {
        call.write_address(end_pointer, if length == 0 { string } else { start.offset(length as i64) })?;
    }
    Ok((value, text))
}

fn convert_integer(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, base: u32, is_signed: bool) -> Result<u64> {
    let (value, _) = convert_text(call, |text| parse_integer(text, base))?;
    let clamped = match is_signed {
        true => value.clamp(i64::MIN.into(), i64::MAX.into()),
        false if value.abs() > u64::MAX.into() => u64::MAX.into(),
        false => value,
    };
    if clamped != value {
        libc.set_errno(call, Errno::RANGE.raw_os_error())?;
    }
    Ok(clamped as u64)
}

fn convert_real(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, is_single: bool) -> Result<ParsedReal> {
    let (value, literal) = convert_text(call, parse_real)?;
    let is_normal = if is_single { value.single.is_normal() } else { value.double.is_normal() };
    let mut mantissa = literal.iter().take_while(|byte| !b"eEpP".contains(byte));
    if !is_normal && mantissa.any(|byte| matches!(byte, b'1'..=b'9')) {
        libc.set_errno(call, Errno::RANGE.raw_os_error())?;
    }
    Ok(value)
}
