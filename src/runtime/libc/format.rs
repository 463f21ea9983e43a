//! The formats of `printf`, and the variadic arguments that `printf` and `scanf` take.

use accsim_sim::Address;

use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

/// The offset in a `va_list` of the address of its next argument. Lowering passes all arguments in memory.
const ARGUMENT_POINTER_OFFSET: i64 = 8;
/// A larger width or precision is almost certainly a garbage argument, and could exhaust the memory.
const MAX_FIELD_WIDTH: usize = u16::MAX as usize;

pub enum VariadicArguments {
    /// The index of the next argument of the call.
    Direct(usize),
    /// The address of the next argument of a `va_list`.
    List(Address),
}

impl VariadicArguments {
    /// The arguments of the `va_list` that is the argument at `index`.
    pub fn from_list(call: &mut RoutineCall<'_>, index: usize) -> Result<Self> {
        call.read_address(call.get_address(index).offset(ARGUMENT_POINTER_OFFSET)).map(Self::List)
    }

    /// The next argument, of which at most `byte_count` bytes are used.
    pub fn take_word(&mut self, call: &mut RoutineCall<'_>, byte_count: u64) -> Result<u64> {
        match self {
            Self::Direct(index) if *index >= call.argument_count() => {
                Err(ExecutionError::program_error("the format needs more arguments than the call has"))
            }
            Self::Direct(index) => Ok(call.get_size(std::mem::replace(index, *index + 1))),
            Self::List(address) => {
                Ok(call.read_integer(std::mem::replace(address, address.offset(8)), byte_count)? as u64)
            }
        }
    }

    pub fn take_address(&mut self, call: &mut RoutineCall<'_>) -> Result<Address> {
        self.take_word(call, 8).map(Address)
    }
}

/// Removes the digits at the start of `format`, and returns their value.
pub fn take_number(format: &mut &[u8]) -> Option<usize> {
    let digits = format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    (!digits.is_empty())
        .then(|| str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()).unwrap_or(usize::MAX))
}

/// Removes the length modifier at the start of `format`, and returns the size in bytes of the integer that it selects.
pub fn take_length_modifier(format: &mut &[u8]) -> u64 {
    match format.split_off(..format.iter().take_while(|byte| b"hlLqjzt".contains(byte)).count()) {
        Some(b"hh") => 1,
        Some(b"h") => 2,
        Some([]) | None => 4,
        Some(_) => 8,
    }
}

pub fn reject_conversion(conversion: Option<&u8>) -> ExecutionError {
    match conversion {
        Some(b'$') => ExecutionError::unsupported("numbered arguments in a format"),
        Some(&letter @ (b'c' | b's' | b'[' | b'C' | b'S' | b'm' | b'b')) => {
            ExecutionError::unsupported(format!("this form of the conversion `%{}`", char::from(letter)))
        }
        Some(letter) => {
            ExecutionError::program_error(format!("the format has the invalid conversion `%{}`", letter.escape_ascii()))
        }
        None => ExecutionError::program_error("the format ends inside a conversion"),
    }
}

#[derive(Default)]
struct Specification<'f> {
    flags: &'f [u8],
    width: usize,
    is_left_justified: bool,
    precision: Option<usize>,
    byte_count: u64,
}

/// Formats the string that is the argument at `format_index`.
pub fn format_arguments(
    call: &mut RoutineCall<'_>,
    format_index: usize,
    mut arguments: VariadicArguments,
) -> Result<Vec<u8>> {
    let format = call.get_c_string(format_index)?;
    let mut format = &format[..];
    let mut output = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            output.push(byte);
            continue;
        }
        let specification = parse_specification(call, &mut format, &mut arguments)?;
        let conversion = format.split_off_first();
        let (prefix, body, can_pad_with_zeros) = match conversion {
            Some(b'%') => (String::new(), b"%".to_vec(), false),
            Some(b'c') if specification.byte_count < 8 => {
                (String::new(), vec![arguments.take_word(call, 4)? as u8], false)
            }
            Some(b's') if specification.byte_count < 8 => {
                let start = arguments.take_address(call)?;
                let max_len = specification.precision.map_or(u64::MAX, |precision| precision as u64);
                (String::new(), call.read_while(start, max_len, |byte| byte != 0)?, false)
            }
            Some(b'p') => {
                let Address(address) = arguments.take_address(call)?;
                (String::new(), if address == 0 { "(nil)".into() } else { format!("{address:#x}").into() }, false)
            }
            Some(b'n') => {
                let destination = arguments.take_address(call)?;
                call.write_integer(destination, specification.byte_count, output.len() as i64)?;
                continue;
            }
            Some(&letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) => {
                let word = arguments.take_word(call, specification.byte_count.max(4))?;
                let (prefix, digits) = specification.format_integer(letter, word);
                (prefix, digits.into(), specification.precision.is_none())
            }
            Some(&letter) if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                let value = f64::from_bits(arguments.take_word(call, 8)?);
                let (prefix, digits) = specification.format_real(letter, value);
                (prefix, digits.into(), value.is_finite())
            }
            _ => return Err(reject_conversion(conversion)),
        };
        specification.write_padded(&mut output, prefix.as_bytes(), &body, can_pad_with_zeros);
    }
    Ok(output)
}

