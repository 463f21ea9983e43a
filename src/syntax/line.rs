//! Prints the custom form of one operation, and counts what it printed so that nothing is omitted.

use super::printer::Printer;
use crate::ir::by_name::{AttributesByName, OperandsByName};
use crate::ir::{Attribute, BlockId, Op, Type, ValueId};

pub(super) enum FormPiece {
    Text(String),
    /// The remaining attributes, as a dictionary after a keyword.
    Dictionary(&'static str),
    /// The region with this index, and whether the form has named its arguments.
    Region(usize, bool),
}

pub(super) struct CustomFormPrinter<'p, 'm> {
    pub op: Op<'m>,
    pub printer: &'p mut Printer<'m>,
    pub pieces: Vec<FormPiece>,
    /// The attributes that the form has printed, or that have their default value.
    pub taken: Vec<&'m str>,
    /// The number of operands, successors and result types printed so far.
    operands: usize,
    others: usize,
    /// The number of regions printed or skipped so far.
    regions: usize,
}

impl<'p, 'm> CustomFormPrinter<'p, 'm> {
    pub fn new(printer: &'p mut Printer<'m>, op: Op<'m>) -> Self {
        Self { op, printer, pieces: Vec::new(), taken: Vec::new(), operands: 0, others: 0, regions: 0 }
    }

    /// Whether the form has printed every part of the operation.
    pub fn is_complete(&self) -> bool {
        let has_dictionary = self.pieces.iter().any(|piece| matches!(piece, FormPiece::Dictionary(_)));
        let printed =
            |index| self.pieces.iter().any(|piece| matches!(piece, FormPiece::Region(each, _) if *each == index));
        self.operands == self.op.operands.len()
            && self.is_dictionary_accepted()
            && (has_dictionary || self.op.attributes.iter().all(|(name, _)| self.taken.contains(&name)))
            && (0..self.op.regions.len()).all(|index| self.op.region(index).is_empty() || printed(index))
    }

    /// Runs `print`, and discards its output if it printed no part of the operation.
    pub fn print_optional(&mut self, print: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let content = |line: &Self| line.operands + line.others + line.taken.len();
        let pieces = self.pieces.len();
        let before = content(self);
        let result = print(self);
        if content(self) > before {
            return result;
        }
        self.pieces.truncate(pieces);
        Some(())
    }

    pub fn print_word(&mut self, word: impl Into<String>) {
        self.pieces.push(FormPiece::Text(word.into()));
    }

    /// Prints each space-separated word of `phrase`.
    pub fn print_words(&mut self, phrase: &str) {
        phrase.split(' ').for_each(|word| self.print_word(word));
    }

    pub fn print_separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.print_word(",");
            }
            print(self, item);
        }
    }

    /// The operands of a group of the signature, or all for `*`.
    pub fn get_operand_group(&self, name: &str) -> &'m [ValueId] {
        let operation = self.op.operation();
        if name == "*" { &operation.operands } else { operation.get_named_operands(name) }
    }

    /// Returns the attribute `name`, and marks it as printed.
    pub fn take_attribute(&mut self, name: &str) -> Option<&'m Attribute> {
        let (name, value) = self.op.operation().attributes.iter().find(|(each, _)| *each == name)?;
        self.taken.push(name);
        Some(value)
    }

    pub fn take_array(&mut self, name: &str) -> &'m [Attribute] {
        self.take_attribute(name);
        self.op.operation().attributes.get_array(name)
    }

    pub fn take_integers(&mut self, name: &str) -> &'m [i64] {
        self.take_attribute(name);
        self.op.operation().attributes.get_integers(name)
    }

    pub fn print_attribute(&mut self, attribute: &Attribute) {
        self.print_word(self.printer.format_attribute(attribute));
    }

    pub fn print_type(&mut self, ty: Type) {
        self.print_word(self.printer.format_type(ty));
    }

    pub fn print_value_types(&mut self, values: &[ValueId]) {
        self.print_separated(values, |line, &value| line.print_type(line.op.module.type_of(value)));
    }

    pub fn print_result_types(&mut self) {
        self.others += self.op.results.len();
        self.print_value_types(&self.op.operation().results);
    }

    /// Prints a block argument.
    pub fn print_value(&mut self, value: ValueId) {
        let name = self.printer.format_value(value);
        self.print_word(name);
    }

    pub fn print_operands(&mut self, values: &[ValueId]) {
        self.operands += values.len();
        self.print_separated(values, |line, &value| line.print_value(value));
    }

    /// `%a, %b : A, B`.
    pub fn print_typed_operands(&mut self, values: &[ValueId]) {
        self.print_operands(values);
        self.print_word(":");
        self.print_value_types(values);
    }

    pub fn print_successor(&mut self, block: BlockId) {
        self.others += 1;
        let label = self.printer.format_label(block);
        self.print_word(label);
    }

    /// The arguments of the next region.
    pub fn get_next_region_arguments(&self) -> &'m [ValueId] {
        self.op.region(self.regions).first().map_or(&[], |&entry| &self.op.module[entry].arguments)
    }

    /// Prints the next region.
    pub fn print_next_region(&mut self, arguments_named: bool) {
        self.others += self.op.region(self.regions).len();
        self.pieces.push(FormPiece::Region(self.regions, arguments_named));
        self.regions += 1;
    }
}
