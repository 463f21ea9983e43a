//! Splits a compiler's output into its top-level operations without parsing them.
//!
//! Both front ends print the generic form with one operation to a line, and indent each region by two spaces.

use std::iter;

use bstr::ByteSlice;
use hashbrown::HashMap;

/// The indentation of a top-level operation.
const TOP_LEVEL_INDENTATION: &[u8] = b"  ";
const BODY_INDENTATION: &[u8] = b"    ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// The lines of the `builtin.module` itself, and the aliases of locations.
    Frame,
    TypeAlias,
    Function,
    Variable,
    /// A constant or a derived type's table, which each unit that uses it defines alike.
    Duplicate,
    /// An `acc.routine`.
    Routine,
    /// A recipe, which only its own unit refers to.
    Local,
    /// An operation that takes effect without a reference, such as a constructor.
    Root,
}

/// One or more whole lines.
pub struct Section<'t> {
    pub text: &'t [u8],
    pub kind: SectionKind,
    /// A symbol without its `@`, or an alias with its `!`. It is empty if there is none.
    pub name: &'t [u8],
    pub is_definition: bool,
}

pub struct UnitOutline<'t> {
    pub text: &'t [u8],
    pub sections: Vec<Section<'t>>,
    /// The index of each section that has a name.
    pub indices: HashMap<&'t [u8], usize>,
}

/// What a section refers to.
#[derive(Debug, PartialEq, Eq)]
pub enum Reference<'t> {
    Symbol(&'t [u8]),
    TypeAlias(&'t [u8]),
    DerivedType(&'t [u8]),
}

impl<'t> UnitOutline<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let mut sections = Vec::new();
        let mut start = 0;
        let mut has_body = false;
        for line_start in memchr::memchr_iter(b'\n', text).map(|index| index + 1).chain([text.len()]) {
            let line = &text[line_start..];
            let is_continuation = match line {
                [b' ', b' ', b' ' | b'}' | b'^', ..] => true,
                [b'#', ..] => matches!(text[start], b'#' | b'}'),
                _ => false,
            };
            has_body |= line.starts_with(BODY_INDENTATION);
            if !is_continuation && line_start > start {
                sections.push(Section::new(&text[start..line_start], has_body));
                start = line_start;
                has_body = false;
            }
        }
        let named_sections = sections.iter().enumerate().filter(|(_, section)| !section.name.is_empty());
        let indices = named_sections.map(|(index, section)| (section.name, index)).collect();
        Self { text, sections, indices }
    }
}

impl<'t> Section<'t> {
    fn new(text: &'t [u8], has_body: bool) -> Self {
        let mut section = Self { text, kind: SectionKind::Frame, name: b"", is_definition: has_body };
        let Some(operation) = text.strip_prefix(TOP_LEVEL_INDENTATION) else {
            if text.starts_with(b"!") {
                section.kind = SectionKind::TypeAlias;
                section.name = &text[..1 + count_name_bytes(&text[1..])];
            }
            return section;
        };
        section.name = section.find_attribute("sym_name = \"").map_or(b"", take_string);
        section.kind = match take_string(operation.strip_prefix(b"\"").unwrap_or_default()) {
            _ if section.name.is_empty() => SectionKind::Root,
            b"func.func" => SectionKind::Function,
            b"fir.type_info" => SectionKind::Duplicate,
            b"fir.global" if section.find_attribute("linkName = \"linkonce").is_some() => SectionKind::Duplicate,
            b"fir.global" | b"llvm.mlir.global" => SectionKind::Variable,
            b"acc.routine" => SectionKind::Routine,
            b"acc.private.recipe" | b"acc.firstprivate.recipe" | b"acc.reduction.recipe" => SectionKind::Local,
            b"omp.private" | b"omp.declare_reduction" => SectionKind::Local,
            _ => SectionKind::Root,
        };
        section.is_definition |= match section.kind {
            SectionKind::Duplicate => true,
            SectionKind::Variable => ["initVal = ", "value = "].iter().any(|key| section.find_attribute(key).is_some()),
            _ => false,
        };
        section
    }

    /// The text after `prefix`. The attributes of an operation are on its first line and on its last.
    pub fn find_attribute(&self, prefix: &str) -> Option<&'t [u8]> {
        let mut lines = self.text.lines();
        [lines.next(), lines.next_back()].into_iter().flatten().find_map(|line| Some(line.split_once_str(prefix)?.1))
    }

    /// Whether another unit may define the same symbol.
    pub fn allows_other_definitions(&self) -> bool {
        let linkages = ["linkName = \"", "linkage<linkonce", "linkage<weak", "linkage<internal", "linkage<private"];
        self.kind == SectionKind::Duplicate || linkages.iter().any(|prefix| self.find_attribute(prefix).is_some())
    }

    pub fn has_compute_construct(&self) -> bool {
        let mut operations = self.text.find_iter("\"acc.").map(|index| take_string(&self.text[index + 1..]));
        operations.any(|name| matches!(name, b"acc.parallel" | b"acc.serial" | b"acc.kernels"))
    }

    /// The lines outside the regions, which make the operation a declaration.
    pub fn iter_declaration_lines(&self) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        self.text.lines_with_terminator().filter(|line| !line.starts_with(BODY_INDENTATION))
    }
}

/// The references in `text`, and whatever looks like one in a string.
pub fn iter_references(text: &[u8]) -> impl Iterator<Item = Reference<'_>> {
    let mut sigil_indices = memchr::memchr2_iter(b'@', b'!', text);
    iter::from_fn(move || {
        sigil_indices.find_map(|index| match &text[index..] {
            [b'@', b'"', rest @ ..] => Some(Reference::Symbol(take_string(rest))),
            [b'@', rest @ ..] => Some(Reference::Symbol(&rest[..count_name_bytes(rest)])),
            rest if let Some(name) = rest.strip_prefix(b"!fir.type<") => {
                Some(Reference::DerivedType(&name[..count_name_bytes(name)]))
            }
            rest => {
                let name = &rest[..1 + count_name_bytes(&rest[1..])];
                (!name.contains(&b'.')).then_some(Reference::TypeAlias(name))
            }
        })
    })
}

fn count_name_bytes(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')).count()
}

/// The text before the next quote.
fn take_string(text: &[u8]) -> &[u8] {
    &text[..text.find_byte(b'"').unwrap_or(0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_found_in_each_spelling() {
        let text = br#"callee = @f.1, @"a b" : (!fir.ref<!t12>) -> !fir.type<_QMmTt{x:i32}>"#;
        let expected = [
            Reference::Symbol(b"f.1"),
            Reference::Symbol(b"a b"),
            Reference::TypeAlias(b"!t12"),
            Reference::DerivedType(b"_QMmTt"),
        ];
        assert_eq!(iter_references(text).collect::<Vec<_>>(), expected);
    }
}
