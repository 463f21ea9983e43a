//! Parses files, regions and blocks, and provides the parser combinators.

use hashbrown::HashMap;
use smol_str::SmolStr;

use super::cursor::{Cursor, TextPosition};
use super::error::Result;
use super::locations::LocationTable;
use super::names::{NameTable, ValueName};
use super::{SyntaxErrorKind, upgrade};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, BlockId, FileId, Location, Module, OpId, OpKind, Operation, RecordId, RegionId, Type};

pub(super) struct Parser<'t, 'm> {
    pub text: Cursor<'t>,
    pub module: &'m mut Module,
    pub names: NameTable<'t>,
    pub locations: LocationTable<'t>,
    /// Each derived type, with the spellings of its body that have been parsed.
    pub records: HashMap<&'t str, (RecordId, Vec<&'t [u8]>)>,
    /// Each type alias, with its nesting depth.
    pub type_aliases: HashMap<&'t str, (Type, usize)>,
    pub attribute_aliases: HashMap<&'t str, AttributeAlias>,
    /// The remaining byte budget for expanding attribute aliases.
    pub alias_budget: usize,
    file: FileId,
    depth: usize,
    deepest: usize,
    max_nesting: usize,
}

pub(super) struct AttributeAlias {
    pub attribute: Attribute,
    pub depth: usize,
    /// The text, with nested aliases expanded.
    pub text: SmolStr,
}

/// An operation that has been parsed, but whose results have no values yet.
pub(super) struct OperationState<'t> {
    pub at: TextPosition,
    pub generic: bool,
    pub operation: Operation,
    pub results: Vec<Type>,
    /// The operands of a custom form, each with the name of its group.
    pub operands: Vec<(&'static str, ValueName<'t>)>,
    /// The arguments that a custom form has named for its next region.
    pub arguments: Vec<(ValueName<'t>, Type)>,
}

impl OperationState<'_> {
    pub fn set_attribute(&mut self, name: &'static str, value: Attribute) {
        self.operation.attributes.set(SmolStr::new_static(name), value);
    }
}

impl<'t, 'm> Parser<'t, 'm> {
    pub fn new(module: &'m mut Module, name: &str, text: Cursor<'t>, max_nesting: usize) -> Self {
        Self {
            file: module.intern_file(name),
            alias_budget: (1 << 20) + 16 * text.remaining_bytes().len(),
            text,
            module,
            names: NameTable::default(),
            locations: LocationTable::default(),
            records: HashMap::new(),
            type_aliases: HashMap::new(),
            attribute_aliases: HashMap::new(),
            depth: 0,
            deepest: 0,
            max_nesting,
        }
    }

    /// Reads the whole text as a `builtin.module`.
    pub fn parse_unit(mut self) -> Result<OpId> {
        let location = self.create_location(self.text.at);
        let block = self.module.create_block();
        self.with_scope(true, |p| {
            while !p.text.is_at_end() {
                match p.text.peek() {
                    b'#' => p.parse_attribute_alias()?,
                    b'!' => p.parse_type_alias()?,
                    b'{' if p.text.remaining_bytes().starts_with(b"{-#") => p.text.skip_brackets()?,
                    _ => p.parse_operation(block)?,
                }
            }
            Ok(())
        })?;
        self.resolve_locations()?;
        let unit = match *self.module[block].operations() {
            [only] if self.module[only].kind == OpKind::BuiltinModule => {
                self.module.remove_op(only);
                only
            }
            _ => {
                let mut operation = Operation::new(OpKind::BuiltinModule, Some(location));
                operation.regions.push(self.module.create_region());
                self.module.append_block(operation.regions[0], block);
                self.module.create_op(operation)
            }
        };
        upgrade::upgrade_unit(self.module, unit);
        Ok(unit)
    }

