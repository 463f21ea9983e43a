//! The printing routines of MLIR's runner, which hand-written IR calls.

use core::fmt::NumBuffer;

use accsim_sim::Address;

use super::Result;
use super::call::{ReturnValue, RoutineCall};
use super::definition::RoutineDefinition;
use super::io::StandardStreams;
use crate::abi::MAX_MEMREF_RANK;
use crate::abi::routine_names::RoutineName;

pub type RunnerFunction = fn(&mut RoutineCall<'_>, &StandardStreams<'_>) -> Result<ReturnValue>;

pub fn resolve_routine(name: RoutineName<'_>) -> Option<RoutineDefinition<RunnerFunction>> {
    if let RoutineName::C(name) = name { find_routine(name) } else { None }
}

routines! { Stateful |call, streams: &StandardStreams<'_>|
    "printI64" (Int) => print_text(streams, call.get_integer(0).format_into(&mut NumBuffer::new()))?,
    "printU64" (Int) => print_text(streams, (call.get_integer(0) as u64).format_into(&mut NumBuffer::new()))?,
    "printF32" (Real) => print_text(streams, &format_real(call.get_f32(0).into()))?,
    "printF64" (Real) => print_text(streams, &format_real(call.get_f64(0)))?,
    "printOpen" () => print_text(streams, "( ")?,
    "printClose" () => print_text(streams, " )")?,
    "printComma" () => print_text(streams, ", ")?,
    "printNewline" () => print_text(streams, "\n")?,
    "printMemrefI16" (UnrankedMemref) => print_memref::<2>(call, streams, |bits| (bits as i16).to_string())?,
    "printMemrefI32" (UnrankedMemref) => print_memref::<4>(call, streams, |bits| (bits as i32).to_string())?,
    "printMemrefI64" (UnrankedMemref) => print_memref::<8>(call, streams, |bits| (bits as i64).to_string())?,
    "printMemrefInd" (UnrankedMemref) => print_memref::<8>(call, streams, |bits| bits.to_string())?,
    "printMemrefF32" (UnrankedMemref) => {
        print_memref::<4>(call, streams, |bits| format_real(f32::from_bits(bits as u32).into()))?
    },
    "printMemrefF64" (UnrankedMemref) => print_memref::<8>(call, streams, |bits| format_real(f64::from_bits(bits)))?,
}

fn print_text(streams: &StandardStreams<'_>, text: &str) -> Result<()> {
    streams.write_stdout(text.as_bytes())
}

/// Formats `value` as C's `%g` does.
fn format_real(value: f64) -> String {
    const DIGITS: i32 = 6;
    if value.is_nan() {
        return if value.is_sign_negative() { "-nan" } else { "nan" }.to_owned();
    }
    let scientific = format!("{value:.*e}", DIGITS as usize - 1);
    let Some((mantissa, Ok(exponent))) =
        scientific.split_once('e').map(|(mantissa, exponent)| (mantissa, exponent.parse::<i32>()))
    else {
        return scientific;
    };
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    match exponent {
        -4..DIGITS => trim(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize)),
        _ => format!("{}e{exponent:+03}", trim(mantissa)),
    }
}

/// Prints an unranked memref of `N`-byte elements.
fn print_memref<const N: usize>(
    call: &mut RoutineCall<'_>,
    streams: &StandardStreams<'_>,
    format_element: fn(u64) -> String,
) -> Result<()> {
    let words = call.words(0);
    let [base, offset, rank] = [0, 1, 2].map(|index| words[index]);
    let [sizes, strides] = [3, 3 + MAX_MEMREF_RANK].map(|start| {
        let dimensions = &words[start..][..rank.min(MAX_MEMREF_RANK as u64) as usize];
        dimensions.iter().map(|&word| word as i64).collect::<Vec<_>>()
    });
    let header = format!(
        "Unranked Memref base@ = {base:#x} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?} data = \n"
    );
    print_text(streams, &header)?;
    let mut printer = MemrefPrinter::<N> { call, streams, format_element, rank: sizes.len() };
    let first = Address(base).offset((offset as i64).wrapping_mul(N as i64));
    if sizes.is_empty() {
        print_text(streams, "[")?;
    }
    printer.print_elements(first, &sizes, &strides)?;
    print_text(streams, if sizes.is_empty() { "]\n" } else { "\n" })
}

struct MemrefPrinter<'a, 'c, 'r, const N: usize> {
    call: &'a mut RoutineCall<'c>,
    streams: &'a StandardStreams<'r>,
    format_element: fn(u64) -> String,
    rank: usize,
}

impl<const N: usize> MemrefPrinter<'_, '_, '_, N> {
    fn print_elements(&mut self, first: Address, sizes: &[i64], strides: &[i64]) -> Result<()> {
        let (Some((&size, inner)), Some((&stride, strides))) = (sizes.split_first(), strides.split_first()) else {
            let site = self.call.site;
            return print_text(self.streams, &(self.format_element)(self.call.machine().load::<N>(first, site)?));
        };
        let separator =
            format!(", {}{}", if inner.is_empty() { "" } else { "\n" }, " ".repeat(self.rank - inner.len()));
        print_text(self.streams, "[")?;
        for index in 0..size {
            print_text(self.streams, if index == 0 { "" } else { &separator })?;
            self.print_elements(first.offset(index.wrapping_mul(stride).wrapping_mul(N as i64)), inner, strides)?;
        }
        print_text(self.streams, "]")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn real_format_matches_c() {
        let cases = [(0.0, "0"), (-2.5, "-2.5"), (100000.0, "100000"), (999999.5, "1e+06"), (0.0001, "0.0001")];
        for (value, text) in cases.into_iter().chain([(1.234567e-5, "1.23457e-05"), (f64::NEG_INFINITY, "-inf")]) {
            assert_eq!(super::format_real(value), text);
        }
    }
}