fn parse_specification<'f>(
    call: &mut RoutineCall<'_>,
    format: &mut &'f [u8],
    arguments: &mut VariadicArguments,
) -> Result<Specification<'f>> {
    let flags =
        format.split_off(..format.iter().take_while(|byte| b"-+ #0'".contains(byte)).count()).unwrap_or_default();
    let mut take_size = |format: &mut &[u8]| match format.strip_prefix(b"*") {
        Some(rest) => {
            *format = rest;
            arguments.take_word(call, 4).map(|word| i64::from(word as i32))
        }
        None => Ok(take_number(format).map_or(0, |number| number.min(i32::MAX as usize) as i64)),
    };
    let width = take_size(format)?;
    let mut precision = None;
    if let Some(rest) = format.strip_prefix(b".") {
        *format = rest;
        precision = usize::try_from(take_size(format)?).ok();
    }
    let byte_count = take_length_modifier(format);
    // The precision of a string only limits how much is read.
    let digit_count = precision.filter(|_| !format.starts_with(b"s")).unwrap_or(0);
    if digit_count.max(width.unsigned_abs() as usize) >= MAX_FIELD_WIDTH {
        return Err(ExecutionError::unsupported(format!(
            "a width or a precision of {MAX_FIELD_WIDTH} or more in a format"
        )));
    }
    let is_left_justified = width < 0 || flags.contains(&b'-');
    Ok(Specification { flags, width: width.unsigned_abs() as usize, is_left_justified, precision, byte_count })
}

impl Specification<'_> {
    fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn get_sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.has_flag(b'+'), self.has_flag(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }

    fn write_padded(&self, output: &mut Vec<u8>, prefix: &[u8], body: &[u8], can_pad_with_zeros: bool) {
        let is_zero_padded = can_pad_with_zeros && self.has_flag(b'0') && !self.is_left_justified;
        let padding =
            vec![if is_zero_padded { b'0' } else { b' ' }; self.width.saturating_sub(prefix.len() + body.len())];
        let parts = match (self.is_left_justified, is_zero_padded) {
            (true, _) => [prefix, body, &padding],
            (false, true) => [prefix, &padding, body],
            (false, false) => [&padding, prefix, body],
        };
        output.extend(parts.concat());
    }

    /// The sign or the base prefix, and the digits.
    fn format_integer(&self, conversion: u8, word: u64) -> (String, String) {
        let unused_bits = 64 - 8 * self.byte_count;
        let signed = (word << unused_bits) as i64 >> unused_bits;
        let unsigned = word << unused_bits >> unused_bits;
        let has_base_prefix = self.has_flag(b'#') && unsigned != 0;
        let (prefix, mut digits) = match conversion {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", if has_base_prefix { "0" } else { "" })),
            b'x' => (if has_base_prefix { "0x" } else { "" }, format!("{unsigned:x}")),
            b'X' => (if has_base_prefix { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => (self.get_sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        if self.precision == Some(0) && unsigned == 0 && !(conversion == b'o' && self.has_flag(b'#')) {
            digits.clear();
        }
        (prefix.to_owned(), format!("{digits:0>0$}", self.precision.unwrap_or(0)))
    }

    /// The sign with any base prefix, and the rest.
    fn format_real(&self, conversion: u8, value: f64) -> (String, String) {
        let mut prefix = self.get_sign(value.is_sign_negative()).to_owned();
        let magnitude = value.abs();
        let precision = self.precision.unwrap_or(6);
        let (mut mantissa, exponent) = match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => (magnitude.to_string().to_lowercase(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => format_scientific(magnitude, precision),
            b'g' => format_general(magnitude, precision.max(1), self.has_flag(b'#')),
            _ => {
                prefix += "0x";
                format_hexadecimal(magnitude, self.precision)
            }
        };
        if self.has_flag(b'#') && value.is_finite() && !mantissa.contains('.') {
            mantissa.push('.');
        }
        let text = mantissa + &exponent;
        if conversion.is_ascii_uppercase() { (prefix.to_uppercase(), text.to_uppercase()) } else { (prefix, text) }
    }
}

/// The mantissa with `precision` decimals, and the decimal exponent.
fn split_scientific(magnitude: f64, precision: usize) -> (String, i64) {
    let text = format!("{magnitude:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

fn format_scientific(magnitude: f64, precision: usize) -> (String, String) {
    let (mantissa, exponent) = split_scientific(magnitude, precision);
    (mantissa, format!("e{exponent:+03}"))
}

fn format_general(magnitude: f64, digit_count: usize, keeps_zeros: bool) -> (String, String) {
    let (_, exponent) = split_scientific(magnitude, digit_count - 1);
    let (mut mantissa, suffix) = if (-4..digit_count as i64).contains(&exponent) {
        let precision = ((digit_count as i64 - 1 - exponent) as usize).min(MAX_FIELD_WIDTH);
        (format!("{magnitude:.precision$}"), String::new())
    } else {
        format_scientific(magnitude, digit_count - 1)
    };
    if !keeps_zeros && mantissa.contains('.') {
        mantissa.truncate(mantissa.trim_end_matches('0').trim_suffix('.').len());
    }
    (mantissa, suffix)
}

fn format_hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let biased_exponent = (magnitude.to_bits() >> 52) as i64;
    let mut significand = magnitude.to_bits() & ((1 << 52) - 1) | u64::from(biased_exponent != 0) << 52;
    let digit_count = precision.unwrap_or(FRACTION_DIGITS - (significand | 1 << 52).trailing_zeros() as usize / 4);
    if digit_count < FRACTION_DIGITS {
        // Rounds to nearest, and a tie to even.
        let unit = 1 << (4 * (FRACTION_DIGITS - digit_count));
        significand += unit / 2 - 1 + u64::from(significand & unit != 0);
    }
    let fraction = format!("{:0<digit_count$.digit_count$}", format!("{:013x}", significand & ((1 << 52) - 1)));
    let mantissa = format!("{}{}{fraction}", significand >> 52, if digit_count > 0 { "." } else { "" });
    (mantissa, format!("p{:+}", if magnitude == 0.0 { 0 } else { biased_exponent.max(1) - 1023 }))
}
