//! The declarative notation for custom forms. One description drives both the parser and the printer.
//!
//! | Word | Meaning |
//! |---|---|
//! | `%NAME` | the operands of a group of the operation's signature |
//! | `:NAME`, `:*` | the types of that group, or of all operands |
//! | `$NAME` | an attribute |
//! | `WORD=NAME` | a keyword that sets a unit attribute |
//! | `[[ .. ]]` | an optional part, recognised by its first word |
//! | `<< .. \| .. >>` | optional parts in any order |
//! | `NAME(ARGUMENT,..)` | a [`FormatDirective`] |
//! | anything else | itself |

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::error::Result;
use super::forms;
use super::line::CustomFormPrinter;
use super::parser::{OperationState, Parser};
use crate::ir::aliases::ALIASES;
use crate::ir::{Arity, Attribute, OpKind, Operation};

pub(super) type DirectiveArguments<'a> = &'a [&'static str];
type ParseFunction = for<'t> fn(&mut Parser<'t, '_>, &mut OperationState<'t>, DirectiveArguments<'_>) -> Result<()>;
type PrintFunction = fn(&mut CustomFormPrinter<'_, '_>, DirectiveArguments<'_>) -> Option<()>;

/// Syntax that needs its own parse and print functions. If `print` returns `None`, the generic form is printed.
pub(super) struct FormatDirective {
    pub name: &'static str,
    pub read: ParseFunction,
    pub print: PrintFunction,
}

/// The print function of rare syntax, which falls back to the generic form.
pub(super) const GENERIC: PrintFunction = |_, _| None;

pub(super) enum FormatElement {
    Literal(&'static str),
    Operands(&'static str),
    Types(&'static str),
    Attribute(&'static str),
    Flag { keyword: &'static str, name: &'static str },
    Optional(Vec<FormatElement>),
    AnyOrder(Vec<Vec<FormatElement>>),
    Directive(&'static FormatDirective, Vec<&'static str>),
}

/// The custom form of `operation`, or `None` if it has only the generic form.
pub(super) fn get_compiled_form(operation: &Operation) -> Option<&'static [FormatElement]> {
    static KIND_FORMS: LazyLock<Vec<Option<Vec<FormatElement>>>> =
        LazyLock::new(|| OpKind::ALL.iter().map(|&kind| forms::get_form_description(kind).map(compile_form)).collect());
    static ALIAS_FORMS: LazyLock<HashMap<&str, Vec<FormatElement>>> = LazyLock::new(|| {
        ALIASES
            .iter()
            .filter_map(|&(name, kind)| Some((name, compile_form(forms::get_alias_form(name, kind)?))))
            .collect()
    });
    match &operation.unknown_name {
        Some(name) if operation.kind != OpKind::LinalgNamed => ALIAS_FORMS.get(name.as_str()).map(Vec::as_slice),
        _ => KIND_FORMS.get(operation.kind as usize)?.as_deref(),
    }
}

fn compile_form(pieces: &[&'static str]) -> Vec<FormatElement> {
    compile_sequence(&mut pieces.iter().flat_map(|piece| piece.split_whitespace())).0
}

/// Compiles `words` up to a closing delimiter. Returns the elements and that delimiter.
fn compile_sequence(words: &mut dyn Iterator<Item = &'static str>) -> (Vec<FormatElement>, &'static str) {
    let mut elements = Vec::new();
    while let Some(word) = words.next() {
        elements.push(match (word, word.split_at(1)) {
            ("]]" | "|" | ">>", _) => return (elements, word),
            ("[[", _) => FormatElement::Optional(compile_sequence(words).0),
            ("<<", _) => {
                let mut parts = Vec::new();
                loop {
                    let (part, closer) = compile_sequence(words);
                    parts.push(part);
                    if closer != "|" {
                        break FormatElement::AnyOrder(parts);
                    }
                }
            }
            (_, (_, "")) => FormatElement::Literal(word),
            (_, ("%", group)) => FormatElement::Operands(group),
            (_, (":", group)) => FormatElement::Types(group),
            (_, ("$", name)) => FormatElement::Attribute(name),
            _ => match (word.split_once('='), word.trim_end_matches(')').split_once('(')) {
                (Some((keyword, name)), _) => FormatElement::Flag { keyword, name },
                (_, Some((name, arguments))) => {
                    let directive = forms::find_directive(name).unwrap_or_else(|| panic!("`{name}` is no directive"));
                    FormatElement::Directive(directive, arguments.split_terminator(',').collect())
                }
                _ => FormatElement::Literal(word),
            },
        });
    }
    (elements, "")
}

impl<'t> Parser<'t, '_> {
    pub fn parse_elements(&mut self, state: &mut OperationState<'t>, elements: &[FormatElement]) -> Result<()> {
        for element in elements {
            match *element {
                FormatElement::Literal(word) => self.text.expect_literal(word)?,
                FormatElement::Operands(group) => {
                    let signature = state.operation.kind.signature();
                    match signature.find_operand_group(group).map(|index| signature.operands[index].arity) {
                        Some(Arity::One | Arity::Optional) => self.parse_operand(state, group)?,
                        _ => self.parse_operands(state, group)?,
                    }
                }
                FormatElement::Types(group) => self.parse_operand_types(state, 0, group)?,
                FormatElement::Attribute(name) => state.set_attribute(name, self.parse_attribute()?),
                FormatElement::Flag { keyword, name } => {
                    self.text.expect_keyword(keyword)?;
                    state.set_attribute(name, Attribute::Unit);
                }
                FormatElement::Optional(ref part) if self.is_at_optional_part(part) => {
                    self.parse_elements(state, part)?
                }
                FormatElement::Optional(_) => {}
                FormatElement::AnyOrder(ref parts) => {
                    let mut seen = 0u64;
                    loop {
                        while self.parse_property(state)? {}
                        let Some(index) = parts.iter().position(|part| self.is_at_optional_part(part)) else { break };
                        if seen >> index & 1 == 1 {
                            return Err(self
                                .text
                                .create_error(format!("`{}` can appear only once", self.text.peek_word())));
                        }
                        seen |= 1 << index;
                        self.parse_elements(state, &parts[index])?;
                    }
                }
                FormatElement::Directive(directive, ref arguments) => (directive.read)(self, state, arguments)?,
            }
        }
        Ok(())
    }

    fn is_at_optional_part(&self, part: &[FormatElement]) -> bool {
        match part[0] {
            FormatElement::Literal(word) | FormatElement::Flag { keyword: word, .. } => { self.text }.eat_literal(word),
            FormatElement::Operands(_) => self.text.peek() == b'%',
            FormatElement::Attribute(_) => self.text.peek() == b'"',
            _ => unreachable!("an optional part starts with a word that shows it"),
        }
    }
}

impl CustomFormPrinter<'_, '_> {
    pub fn print_elements(&mut self, elements: &[FormatElement]) -> Option<()> {
        for element in elements {
            match *element {
                FormatElement::Literal(word) => self.print_word(word),
                FormatElement::Operands(group) => self.print_operands(self.get_operand_group(group)),
                FormatElement::Types(group) => self.print_value_types(self.get_operand_group(group)),
                FormatElement::Attribute(name) => self.take_attribute(name).map(|value| self.print_attribute(value))?,
                FormatElement::Flag { keyword, name } => self.take_attribute(name).map(|_| self.print_word(keyword))?,
                FormatElement::Optional(ref part) => self.print_optional(|line| line.print_elements(part))?,
                FormatElement::AnyOrder(ref parts) => {
                    parts.iter().try_for_each(|part| self.print_optional(|line| line.print_elements(part)))?;
                }
                FormatElement::Directive(directive, ref arguments) => (directive.print)(self, arguments)?,
            }
        }
        Some(())
    }
}
