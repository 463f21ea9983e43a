//! LLVM 24's spelling of inherent attributes: keywords and `<..>`, where earlier releases have the dictionary.

use super::error::Result;
use super::line::CustomFormPrinter;
use super::parser::{OperationState, Parser};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, LlvmRelease, NewerSyntax, OpKind, Operation, SyntaxUpgrade, enums};

#[derive(Clone, Copy, PartialEq, Eq)]
enum PropertySyntax {
    /// `NAME`.
    Flag,
    /// `NAME(ATTRIBUTE)`.
    Value,
    /// `NAME(CASE, ..)`.
    Cases,
    /// `NAME<CASE, ..>`.
    AngledCases,
    /// `NAME` for the default device type, or `NAME([..])`.
    DeviceTypes,
    /// `NAME = VALUE`, or `NAME(ATTRIBUTE)`.
    Assignment,
}
use PropertySyntax::*;

/// In the order of printing.
const ACC_PROPERTIES: &[(&str, PropertySyntax)] = &[
    ("dataClause", Cases),
    ("structured", Value),
    ("implicit", Value),
    ("synthetic", Flag),
    ("elementSize", Value),
    ("name", Value),
    ("exitLoc", Value),
    ("descKind", Cases),
    ("mapFlags", Cases),
    ("strideInBytes", Value),
    ("inclusiveUpperbound", Value),
    ("collapse", Value),
    ("collapseDeviceType", Value),
    ("seq", DeviceTypes),
    ("independent", DeviceTypes),
    ("auto_", DeviceTypes),
    ("unstructured", Flag),
    ("finalize", Flag),
    ("ifPresent", Flag),
    ("selfAttr", Flag),
    ("defaultAttr", Cases),
    ("device_type", Value),
    ("device_types", Value),
    ("par_dim", Value),
    ("par_dims", Value),
    ("num_copies", Assignment),
    ("static_upper_bound_bytes", Assignment),
    ("dynamic_shared_memory_scaling_bytes", Assignment),
    ("dynamic_shared_memory_fixed_bytes", Assignment),
];
const FIR_PROPERTIES: &[(&str, PropertySyntax)] =
    &[("uniq_name", Value), ("fortran_attrs", AngledCases), ("data_attr", Value)];
const MEMORY_PROPERTIES: &[(&str, PropertySyntax)] = &[
    ("alignment", Assignment),
    ("nontemporal", Assignment),
    ("invariant", Assignment),
    ("offsets", Assignment),
    ("sizes", Assignment),
    ("strides", Assignment),
];
const LLVM_PROPERTIES: &[(&str, PropertySyntax)] =
    &[("fastmath", AngledCases), ("alignment", Assignment), ("loop_annotation", Assignment)];

/// The inherent attributes of `acc` operations that have no keyword.
const DICTIONARY_PROPERTIES: [&str; 4] = ["modifiers", "origin", "kernel_func_name", "kernel_module_name"];

fn list_properties(operation: &Operation) -> &'static [(&'static str, PropertySyntax)] {
    match operation.name().split_once('.') {
        _ if operation.kind == OpKind::AccRoutine => &[],
        Some(("acc", _)) => ACC_PROPERTIES,
        Some(("fir" | "hlfir", "declare")) => FIR_PROPERTIES,
        Some(("memref" | "vector", _)) => MEMORY_PROPERTIES,
        Some(("llvm", _)) => LLVM_PROPERTIES,
        _ => &[],
    }
}

