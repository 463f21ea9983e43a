//! Writes the markers of one directive.
//!
//! Line markers put each of the user's tokens at its original position, for clang's errors and debug information.

use std::fmt::Write;

use crate::frontend::clang::marker::{self, OPERAND};
use crate::frontend::directive::{Argument, ArgumentClass, Directive, DirectiveKind, Token};
use crate::frontend::error::CompileError;
use crate::frontend::source::SourcePosition;

pub struct MarkerWriter<'a> {
    pub text: String,
    /// The part of a line marker after the line number.
    pub file_specification: &'a str,
    pub directive: &'a Directive,
    pub directive_index: usize,
}

impl MarkerWriter<'_> {
    /// Writes the replacement of any directive but `routine`.
    pub fn write_directive(&mut self, is_in_function: bool, is_body: bool) -> Result<(), CompileError> {
        let index = self.directive_index;
        let begin = format!("{}({index})", marker::BEGIN);
        let (prefix, suffix) = match self.directive.kind {
            kind if kind.is_construct() => {
                ("if (({".to_owned(), format!(";}}), {begin}) {}({index}); else", marker::END))
            }
            // `cache` is only a hint, so its variables are compiled but not evaluated.
            DirectiveKind::Cache if is_body => ("if (0) {".to_owned(), "} else".to_owned()),
            DirectiveKind::Cache => ("{ if (0) {".to_owned(), "} }".to_owned()),
            DirectiveKind::Declare if is_in_function => (
                format!("int {}{index}_ __attribute__((cleanup({}))) = (({{", marker::SCOPE_VARIABLE, marker::LEAVE),
                format!(";}}), {begin});"),
            ),
            DirectiveKind::Declare => (
                format!("__attribute__((used)) static void {}{index}(void) {{", marker::DECLARE_FUNCTION),
                format!("{begin}; }}"),
            ),
            _ => ("{".to_owned(), format!("{begin}; }}")),
        };
        self.write_at(&self.directive.position, &prefix);
        for (argument_index, (clause, argument)) in marker::iter_arguments(self.directive).enumerate() {
            let indices = format!("{index}, {argument_index}");
            match clause.kind.get_argument_class() {
                ArgumentClass::Variable => self.write_variable(&indices, argument)?,
                ArgumentClass::Integer if argument.is_asterisk() => {}
                ArgumentClass::Integer => self.write_value(&indices, "", argument),
                ArgumentClass::Condition => self.write_value(&indices, "!!", argument),
                ArgumentClass::Name => {}
            }
        }
        self.write_at(&self.directive.position, &suffix);
        Ok(())
    }

    fn write_at(&mut self, position: &SourcePosition, text: &str) {
        let indentation = position.column.saturating_sub(1) as usize;
        write!(self.text, "\n# {} {}\n{:indentation$}{text}", position.line, self.file_specification, "")
            .expect("a string accepts any write");
    }

    /// Writes `tokens` in parentheses, or `default` if there are none.
    fn write_expression(&mut self, tokens: &[Token], default: &str) {
        if tokens.is_empty() {
            return self.text.push_str(default);
        }
        self.text.push('(');
        let mut cursor = None;
        for Token { text, position } in tokens {
            match cursor {
                Some((line, column)) if line == position.line && column <= position.column => {
                    self.text.extend(std::iter::repeat_n(' ', (position.column - column) as usize));
                    self.text.push_str(text);
                }
                _ => self.write_at(position, text),
            }
            cursor = Some((position.line, position.column + text.len() as u32));
        }
        self.text.push(')');
    }

    fn write_value(&mut self, indices: &str, conversion: &str, argument: &Argument) {
        self.write_at(argument.get_position(), &format!("{}({indices}, {conversion}", marker::VALUE));
        self.write_expression(&argument.tokens, "");
        self.text.push_str(");");
    }

    fn write_variable(&mut self, indices: &str, argument: &Argument) -> Result<(), CompileError> {
        let variable = marker::parse_variable(argument)?;
        let position = argument.get_position();
        // `this` has no address, and denotes the object.
        let address_operator = if variable.is_this() { "" } else { "__builtin_addressof" };
        self.write_at(position, &format!("{{ __auto_type {OPERAND} = {address_operator}"));
        self.write_expression(variable.base, "");
        let mut object = format!("(*{OPERAND})");
        // An array of unknown size has no `sizeof`, and a section needs none.
        let size = if variable.dimensions.is_empty() { format!("sizeof {object}") } else { "0".to_owned() };
        self.write_at(
            position,
            &format!("; {}({indices}, (const volatile void *){OPERAND}, {size});", marker::VARIABLE),
        );
        for dimension in &variable.dimensions {
            self.write_at(position, &format!("{}({indices}, ", marker::BOUNDS));
            self.write_expression(dimension.lower, "0");
            self.text.push_str(", ");
            // For an omitted length, the marker takes the extent of the dimension.
            let extent = format!("sizeof {object} / sizeof {object}[0]");
            match dimension.length {
                Some(length) => self.write_expression(length, &extent),
                None => self.text.push('1'),
            }
            object.push_str("[0]");
            self.write_at(position, &format!(", sizeof {object});"));
        }
        self.text.push('}');
        Ok(())
    }
}
