//! FL-27: inside an OpenACC construct, flang looks each name up again in the scope of the directive.
//!
//! A name that a BLOCK, ASSOCIATE, SELECT TYPE, SELECT RANK or typed index declares there is thus replaced by any
//! outer variable of that name. A suffix makes such names unique, and is removed from flang's output.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::construct::{self, find_construct_end, parse_header};
use super::procedure::is_in_parallel_routine;
use super::statement::SourceStatement;
use super::symbols::SymbolDump;
use crate::frontend::flang::lexer::{SENTINEL, is_name_byte};

const SUFFIX_START: &str = "_accsim_renamed_";
/// The statements that declare a new entity in a BLOCK. VOLATILE and ASYNCHRONOUS do not (Fortran 2018, 11.1.4).
const DECLARATION_KEYWORDS: [&str; 16] = [
    "integer",
    "real",
    "doubleprecision",
    "doublecomplex",
    "complex",
    "logical",
    "character",
    "type(",
    "class(",
    "dimension",
    "allocatable",
    "pointer",
    "target",
    "contiguous",
    "save",
    "enumerator",
];

#[derive(Default)]
pub struct SuffixGenerator(usize);

impl SuffixGenerator {
    pub fn generate_suffix(&mut self) -> String {
        self.0 += 1;
        format!("{SUFFIX_START}{}_", self.0)
    }
}

pub fn is_renamed(name: &str) -> bool {
    name.contains(SUFFIX_START)
}

/// Removes the generated suffixes from flang's FIR or diagnostics.
pub fn restore_names(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str(SUFFIX_START);
    let mut restored = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        restored.extend_from_slice(part.split_once_str("_").map_or(part, |(_, rest)| rest));
    }
    restored
}

/// The index of each statement in an OpenACC construct, or in a DO CONCURRENT that FL-26 will turn into one.
fn list_construct_statements(statements: &[SourceStatement]) -> BTreeSet<usize> {
    let mut indices: BTreeSet<_> = construct::list_acc_constructs(statements).into_iter().flatten().collect();
    for (start, statement) in statements.iter().enumerate() {
        let is_concurrent = construct::parse_do(statement).is_some_and(|parts| parts.concurrent_header.is_some());
        if is_concurrent && is_in_parallel_routine(statements, start) {
            indices.extend(start + 1..find_construct_end(statements, start).unwrap_or(start));
        }
    }
    indices
}

pub fn has_use_in_construct(statements: &[SourceStatement]) -> bool {
    list_construct_statements(statements).into_iter().any(|index| find_used_module(&statements[index]).is_some())
}

pub fn rename_construct_entities(
    statements: &mut [SourceStatement],
    symbols: &SymbolDump,
    generator: &mut SuffixGenerator,
) {
    // Inner scopes come first, so that an outer scope does not rename the references to their entities.
    for start in list_construct_statements(statements).into_iter().rev() {
        rename_implied_do_indices(&mut statements[start], generator);
        rename_entities(statements, start, symbols, generator);
    }
}

/// Renames the `i` of each `(.., integer(k) :: i = 1, n)` in an array constructor.
fn rename_implied_do_indices(statement: &mut SourceStatement, generator: &mut SuffixGenerator) {
    let mut search_start = 0;
    while let Some(offset) = statement.code[search_start..].find("::") {
        let separator = search_start + offset;
        search_start = separator + "::".len();
        let name = statement.get_word(search_start).to_owned();
        let scope = statement.find_open_parenthesis(separator).and_then(|index| statement.get_parenthesized(index));
        // The type in the header of a FORALL or DO CONCURRENT follows no comma.
        if let Some(scope) = scope
            && statement.find_top_level(scope.start..separator, ",").is_some()
            && statement.code[search_start + name.len()..].starts_with('=')
            && !is_renamed(&name)
        {
            rename_in_range(statement, scope, &[name], &generator.generate_suffix());
        }
    }
}