impl<'t> Parser<'t, '_> {
    /// Parses one property, and returns whether there was one.
    pub fn parse_property(&mut self, state: &mut OperationState<'t>) -> Result<bool> {
        if self.text.peek() == b'<' {
            self.parse_in_angle_brackets(|parser| match parser.text.peek() {
                b'{' => parser.parse_dictionary(&mut state.operation.attributes),
                _ => parser.parse_separated(|parser| parser.parse_property_entry(state)).map(drop),
            })?;
            self.record_newer_syntax(&state.operation, "`<..>` in a custom form", LlvmRelease::Llvm24);
            return Ok(true);
        }
        let word = self.text.peek_word();
        if word.is_empty() {
            return Ok(false);
        }
        let Some(&(name, syntax)) = list_properties(&state.operation).iter().find(|property| property.0 == word) else {
            return Ok(false);
        };
        let mut lookahead = self.text;
        lookahead.parse_word()?;
        // Before LLVM 18, `device_type` took operands.
        if lookahead.eat("(") && lookahead.peek() == b'%' {
            return Ok(false);
        }
        self.text.parse_word()?;
        let enum_name = enums::find_attribute_enum(name).unwrap_or_default();
        let value = match syntax {
            Flag => Attribute::Unit,
            DeviceTypes if self.text.peek() != b'(' => Attribute::create_default_device_types(),
            Cases => self.parse_in_parentheses(|parser| parser.parse_flags(enum_name))?,
            AngledCases => self.parse_in_angle_brackets(|parser| parser.parse_flags(enum_name))?,
            Assignment if self.text.eat("=") => self.parse_assigned_value()?,
            _ => self.parse_in_parentheses(|parser| match parser.text.peek() {
                b'<' => parser.parse_in_angle_brackets(|parser| parser.parse_flags(&format!("acc.{name}"))),
                _ => parser.parse_attribute(),
            })?,
        };
        state.set_attribute(name, value);
        self.record_newer_syntax(&state.operation, "an inherent attribute as a keyword", LlvmRelease::Llvm24);
        Ok(true)
    }

    /// A number has no type here, since the operation's own types may follow it. A comma may follow a list.
    fn parse_assigned_value(&mut self) -> Result<Attribute> {
        if matches!(self.text.peek(), b'[' | b'#') {
            return self.parse_attribute().inspect(|_| _ = self.text.eat(","));
        }
        let number = self.text.parse_number()?;
        let ty = self.intern_named_type(if number.is_boolean() { "i1" } else { "i64" });
        self.create_number_attribute(number, ty)
    }

    /// `NAME` or `NAME = VALUE`, in angle brackets. The cases of an enum have no prefix, and several are a list.
    fn parse_property_entry(&mut self, state: &mut OperationState<'t>) -> Result<()> {
        let name = self.text.parse_word()?;
        let value = match enums::find_attribute_enum(name) {
            _ if !self.text.eat("=") => Attribute::Unit,
            Some(enum_name) if self.text.eat("[") => {
                let cases = self.parse_flags(enum_name)?;
                self.text.expect("]").map(|()| cases)?
            }
            Some(enum_name) if self.text.peek() != b'#' => {
                Attribute::from_enum_case(enum_name, self.text.parse_word()?)
            }
            _ => self.parse_attribute()?,
        };
        state.operation.attributes.set(name, value);
        Ok(())
    }

    /// Parses any properties, and then the dictionary if it is there. It follows `keyword`, unless that is empty.
    pub fn parse_attribute_list(&mut self, state: &mut OperationState<'t>, keyword: &str) -> Result<()> {
        while self.parse_property(state)? {}
        if !(if keyword.is_empty() { self.text.peek() == b'{' } else { self.text.eat_keyword(keyword) }) {
            return Ok(());
        }
        let known_count = state.operation.attributes.iter().count();
        self.parse_dictionary(&mut state.operation.attributes)?;
        let operation = &state.operation;
        let is_inherent = |name| operation.kind.signature().attributes.iter().any(|part| part.name == name);
        let form = "an inherent attribute of `acc` in the attribute dictionary";
        if operation.kind.name().starts_with("acc.")
            && self.module.upgrades.last().is_none_or(|upgrade| upgrade.form != form)
            && operation.attributes.iter().skip(known_count).any(|(name, _)| is_inherent(name))
        {
            self.module.upgrades.push(SyntaxUpgrade {
                location: operation.location,
                form,
                last_release: LlvmRelease::Llvm23,
            });
        }
        Ok(())
    }

    pub fn record_newer_syntax(&mut self, operation: &Operation, form: &'static str, first_release: LlvmRelease) {
        if self.module.newer_syntax.iter().all(|known| known.form != form) {
            self.module.newer_syntax.push(NewerSyntax { location: operation.location, form, first_release });
        }
    }
}

impl CustomFormPrinter<'_, '_> {
    /// Prints the inherent attributes that the form has not printed, if the release has keywords for them.
    pub fn print_properties(&mut self) -> Option<()> {
        if self.printer.release < LlvmRelease::Llvm24 && self.op.kind != OpKind::AccMapInfo {
            return Some(());
        }
        for &(name, syntax) in list_properties(&self.op) {
            if self.taken.contains(&name) || syntax == Assignment {
                continue;
            }
            let Some(value) = self.take_attribute(name) else { continue };
            self.print_word(match syntax {
                Flag => name.to_owned(),
                DeviceTypes if *value == Attribute::create_default_device_types() => name.to_owned(),
                Cases => format!("{name}({})", value.as_str()?),
                AngledCases => format!("{name}<{}>", value.as_str()?),
                _ => format!("{name}({})", self.printer.format_attribute(value)),
            });
        }
        let mut entries = Vec::new();
        for name in DICTIONARY_PROPERTIES {
            if !self.taken.contains(&name) {
                entries.extend(self.take_attribute(name).map(|value| (name, value)));
            }
        }
        if !entries.is_empty() {
            self.print_word(format!("<{}>", self.printer.format_dictionary(entries.into_iter())));
        }
        Some(())
    }

    /// Whether the release accepts the attributes that remain in the dictionary. Only a discardable one has a prefix.
    pub fn is_dictionary_accepted(&self) -> bool {
        self.printer.release < LlvmRelease::Llvm24
            || self.op.attributes.iter().all(|(name, _)| name.contains('.') || self.taken.contains(&name))
    }
}
