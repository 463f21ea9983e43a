//! Prints IR in the syntax of LLVM 22 or a later release.

use std::io::{self, Write};

use hashbrown::{HashMap, HashSet};

use super::format;
use super::line::{CustomFormPrinter, FormPiece};
use super::spelling::quote_bytes;
use crate::ir::{BlockId, LlvmRelease, Location, Module, Op, OpKind, ValueId};

/// The separator between two units in one file.
pub const SEPARATOR: &str = "\n// -----\n\n";

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Use the generic form throughout, and number all values. Equal IR then gives equal text.
    pub generic: bool,
    /// Follow each operation with its `loc(..)`.
    pub locations: bool,
}

/// Writes the units of a verified module, with `// -----` lines between them.
pub fn print_module(module: &Module, options: PrintOptions, out: &mut dyn Write) -> io::Result<()> {
    print_module_for_release(module, options, None, out)
}

/// [`print_module`] in the syntax of `release`. The default is the earliest from LLVM 22 on that has the input's.
pub fn print_module_for_release(
    module: &Module,
    options: PrintOptions,
    release: Option<LlvmRelease>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let input_release = module.newer_syntax.iter().map(|syntax| syntax.first_release).max();
    let release = release.or(input_release).unwrap_or(LlvmRelease::Llvm22);
    for (index, &unit) in module.units.iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { SEPARATOR.as_bytes() })?;
        Printer { module, release, options, scope: NameScope::default(), indent: 0 }
            .print_operation(module.op(unit), out)?;
    }
    Ok(())
}

pub(super) struct Printer<'m> {
    pub module: &'m Module,
    pub release: LlvmRelease,
    options: PrintOptions,
    scope: NameScope,
    indent: usize,
}

/// The value and block names that are assigned inside an isolated operation.
#[derive(Clone, Default)]
struct NameScope {
    values: HashMap<ValueId, String>,
    used: HashSet<String>,
    numbered: usize,
    blocks: HashMap<BlockId, usize>,
}

impl<'m> Printer<'m> {
    pub fn format_value(&mut self, value: ValueId) -> String {
        let NameScope { values, used, numbered, .. } = &mut self.scope;
        let name = values.entry(value).or_insert_with(|| {
            let stem = self.module.get_value_name(value).filter(|_| !self.options.generic);
            let mut name = stem.map(|stem| format!("%{stem}"));
            loop {
                if let Some(name) = name.filter(|name| used.insert(name.clone())) {
                    break name;
                }
                name = Some(stem.map_or_else(|| format!("%{numbered}"), |stem| format!("%{stem}_{numbered}")));
                *numbered += 1;
            }
        });
        name.clone()
    }

    pub fn format_label(&mut self, block: BlockId) -> String {
        format!("^bb{}", self.scope.blocks.get(&block).copied().unwrap_or_default())
    }

    fn format_values(&mut self, values: &[ValueId]) -> String {
        values.iter().map(|&value| self.format_value(value)).collect::<Vec<_>>().join(", ")
    }

    fn print_operation(&mut self, op: Op<'m>, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{:1$}", "", self.indent)?;
        if !op.results.is_empty() {
            write!(out, "{} = ", self.format_values(&op.results))?;
        }
        let outer = op.kind.is_isolated().then(|| self.scope.clone());
        let form = format::get_compiled_form(&op).filter(|_| !self.options.generic || !self.has_generic_form(op));
        let mut line = CustomFormPrinter::new(self, op);
        if form.and_then(|form| line.print_elements(form)).is_some() && line.is_complete() {
            let CustomFormPrinter { pieces, taken, .. } = line;
            self.print_custom_form(op, &pieces, &taken, out)?;
        } else {
            self.print_generic_form(op, out)?;
        }
        if let Some(outer) = outer {
            self.scope = outer;
        }
        if self.options.locations {
            let format_location = |at: Location| {
                format!("{}:{}:{}", quote_bytes(self.module.get_file_name(at.file).as_bytes()), at.line, at.column)
            };
            match (op.location, op.fused_location) {
                (Some(first), Some(last)) => {
                    write!(out, " loc(fused[{}, {}])", format_location(first), format_location(last))?
                }
                (first, _) => write!(out, " loc({})", first.map_or_else(|| "unknown".to_owned(), format_location))?,
            }
        }
        writeln!(out)
    }

