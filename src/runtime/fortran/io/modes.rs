//! The changeable modes of a connection (Fortran 2023, 12.5.2).

use super::error::{Iostat, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoundingMode {
    #[default]
    Nearest,
    Up,
    Down,
    Zero,
    Compatible,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ConnectionModes {
    pub rounding: RoundingMode,
    pub blanks_are_zeros: bool,
    pub decimal_comma: bool,
    pub plus_sign: bool,
    pub no_padding: bool,
    pub delimiter: Option<u8>,
    pub scale: i32,
}

impl ConnectionModes {
    pub fn get_decimal_symbol(&self) -> u8 {
        if self.decimal_comma { b',' } else { b'.' }
    }

    pub fn get_separator(&self) -> u8 {
        if self.decimal_comma { b';' } else { b',' }
    }

    pub fn get_sign(&self, is_negative: bool) -> &'static [u8] {
        match (is_negative, self.plus_sign) {
            (true, _) => b"-",
            (false, true) => b"+",
            (false, false) => b"",
        }
    }

    /// Applies a specifier such as `DECIMAL='comma'`, whose value is in upper case.
    pub fn set_mode(&mut self, specifier: &str, value: &str) -> Result<()> {
        match (specifier, value) {
            ("BLANK", "NULL" | "ZERO") => self.blanks_are_zeros = value == "ZERO",
            ("DECIMAL", "COMMA" | "POINT") => self.decimal_comma = value == "COMMA",
            ("DELIM", "APOSTROPHE") => self.delimiter = Some(b'\''),
            ("DELIM", "QUOTE") => self.delimiter = Some(b'"'),
            ("DELIM", "NONE") => self.delimiter = None,
            ("PAD", "YES" | "NO") => self.no_padding = value == "NO",
            ("ROUND", "UP") => self.rounding = RoundingMode::Up,
            ("ROUND", "DOWN") => self.rounding = RoundingMode::Down,
            ("ROUND", "ZERO") => self.rounding = RoundingMode::Zero,
            ("ROUND", "COMPATIBLE") => self.rounding = RoundingMode::Compatible,
            ("ROUND", "NEAREST" | "PROCESSOR_DEFINED") => self.rounding = RoundingMode::Nearest,
            ("SIGN", "PLUS" | "SUPPRESS" | "PROCESSOR_DEFINED") => self.plus_sign = value == "PLUS",
            _ => return Err(Iostat::Keyword.with_message(format!("Invalid {specifier}='{value}'"))),
        }
        Ok(())
    }

    /// The value that INQUIRE returns for `specifier`, or `None` if it is not a mode.
    pub fn get_mode(&self, specifier: &str) -> Option<&'static str> {
        let choose = |condition, yes, no| if condition { yes } else { no };
        Some(match specifier {
            "BLANK" => choose(self.blanks_are_zeros, "ZERO", "NULL"),
            "DECIMAL" => choose(self.decimal_comma, "COMMA", "POINT"),
            "DELIM" => self.delimiter.map_or("NONE", |delimiter| choose(delimiter == b'"', "QUOTE", "APOSTROPHE")),
            "PAD" => choose(self.no_padding, "NO", "YES"),
            "ROUND" => match self.rounding {
                RoundingMode::Nearest => "NEAREST",
                RoundingMode::Up => "UP",
                RoundingMode::Down => "DOWN",
                RoundingMode::Zero => "ZERO",
                RoundingMode::Compatible => "COMPATIBLE",
            },
            "SIGN" => choose(self.plus_sign, "PLUS", "SUPPRESS"),
            _ => return None,
        })
    }
}

impl RoundingMode {
    /// Whether the magnitude rounds up. `to_half` compares the nonzero remainder with half a unit in the last place.
    pub fn should_round_up(self, is_negative: bool, to_half: std::cmp::Ordering, is_odd: bool) -> bool {
        match self {
            RoundingMode::Nearest => to_half.is_gt() || (to_half.is_eq() && is_odd),
            RoundingMode::Compatible => to_half.is_ge(),
            RoundingMode::Up => !is_negative,
            RoundingMode::Down => is_negative,
            RoundingMode::Zero => false,
        }
    }
}