/// Renames the entities of the construct or statement at `start`.
fn rename_entities(
    statements: &mut [SourceStatement],
    start: usize,
    symbols: &SymbolDump,
    generator: &mut SuffixGenerator,
) {
    let is_block = construct::get_end_keyword(&statements[start]) == Some("block");
    let declarations = find_header_declarations(&mut statements[start]);
    if !is_block && declarations.is_empty() {
        return;
    }
    let suffix = generator.generate_suffix();
    let end = find_construct_end(statements, start).unwrap_or(start);
    let (header, body) = statements[start..=end].split_first_mut().expect("the range includes `start`");
    let mut names: Vec<_> = declarations.iter().map(|&index| header.get_word(index).to_owned()).collect();
    if is_block {
        names = collect_block_entities(body, &suffix, symbols);
    } else if let Some(list) = declarations.first().and_then(|&index| header.find_open_parenthesis(index)) {
        // The scope of an index includes the mask and a FORALL statement's assignment. No selector is in scope.
        let has_indices = header.code[list..].contains("::") && !header.code[list..].contains("=>");
        if has_indices {
            rename_variables(header, &names, &suffix);
        } else {
            declarations.iter().rev().for_each(|&index| header.insert(header.find_word_end(index), &suffix));
        }
    }
    for statement in body {
        rename_variables(statement, &names, &suffix);
    }
}

/// The index of each associate name or typed index. `select type (x)` becomes `select type (x => x)`.
fn find_header_declarations(statement: &mut SourceStatement) -> Vec<usize> {
    if let Some(header) = parse_header(statement, "associate") {
        return statement.split_top_level(header, ",").iter().map(|item| item.start).collect();
    }
    if let Some(header) = parse_header(statement, "selecttype").or(parse_header(statement, "selectrank")) {
        if statement.find_word_end(header.start) == header.end {
            statement.insert(header.start, &format!("{}=>", statement.get_word(header.start)));
        }
        return if statement.code[header.start..].contains("=>") { vec![header.start] } else { Vec::new() };
    }
    let forall_header = statement.find_clauses(0, "forall").pop().map(|(_, header)| header);
    let header = construct::parse_do(statement).and_then(|parts| parts.concurrent_header).or(forall_header);
    let Some((Some(_), mut items)) = header.map(|header| construct::split_type(statement, header)) else {
        return Vec::new();
    };
    items.retain(|item| construct::parse_index(statement, item).is_some());
    items.iter().map(|item| item.start).collect()
}

/// The names that the BLOCK with `body` declares or imports, without those of nested scopes. Each USE statement is
/// extended to import its names with `suffix` too.
fn collect_block_entities(body: &mut [SourceStatement], suffix: &str, symbols: &SymbolDump) -> Vec<String> {
    let mut referenced_names = BTreeSet::new();
    for statement in body.iter().filter(|statement| find_used_module(statement).is_none()) {
        let words = statement.list_words(0..statement.code.len());
        referenced_names.extend(words.into_iter().map(|word| get_referenced_name(&statement.code[word]).to_owned()));
    }
    referenced_names.retain(|name| symbols.is_ambiguous(name));
    let mut names = Vec::new();
    let mut is_in_definition = false;
    for statement in body.iter_mut().take_while(|statement| construct::get_end_keyword(statement).is_none()) {
        let starts_with = |keyword| statement.match_keyword(keyword).is_some();
        if ["type", "interface"].iter().any(|keyword| construct::is_end_statement(statement, keyword)) {
            is_in_definition = false;
        } else if (starts_with("type") && !starts_with("type(") || starts_with("interface"))
            && !statement.has_top_level("=")
        {
            is_in_definition = true;
        } else if !is_in_definition && let Some(module) = find_used_module(statement) {
            names.extend(import_with_suffix(statement, module, &referenced_names, suffix, symbols));
        } else if !is_in_definition && starts_with("pointer(") && !statement.has_top_level("=") {
            // Each item is a Cray `(pointer, pointee)`.
            let start = statement.get_keyword_index() + "pointer".len();
            for item in statement.split_top_level(start..statement.code.len(), ",") {
                let pair = statement.split_top_level(statement.get_parenthesized(item.start).unwrap_or_default(), ",");
                names.extend(pair.iter().map(|name| statement.get_word(name.start).to_owned()));
            }
        } else if !is_in_definition && let Some(entities) = find_declared_entities(statement) {
            let items = statement.split_top_level(entities, ",");
            names.extend(items.iter().map(|item| statement.get_word(item.start).to_owned()));
        }
    }
    names
}

/// The range of the module's name, if `statement` is a USE statement.
fn find_used_module(statement: &SourceStatement) -> Option<Range<usize>> {
    let keyword_end = statement.match_keyword("use")?;
    let start = statement.find_top_level(0..statement.code.len(), "::").map_or(keyword_end, |index| index + "::".len());
    let end = statement.find_word_end(start);
    (end > start && matches!(statement.code.as_bytes().get(end), None | Some(b','))).then_some(start..end)
}

