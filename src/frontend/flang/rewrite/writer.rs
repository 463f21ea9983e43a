//! Prints statements so that flang gives each character its original position.

use std::io::Write;

use super::statement::SourceStatement;
use crate::frontend::flang::lexer::{LineColumn, SENTINEL, STATEMENT_COLUMN};

struct StatementWriter {
    text: Vec<u8>,
    is_fixed_form: bool,
    /// The position that flang assigns to the next byte.
    cursor: LineColumn,
}

pub fn write_statements(statements: &[SourceStatement], is_fixed_form: bool) -> Vec<u8> {
    let mut writer = StatementWriter { text: Vec::new(), is_fixed_form, cursor: LineColumn { line: 0, column: 0 } };
    let mut file = None;
    for statement in statements {
        if file.replace(&statement.file) != Some(&statement.file) {
            writer.write_bytes(format!("#line {} \"", statement.start.line).as_bytes());
            writer.write_bytes(&statement.file);
            writer.write_bytes(b"\"\n");
            writer.cursor.line = statement.start.line;
        }
        writer.start_line(statement.start.line);
        writer.write_statement(statement);
        writer.end_line();
    }
    writer.text
}

impl StatementWriter {
    fn write_bytes(&mut self, bytes: &[u8]) {
        self.text.extend_from_slice(bytes);
        self.cursor.column += bytes.len();
    }

    fn pad_to_column(&mut self, column: usize) {
        self.write_bytes(&b" ".repeat(column.saturating_sub(self.cursor.column)));
    }

    fn end_line(&mut self) {
        self.text.push(b'\n');
        self.cursor.line += 1;
    }

    fn start_line(&mut self, line: usize) {
        if line != self.cursor.line {
            writeln!(self.text, "#line {line}").expect("writing to a Vec cannot fail");
        }
        self.cursor = LineColumn { line, column: 0 };
    }

    fn write_statement(&mut self, statement: &SourceStatement) {
        let is_directive = statement.code.starts_with('!');
        let prefix_length = if is_directive { SENTINEL.len() } else { statement.get_label_length() };
        let prefix = &statement.code.as_bytes()[..prefix_length.min(statement.code.len())];
        let is_in_label_field = !self.is_fixed_form || statement.start.column + prefix.len() < STATEMENT_COLUMN;
        if !is_directive && is_in_label_field {
            self.pad_to_column(statement.start.column);
        }
        self.write_bytes(prefix);
        if self.is_fixed_form {
            self.pad_to_column(STATEMENT_COLUMN);
        } else if !prefix.is_empty() {
            self.write_bytes(b" ");
        }
        let sentinel = if is_directive { prefix } else { &[] };
        let characters = &statement.characters[prefix.len()..];
        let Some(first) = characters.first() else { return };
        self.pad_to_column(first.position.unwrap_or(statement.start).column);
        self.write_bytes(&[first.byte]);
        for [previous, character] in characters.array_windows() {
            let position = character.position.filter(|_| !(previous.is_literal && character.is_literal));
            let is_line_break = position.is_some_and(|position| {
                position.line != self.cursor.line
                    || previous.position.is_none() && position.column <= self.cursor.column
            });
            let is_padded = !is_line_break && position.is_some_and(|position| position.column > self.cursor.column);
            if character.follows_blank && !is_padded {
                self.write_bytes(b" ");
            }
            match position {
                Some(position) if is_line_break => self.continue_line_at(position, sentinel),
                Some(position) => self.pad_to_column(position.column),
                None => {}
            }
            self.write_bytes(&[character.byte]);
        }
    }

    /// Starts a continuation line, which in free form adds no blank to the statement.
    fn continue_line_at(&mut self, position: LineColumn, sentinel: &[u8]) {
        if !self.is_fixed_form {
            self.write_bytes(b"&");
        }
        self.end_line();
        self.start_line(position.line);
        let mark_end = if self.is_fixed_form { STATEMENT_COLUMN } else { position.column };
        self.pad_to_column(mark_end.saturating_sub(sentinel.len() + 1));
        self.write_bytes(sentinel);
        self.write_bytes(b"&");
        self.pad_to_column(position.column);
    }
}