    /// Whether the internal form of `op` has all that the generic form of the release needs, in its order.
    fn has_generic_form(&self, op: Op<'_>) -> bool {
        match op.kind {
            OpKind::AccKernelEnvironment => self.release < LlvmRelease::Llvm23,
            OpKind::LinalgNamed => !op.region(0).is_empty(),
            _ => true,
        }
    }

    fn print_custom_form(
        &mut self,
        op: Op<'m>,
        pieces: &[FormPiece],
        taken: &[&str],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut previous = if op.name() == "builtin.module" { "module" } else { op.name() };
        write!(out, "{previous}")?;
        for piece in pieces {
            match piece {
                FormPiece::Text(word) => {
                    write!(out, "{}{word}", if needs_space(previous, word) { " " } else { "" })?;
                    previous = word;
                }
                FormPiece::Dictionary(keyword) => {
                    let mut rest = op.attributes.iter().filter(|(name, _)| !taken.contains(name)).peekable();
                    if rest.peek().is_some() {
                        write!(out, " {keyword}{}", self.format_dictionary(rest))?;
                    }
                }
                &FormPiece::Region(index, arguments_named) => {
                    write!(out, " ")?;
                    self.print_region(op.region(index), arguments_named, out)?;
                    previous = ":";
                }
            }
        }
        Ok(())
    }

    fn print_generic_form(&mut self, op: Op<'m>, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{}({})", quote_bytes(op.name().as_bytes()), self.format_values(&op.operands))?;
        if !op.successors.is_empty() {
            let labels: Vec<_> = op.successors.iter().map(|&block| self.format_label(block)).collect();
            write!(out, "[{}]", labels.join(", "))?;
        }
        if !op.segments.is_empty() {
            let sizes: Vec<_> = op.segments.iter().map(u16::to_string).collect();
            write!(out, " <{{operandSegmentSizes = array<i32: {}>}}>", sizes.join(", "))?;
        }
        for index in 0..op.regions.len() {
            write!(out, "{}", if index == 0 { " (" } else { ", " })?;
            self.print_region(op.region(index), false, out)?;
        }
        write!(out, "{}", if op.regions.is_empty() { "" } else { ")" })?;
        if op.attributes.iter().next().is_some() {
            write!(out, " {}", self.format_dictionary(op.attributes.iter()))?;
        }
        write!(out, " : {}", self.format_function_type(&op.operands, &op.results))
    }

    fn print_region(&mut self, blocks: &[BlockId], arguments_named: bool, out: &mut dyn Write) -> io::Result<()> {
        self.scope.blocks.extend(blocks.iter().copied().zip(0..));
        writeln!(out, "{{")?;
        for (index, &id) in blocks.iter().enumerate() {
            let block = &self.module[id];
            if index > 0 || !arguments_named && (!block.arguments.is_empty() || block.operations().is_empty()) {
                let typed =
                    |&value| format!("{}: {}", self.format_value(value), self.format_type(self.module.type_of(value)));
                let arguments = block.arguments.iter().map(typed).collect::<Vec<_>>().join(", ");
                let arguments = if arguments.is_empty() { arguments } else { format!("({arguments})") };
                writeln!(out, "{:1$}^bb{index}{arguments}:", "", self.indent)?;
            }
            self.indent += 2;
            self.module.operations(id).try_for_each(|op| self.print_operation(op, out))?;
            self.indent -= 2;
        }
        write!(out, "{:1$}}}", "", self.indent)
    }
}

fn needs_space(previous: &str, word: &str) -> bool {
    match (previous, word) {
        ("(" | "[" | "{" | "<", _) | (_, ")" | "]" | "}" | ">" | ",") => false,
        (":" | "->" | "=" | "," | "to" | "step" | "from" | ")", _) => true,
        (_, "(" | "[" | "<") => false,
        _ => true,
    }
}
