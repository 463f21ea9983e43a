//! Debug metadata, which has the names, types and positions of the source. Each node is parsed when it is needed.

use std::borrow::Cow;

use super::cursor::decode_text;

/// The number of a metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

#[derive(Default)]
pub struct DebugInfo<'t> {
    nodes: Vec<&'t str>,
}

/// A type of the source language, without its qualifiers and aliases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceType {
    Boolean,
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Real {
        bits: u32,
    },
    Complex {
        bits: u32,
    },
    /// The pointee of `void *` is `None`.
    Pointer(Option<NodeId>),
    Reference(Option<NodeId>),
    Array {
        element: Option<NodeId>,
        rank: usize,
    },
    Record(NodeId),
    Unknown,
}

/// A non-static data member or a base class.
pub struct Member<'t> {
    /// `None` for a base class, and for an anonymous struct or union.
    pub name: Option<Cow<'t, str>>,
    pub is_base_class: bool,
    pub offset: u64,
    pub ty: Option<NodeId>,
}

impl NodeId {
    /// Parses `!12`.
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('!')?.parse().ok().map(Self)
    }
}

impl<'t> DebugInfo<'t> {
    /// Records the definition in `line`, if it has one.
    pub fn add_node(&mut self, line: &'t str) {
        if let Some((name, definition)) = line.split_once(" = ")
            && let Some(NodeId(index)) = NodeId::parse(name)
        {
            self.nodes.resize(self.nodes.len().max(index + 1), "");
            self.nodes[index] = definition.trim_prefix("distinct ");
        }
    }

    fn get_text(&self, node: NodeId) -> &'t str {
        self.nodes.get(node.0).copied().unwrap_or_default()
    }

    fn get_field(&self, node: NodeId, name: &str) -> Option<&'t str> {
        let mut rest = self.get_text(node).split_once('(')?.1;
        loop {
            let (key, value) = rest.split_once(": ")?;
            let length = match value.strip_prefix('"') {
                Some(string) => string.find('"')? + 2,
                None => value.find([',', ')'])?,
            };
            if key.trim_prefix(", ") == name {
                return Some(&value[..length]);
            }
            rest = &value[length..];
        }
    }

    pub fn get_node(&self, node: NodeId, name: &str) -> Option<NodeId> {
        NodeId::parse(self.get_field(node, name)?)
    }

    pub fn get_string(&self, node: NodeId, name: &str) -> Option<Cow<'t, str>> {
        Some(decode_text(self.get_field(node, name)?.trim_matches('"')))
    }

    /// A field that is zero is omitted.
    pub fn get_number(&self, node: NodeId, name: &str) -> u64 {
        self.get_field(node, name).and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    pub fn has_flag(&self, node: NodeId, flag: &str) -> bool {
        self.get_field(node, "flags").is_some_and(|flags| flags.split(" | ").any(|name| name == flag))
    }

    fn iter_elements(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'t> {
        let list = self.get_node(node, "elements").map_or("", |list| self.get_text(list));
        list.trim_prefix("!{").trim_suffix('}').split(", ").filter_map(NodeId::parse)
    }

    /// The node under the qualifiers and aliases of the type `node`.
    fn strip_type(&self, mut node: Option<NodeId>) -> Option<NodeId> {
        const WRAPPERS: [&str; 6] = [
            "DW_TAG_typedef",
            "DW_TAG_const_type",
            "DW_TAG_volatile_type",
            "DW_TAG_restrict_type",
            "DW_TAG_atomic_type",
            "DW_TAG_enumeration_type",
        ];
        while self.get_field(node?, "tag").is_some_and(|tag| WRAPPERS.contains(&tag)) {
            node = self.get_node(node?, "baseType");
        }
        node
    }

    pub fn classify_type(&self, node: Option<NodeId>) -> SourceType {
        let Some(node) = self.strip_type(node) else { return SourceType::Unknown };
        let base_type = self.get_node(node, "baseType");
        let bits = self.get_number(node, "size") as u32;
        match self.get_field(node, "encoding").or_else(|| self.get_field(node, "tag")).unwrap_or_default() {
            "DW_ATE_boolean" => SourceType::Boolean,
            "DW_ATE_signed" | "DW_ATE_signed_char" => SourceType::Integer { bits, is_signed: true },
            "DW_ATE_unsigned" | "DW_ATE_unsigned_char" | "DW_ATE_UTF" => SourceType::Integer { bits, is_signed: false },
            "DW_ATE_float" => SourceType::Real { bits },
            "DW_ATE_complex_float" => SourceType::Complex { bits },
            "DW_TAG_pointer_type" => SourceType::Pointer(base_type),
            "DW_TAG_reference_type" | "DW_TAG_rvalue_reference_type" => SourceType::Reference(base_type),
            "DW_TAG_array_type" => SourceType::Array { element: base_type, rank: self.iter_elements(node).count() },
            "DW_TAG_structure_type" | "DW_TAG_class_type" | "DW_TAG_union_type" => SourceType::Record(node),
            _ => SourceType::Unknown,
        }
    }

    /// The size in bytes of the type `node`; 0 if it is not a constant.
    pub fn get_type_size(&self, node: Option<NodeId>) -> u64 {
        self.strip_type(node).map_or(0, |node| self.get_number(node, "size") / 8)
    }

    /// The type of the innermost elements of an array type; any other type itself.
    pub fn get_element_type(&self, node: Option<NodeId>) -> Option<NodeId> {
        match self.classify_type(node) {
            SourceType::Array { element, .. } => self.get_element_type(element),
            _ => node,
        }
    }

    pub fn is_union(&self, record: NodeId) -> bool {
        self.get_field(record, "tag") == Some("DW_TAG_union_type")
    }

    pub fn has_bit_field(&self, record: NodeId) -> bool {
        self.iter_elements(record).any(|member| self.has_flag(member, "DIFlagBitField"))
    }

    /// Whether `record` is the type of a lambda, which is a class with no name.
    pub fn is_closure(&self, record: NodeId) -> bool {
        self.get_field(record, "tag") == Some("DW_TAG_class_type") && self.get_field(record, "name").is_none()
    }

    pub fn iter_members(&self, record: NodeId) -> impl Iterator<Item = Member<'t>> {
        self.iter_elements(record).filter_map(|node| {
            let has_storage = matches!(self.get_field(node, "tag")?, "DW_TAG_member" | "DW_TAG_inheritance")
                && !self.has_flag(node, "DIFlagStaticMember")
                && !self.has_flag(node, "DIFlagVirtual");
            has_storage.then(|| Member {
                name: self.get_string(node, "name"),
                is_base_class: self.get_field(node, "tag") == Some("DW_TAG_inheritance"),
                offset: self.get_number(node, "offset") / 8,
                ty: self.get_node(node, "baseType"),
            })
        })
    }
}
