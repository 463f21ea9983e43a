//! Parses the types of the `llvm` dialect.

use super::error::Result;
use super::parser::Parser;
use crate::ir::{Type, TypeKind};

impl Parser<'_, '_> {
    /// Parses what follows `!llvm.NAME`. An address space and a struct with no body give an opaque type.
    pub fn parse_llvm_type(&mut self, name: &str) -> Result<Type> {
        if name == "ptr" && !self.text.is_at_parameters() {
            return Ok(self.intern_type(TypeKind::LlvmPointer(None)));
        }
        let parameters = self.text;
        self.text.expect("<")?;
        let kind = match name {
            "ptr" if !self.text.peek().is_ascii_digit() => Some(TypeKind::LlvmPointer(Some(self.parse_llvm_member()?))),
            "ptr" if self.text.remaining_bytes().starts_with(b"0>") => {
                self.text.expect("0").map(|()| Some(TypeKind::LlvmPointer(None)))?
            }
            "array" => {
                let count = self.text.parse_integer()?;
                self.text.expect("x")?;
                Some(TypeKind::LlvmArray { count, element: self.parse_llvm_member()? })
            }
            "func" => Some(self.parse_llvm_function()?),
            "struct" => self.parse_llvm_struct()?,
            _ => None,
        };
        if let Some(kind) = kind {
            return self.text.expect(">").map(|()| self.intern_type(kind));
        }
        self.text = parameters;
        self.text.skip_brackets()?;
        Ok(self.intern_type(TypeKind::Other(format!("!llvm.{name}{}", self.get_source_text(parameters.at)).into())))
    }

    /// Inside an LLVM type, other LLVM types may drop their `!llvm.`.
    fn parse_llvm_member(&mut self) -> Result<Type> {
        match self.text.peek_word() {
            name @ ("array" | "func" | "ptr" | "struct" | "vec") => {
                self.text.parse_word()?;
                self.parse_nested(|parser| parser.parse_llvm_type(name))
            }
            _ => self.parse_type(),
        }
    }

    fn parse_llvm_function(&mut self) -> Result<TypeKind> {
        let result = if self.text.eat_keyword("void") { None } else { Some(self.parse_llvm_member()?) };
        let parameters = self
            .parse_list("(", ")", |parser| (!parser.text.eat("...")).then(|| parser.parse_llvm_member()).transpose())?;
        let is_variadic = parameters.contains(&None);
        Ok(TypeKind::LlvmFunction { inputs: parameters.into_iter().flatten().collect(), result, is_variadic })
    }

    fn parse_llvm_struct(&mut self) -> Result<Option<TypeKind>> {
        let start = self.text.at;
        let mut name = None;
        if self.text.peek() == b'"' {
            self.text.parse_string()?;
            name = Some(self.get_source_text(start));
            if !self.text.eat(",") || self.text.eat_keyword("opaque") {
                return Ok(None);
            }
        }
        let is_packed = self.text.eat_keyword("packed");
        Ok(Some(TypeKind::LlvmStruct { name, fields: self.parse_list("(", ")", Self::parse_llvm_member)?, is_packed }))
    }
}