/// Makes the USE `statement` also import, with `suffix`, each of `candidates` that it imports. Returns those names.
fn import_with_suffix(
    statement: &mut SourceStatement,
    module: Range<usize>,
    candidates: &BTreeSet<String>,
    suffix: &str,
    symbols: &SymbolDump,
) -> Vec<String> {
    let code = statement.code.clone();
    let list = code[module.end..].trim_prefix(',');
    let has_only = list.starts_with("only:");
    let items: Vec<_> =
        list.trim_prefix("only:").split(',').map(|item| item.split_once("=>").unwrap_or((item, item))).collect();
    let mut imported_names = Vec::new();
    for name in candidates {
        let is_renamed_away = items.iter().any(|(_, exported_name)| exported_name == name);
        if let Some((_, exported_name)) = items.iter().find(|(local_name, _)| local_name == name) {
            statement.append_text(&format!(", {name}{suffix} => {exported_name}"));
        } else if !has_only && !is_renamed_away && symbols.is_exported(&code[module.clone()], name) {
            statement.append_text(&format!(", {name}{suffix} => {name}, {name} => {name}"));
        } else {
            continue;
        }
        imported_names.push(name.clone());
    }
    imported_names
}

/// `word`, or its kind parameter if it is a number.
fn get_referenced_name(word: &str) -> &str {
    match word.split_once('_') {
        Some((_, kind)) if word.starts_with(|first: char| first.is_ascii_digit()) => kind,
        _ => word,
    }
}

/// The entity list of a type declaration or attribute statement that declares no procedure.
pub fn find_declared_entities(statement: &SourceStatement) -> Option<Range<usize>> {
    let code = &statement.code;
    if let Some(constants) = parse_header(statement, "parameter") {
        return Some(constants);
    }
    let keyword = DECLARATION_KEYWORDS.iter().find(|keyword| statement.match_keyword(keyword).is_some())?;
    if let Some(separator) = statement.find_top_level(0..code.len(), "::") {
        let is_procedure = [",external", ",intrinsic"].iter().any(|attribute| code[..separator].contains(attribute));
        return (!is_procedure).then_some(separator + "::".len()..code.len());
    }
    let mut index = statement.match_keyword(keyword.trim_end_matches('('))?;
    if code[index..].starts_with('*') {
        index = statement.find_word_end(index + 1);
    }
    index = statement.get_parenthesized(index).map_or(index, |parameters| parameters.end + 1);
    (!statement.has_top_level("=")).then_some(index..code.len())
}

/// Appends `suffix` to each reference to one of `names`.
pub fn rename_variables(statement: &mut SourceStatement, names: &[String], suffix: &str) {
    if parse_header(statement, "format").is_none() && find_used_module(statement).is_none() {
        rename_in_range(statement, 0..statement.code.len(), names, suffix);
    }
}

fn rename_in_range(statement: &mut SourceStatement, range: Range<usize>, names: &[String], suffix: &str) {
    for word in statement.list_words(range).into_iter().rev() {
        let name = get_referenced_name(&statement.code[word.clone()]);
        if names.iter().any(|declared| declared == name) && is_variable_reference(statement, word.clone()) {
            statement.insert(word.end, suffix);
        }
    }
}

/// False if `word` is a component, an operator, or a keyword of a statement, clause or argument.
pub fn is_variable_reference(statement: &SourceStatement, word: Range<usize>) -> bool {
    let before = &statement.code[..word.start];
    let after = &statement.code[word.end..];
    let is_operator = ["and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "eqv", "neqv", "true", "false"]
        .contains(&&statement.code[word.clone()]);
    if before.ends_with('%') || is_operator && before.ends_with('.') && after.starts_with('.') {
        return false;
    }
    let Some(parenthesis) = statement.find_open_parenthesis(word.start) else {
        let is_first = word.start == statement.get_keyword_index();
        let is_assigned = after.starts_with(['=', '%', '(']) && !statement.has_top_level("::");
        let is_attribute = statement.find_top_level(word.end..statement.code.len(), "::").is_some();
        return !before.starts_with('!') && !is_attribute && (!is_first || is_assigned);
    };
    let callee = &statement.code[..parenthesis];
    if callee.starts_with(SENTINEL) && statement.find_open_parenthesis(parenthesis).is_none() && after.starts_with(':')
    {
        return false;
    }
    let is_argument_list = callee.bytes().last().is_some_and(is_name_byte)
        && !callee.ends_with("forall")
        && !callee.ends_with("concurrent")
        && parse_header(statement, "parameter").is_none_or(|constants| constants.start != parenthesis + 1);
    let is_keyword = after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
    !(is_argument_list && is_keyword)
}