    fn parse_alias_name(&mut self, sigil: u8) -> Result<&'t str> {
        let at = self.text.at;
        let name = self.text.parse_sigil_name(sigil, "an alias")?;
        match if sigil == b'!' {
            self.type_aliases.contains_key(name)
        } else {
            self.attribute_aliases.contains_key(name)
        } {
            true => Err(self.text.create_error_at(at, format!("`{}{name}` is already defined", char::from(sigil)))),
            false => Ok(name),
        }
    }

    fn parse_attribute_alias(&mut self) -> Result<()> {
        let name = self.parse_alias_name(b'#')?;
        if !self.text.eat("=") {
            return Err(match name {
                "include" | "pragma" | "define" => {
                    self.text.create_error("this is C or C++; give MLIR text or Fortran source")
                }
                _ => self.text.create_expected_error("`=`"),
            });
        }
        if self.text.eat_keyword("loc") {
            let locations = self.parse_in_parentheses(Self::parse_location_body)?;
            self.locations.aliases.insert(name, locations);
            return Ok(());
        }
        let start = self.text.at;
        self.deepest = 0;
        let attribute = self.parse_attribute()?;
        let text = self.expand_aliases(start)?;
        self.attribute_aliases.insert(name, AttributeAlias { attribute, depth: self.deepest, text });
        Ok(())
    }

    fn parse_type_alias(&mut self) -> Result<()> {
        let name = self.parse_alias_name(b'!')?;
        self.text.expect("=")?;
        self.text.eat_keyword("type");
        self.deepest = 0;
        let ty = self.parse_type()?;
        self.type_aliases.insert(name, (ty, self.deepest));
        Ok(())
    }

    pub fn create_location(&self, at: TextPosition) -> Location {
        Location { file: self.file, line: at.line, column: at.column() }
    }

    /// `{..}`, for an operation of kind `owner`. A custom form may have named the arguments of the entry block.
    pub fn parse_region(&mut self, owner: OpKind, arguments: &[(ValueName<'t>, Type)]) -> Result<RegionId> {
        let region = self.module.create_region();
        self.text.expect("{")?;
        self.parse_nested(|p| {
            p.with_scope(owner.is_isolated(), |p| {
                if !arguments.is_empty() || !matches!(p.text.peek(), b'^' | b'}') {
                    let entry = p.module.create_block();
                    arguments.iter().try_for_each(|&(name, ty)| p.define_argument(entry, name, ty))?;
                    p.parse_block_body(region, entry)?;
                }
                while !p.text.eat("}") {
                    let block = p.parse_block_header()?;
                    p.parse_block_body(region, block)?;
                }
                Ok(region)
            })
        })
    }

    fn parse_block_header(&mut self) -> Result<BlockId> {
        let block = self.parse_label()?;
        if self.text.peek() == b'(' {
            self.parse_list("(", ")", |p| {
                let (name, ty) = p.parse_argument()?;
                p.define_argument(block, name, ty)
            })?;
        }
        self.text.expect(":").and(Ok(block))
    }

    fn parse_block_body(&mut self, region: RegionId, block: BlockId) -> Result<()> {
        self.module.append_block(region, block);
        while !matches!(self.text.peek(), b'^' | b'}') {
            if self.text.is_at_end() {
                return Err(self.text.create_expected_error("`}`"));
            }
            self.parse_operation(block)?;
        }
        Ok(())
    }

    /// `%name: TYPE`.
    pub fn parse_argument(&mut self) -> Result<(ValueName<'t>, Type)> {
        let name = self.parse_value_name()?;
        self.text.expect(":")?;
        let ty = self.parse_type()?;
        self.parse_trailing_location(&[]).and(Ok((name, ty)))
    }

    fn define_argument(&mut self, block: BlockId, name: ValueName<'t>, ty: Type) -> Result<()> {
        let value = self.define_values(name, &[ty])?[0];
        self.module.append_argument(block, value);
        Ok(())
    }
}

/// Combinators.
impl Parser<'_, '_> {
    /// Runs the recursive parser `read`, and enforces the nesting limit.
    pub fn parse_nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_nesting_depth(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Records a depth of `levels` below the current one, and enforces the nesting limit.
    pub fn check_nesting_depth(&mut self, levels: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels <= self.max_nesting {
            return Ok(());
        }
        let mut error =
            self.text.create_error(format!("regions, types or attributes nest more than {} deep", self.max_nesting));
        error.kind = SyntaxErrorKind::Limit;
        Err(error)
    }

    /// Parses one or more comma-separated items.
    pub fn parse_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.text.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses zero or more comma-separated items between `open` and `close`.
    pub fn parse_list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.text.expect(open)?;
        if self.text.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.parse_separated(item)?;
        self.text.expect(close).and(Ok(items))
    }

    pub fn parse_in_angle_brackets<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.text.expect("<")?;
        let item = item(self)?;
        self.text.expect(">").and(Ok(item))
    }

    pub fn parse_in_parentheses<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.text.expect("(")?;
        let item = item(self)?;
        self.text.expect(")").and(Ok(item))
    }

    /// The source text from `start` to the cursor.
    pub fn get_source_text(&self, start: TextPosition) -> SmolStr {
        String::from_utf8_lossy(self.text.get_text_since(start)).into()
    }
}
