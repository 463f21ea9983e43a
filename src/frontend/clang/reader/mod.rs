//! Reads the LLVM IR text that clang writes.
//!
//! It builds the operations that hand-written IR uses for the same purposes, so both have one lowering. An instruction
//! that it cannot read becomes an operation that is unsupported if it is reached.

mod call;
mod copies;
mod cursor;
pub mod debug_info;
mod function;
mod global;
mod instruction;
mod operand;
mod types;
mod values;
mod wide;

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;

use self::cursor::{Cursor, Result};
use self::debug_info::{DebugInfo, NodeId};
pub use self::function::emit_unsupported;
use self::function::{FunctionHeader, read_function, read_header};
use self::global::read_global;
use self::types::{LlvmType, TypeReader};
use crate::ir::{BlockId, FileId, Location, Module, OpId, OpKind, Operation};

/// The name of a temporary operation at the declaration of a variable. Its operand is the variable's address.
pub const DECLARATION_OP: &str = "llvm.intr.dbg.declare";

/// A translation unit, with the information that its operations do not hold.
pub struct LlvmUnit<'t> {
    /// The block of its `builtin.module`.
    pub block: BlockId,
    pub functions: IndexMap<&'t str, LlvmFunction<'t>, DefaultHashBuilder>,
    pub globals: HashMap<&'t str, LlvmGlobal>,
    /// Each symbol with the text of its `annotate` attribute.
    pub annotations: Vec<(&'t str, String)>,
    pub debug_info: DebugInfo<'t>,
}

pub struct LlvmGlobal {
    pub op: OpId,
    /// Its `DIGlobalVariable`. A declaration has none.
    pub variable: Option<NodeId>,
}

pub struct LlvmFunction<'t> {
    pub op: OpId,
    /// Whether it is known to throw no exception.
    pub is_nothrow: bool,
    /// Whether it is known to access no memory.
    pub is_pure: bool,
    pub labels: HashMap<BlockId, &'t str>,
    /// Each call that was an `invoke`, with its landing pad. The edge to that block is not in the IR yet.
    pub unwind_targets: Vec<(OpId, BlockId)>,
    /// Each [`DECLARATION_OP`], with its `DILocalVariable`.
    pub declarations: Vec<(OpId, NodeId)>,
}

/// What all functions and globals of a unit share.
struct UnitReader<'a, 't> {
    module: &'a mut Module,
    block: BlockId,
    types: TypeReader<'t>,
    debug_info: DebugInfo<'t>,
    headers: IndexMap<&'t str, FunctionHeader<'t>, DefaultHashBuilder>,
    attribute_groups: HashMap<&'t str, &'t str>,
    global_types: HashMap<&'t str, LlvmType>,
    copied_types: copies::CopiedTypes,
    is_library_file: &'a dyn Fn(&str) -> bool,
    /// The file of each `DIFile`; `None` for a library's.
    files: HashMap<NodeId, Option<FileId>>,
}

/// Appends the unit in `text` to `module`. Code from a file for which `is_library_file` is true gets no locations.
pub fn read_unit<'t>(
    module: &mut Module,
    text: &'t str,
    is_library_file: &dyn Fn(&str) -> bool,
) -> Result<LlvmUnit<'t>> {
    let unit = module.create_op(Operation::new(OpKind::BuiltinModule, None));
    let region = module.append_region(unit);
    let block = module.create_block();
    module.append_block(region, block);
    module.units.push(unit);
    let mut reader = UnitReader {
        module,
        block,
        types: TypeReader::default(),
        debug_info: DebugInfo::default(),
        headers: IndexMap::default(),
        attribute_groups: HashMap::new(),
        global_types: HashMap::new(),
        copied_types: Default::default(),
        is_library_file,
        files: HashMap::new(),
    };
    let mut global_lines = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let mut cursor = Cursor(line);
        if line.starts_with('!') {
            reader.debug_info.add_node(line);
        } else if line.starts_with('@') {
            global_lines.push(line);
        } else if line.starts_with('%') {
            let name = cursor.read_name("%")?;
            reader.types.definitions.insert(name, cursor.0.trim_prefix(" = type "));
        } else if cursor.eat_word("attributes") {
            reader.attribute_groups.insert(cursor.read_name("#")?, cursor.0);
        } else if let keyword @ ("define" | "declare") = cursor.read_word() {
            let mut header = read_header(&reader.types, cursor)?;
            if keyword == "define" {
                header.body = lines.by_ref().take_while(|&line| line != "}").collect();
            }
            reader.headers.insert(header.symbol, header);
        }
    }
    let mut globals = HashMap::new();
    let mut annotations = Vec::new();
    for line in &global_lines {
        if line.starts_with("@llvm.") {
            annotations.extend(global::read_special_global(&mut reader, line, &global_lines)?);
        } else {
            globals.extend(read_global(&mut reader, line)?);
        }
    }
    let mut functions = IndexMap::default();
    for index in 0..reader.headers.len() {
        functions.insert(reader.headers[index].symbol, read_function(&mut reader, index)?);
    }
    Ok(LlvmUnit { block, functions, globals, annotations, debug_info: reader.debug_info })
}

impl UnitReader<'_, '_> {
    /// The file of a scope, a variable or a function; `None` for a library's.
    fn find_file(&mut self, node: NodeId) -> Option<FileId> {
        let file = self.debug_info.get_node(node, "file")?;
        *self.files.entry(file).or_insert_with(|| {
            let name = self.debug_info.get_string(file, "filename")?;
            (!(self.is_library_file)(&name)).then(|| self.module.intern_file(&name))
        })
    }

    /// The position of a `DILocation`, a variable or a function.
    fn find_location(&mut self, node: NodeId) -> Option<Location> {
        let has_file = self.debug_info.get_node(node, "file").is_some();
        let file = self.find_file(if has_file { node } else { self.debug_info.get_node(node, "scope")? })?;
        let [line, column] = ["line", "column"].map(|field| self.debug_info.get_number(node, field) as u32);
        (line > 0).then_some(Location { file, line, column: column.max(1) })
    }
}

/// The node after `!dbg` in `line`.
fn find_debug_node(line: &str) -> Option<NodeId> {
    NodeId::parse(line.rsplit_once("!dbg ")?.1.split([',', ' ']).next()?)
}

/// The linkage among `keywords`, unless it is `external`.
fn find_linkage<'t>(keywords: &[&'t str]) -> Option<&'t str> {
    const LINKAGES: [&str; 8] =
        ["private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common"];
    keywords.iter().copied().find(|keyword| LINKAGES.contains(keyword))
}
