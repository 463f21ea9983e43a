//! Parses `loc(..)`.

use hashbrown::HashMap;

use super::cursor::TextPosition;
use super::error::Result;
use super::parser::Parser;
use crate::ir::{Location, OpId};

/// The source locations that a `loc(..)` names: the first, and the last if it fuses several.
#[derive(Clone, Copy, Default)]
pub(super) struct LocationRange {
    first: Option<Location>,
    last: Option<Location>,
}

#[derive(Default)]
pub(super) struct LocationTable<'t> {
    pub aliases: HashMap<&'t str, LocationRange>,
    /// Operations whose alias is defined after the module.
    deferred: Vec<(OpId, &'t str, TextPosition)>,
}

impl<'t> Parser<'t, '_> {
    /// The `loc(..)` that may follow an operation, or a block argument, whose location is not kept.
    pub fn parse_trailing_location(&mut self, ops: &[OpId]) -> Result<()> {
        if !self.text.eat_keyword("loc") {
            return Ok(());
        }
        self.text.expect("(")?;
        if self.text.peek() == b'#' {
            let at = self.text.at;
            let name = self.text.parse_sigil_name(b'#', "a location")?;
            self.locations.deferred.extend(ops.iter().map(|&op| (op, name, at)));
        } else {
            let range = self.parse_location_body()?;
            ops.iter().for_each(|&op| self.set_location(op, range));
        }
        self.text.expect(")")
    }

    pub fn resolve_locations(&mut self) -> Result<()> {
        for (op, name, at) in std::mem::take(&mut self.locations.deferred) {
            let range = self.resolve_location_alias(name, at)?;
            self.set_location(op, range);
        }
        Ok(())
    }

    fn set_location(&mut self, op: OpId, range: LocationRange) {
        let operation = &mut self.module[op];
        let in_text = std::mem::replace(&mut operation.location, range.first);
        operation.fused_location = range.last;
        // An implicit terminator has the location of its parent.
        let op = self.module.op(op);
        let last = (0..op.regions.len()).filter_map(|index| self.module[*op.region(index).last()?].operations().last());
        for implicit in last.copied().filter(|&last| self.module[last].location == in_text).collect::<Vec<_>>() {
            self.module[implicit].location = range.first;
        }
    }

    fn resolve_location_alias(&self, name: &str, at: TextPosition) -> Result<LocationRange> {
        let range = self.locations.aliases.get(name).copied();
        range.ok_or_else(|| self.text.create_error_at(at, format!("the location `#{name}` is not defined")))
    }

    /// Parses the contents of `loc(..)`.
    pub fn parse_location_body(&mut self) -> Result<LocationRange> {
        self.parse_nested(|p| {
            let at = p.text.at;
            if p.text.peek() == b'#' {
                let name = p.text.parse_sigil_name(b'#', "a location")?;
                p.resolve_location_alias(name, at)
            } else if p.text.peek() == b'"' {
                p.parse_file_or_name()
            } else if p.text.eat_keyword("fused") {
                p.parse_fused_location()
            } else if p.text.eat_keyword("callsite") {
                p.parse_in_parentheses(|p| {
                    let callee = p.parse_location_body()?;
                    p.text.expect_keyword("at")?;
                    p.parse_location_body().and(Ok(callee))
                })
            } else if p.text.eat_keyword("unknown") {
                Ok(LocationRange::default())
            } else {
                Err(p.text.create_expected_error("a location"))
            }
        })
    }

    fn parse_file_or_name(&mut self) -> Result<LocationRange> {
        let name = self.text.parse_string()?;
        if self.text.peek() == b'(' {
            return self.parse_in_parentheses(Self::parse_location_body);
        }
        if !self.text.eat(":") {
            return Ok(LocationRange::default());
        }
        let file = self.module.intern_file(&String::from_utf8_lossy(&name));
        let line = self.text.parse_integer()?;
        let column = if self.text.eat(":") { self.text.parse_integer()? } else { 1 };
        if self.text.eat_keyword("to") {
            if self.text.peek() != b':' {
                self.text.parse_integer::<u32>()?;
            }
            self.text.expect(":")?;
            self.text.parse_integer::<u32>()?;
        }
        Ok(LocationRange { first: Some(Location { file, line, column }), last: None })
    }

    fn parse_fused_location(&mut self) -> Result<LocationRange> {
        let has_metadata = self.text.peek() == b'<';
        if has_metadata {
            self.text.skip_brackets()?;
        }
        let parts = self.parse_list("[", "]", Self::parse_location_body)?;
        let mut known = parts.iter().filter_map(|part| part.first);
        // With metadata, flang lists the INCLUDE lines that led to the location.
        Ok(LocationRange { first: known.next(), last: known.next_back().filter(|_| !has_metadata) })
    }
}
