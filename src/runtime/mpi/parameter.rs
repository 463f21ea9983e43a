//! The parameters of a routine, as the table spells them: `[&]NAME[:KIND][[]]`.
//!
//! `&` marks an output, and `[]` an array. The standard's name implies the kind, unless `:KIND` gives it.

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    /// A buffer of any type and rank.
    Choice,
    /// A variable of any type and rank, which Fortran passes by descriptor.
    Descriptor,
    Handle(&'static str),
    Status,
    Procedure,
    Integer,
    Logical,
    Text,
    /// An integer of 8 bytes, with the name of its type in C.
    Wide(&'static str),
    /// An address in a routine of MPI-1, which is a default integer in Fortran.
    LegacyAddress,
    /// The value of an attribute: a pointer in C, and an integer of this many bytes in Fortran.
    Attribute(u8),
    /// The address of memory that the routine returns.
    Pointer,
    /// Triples of integers.
    Ranges,
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: ParameterKind,
    pub is_output: bool,
    pub is_array: bool,
}

impl Parameter {
    pub fn parse(text: &'static str) -> Self {
        let declaration = text.trim_prefix('&').trim_suffix("[]");
        let (name, kind) = match declaration.split_once(':') {
            Some((name, kind)) => (name, parse_kind(kind)),
            None => (declaration, derive_kind(declaration)),
        };
        Self { name, kind, is_output: text.starts_with('&'), is_array: text.ends_with("[]") }
    }
}

fn parse_kind(name: &'static str) -> ParameterKind {
    match name {
        "Aint" | "Offset" | "Count" => ParameterKind::Wide(name),
        "int" => ParameterKind::Integer,
        "bool" => ParameterKind::Logical,
        "text" => ParameterKind::Text,
        "address4" => ParameterKind::LegacyAddress,
        "value" => ParameterKind::Attribute(8),
        "value4" => ParameterKind::Attribute(4),
        "pointer" => ParameterKind::Pointer,
        "descriptor" => ParameterKind::Descriptor,
        "ranges" => ParameterKind::Ranges,
        _ => unreachable!("the table has the unknown parameter kind `{name}`"),
    }
}

fn derive_kind(name: &str) -> ParameterKind {
    match name {
        "buffer" | "location" | "base" => ParameterKind::Choice,
        "flag" => ParameterKind::Logical,
        "op" => ParameterKind::Handle("Op"),
        "win" | "oldwin" => ParameterKind::Handle("Win"),
        "fh" | "file" => ParameterKind::Handle("File"),
        "errhandler" => ParameterKind::Handle("Errhandler"),
        "message" => ParameterKind::Handle("Message"),
        "function" => ParameterKind::Procedure,
        _ if name.ends_with("_fn") => ParameterKind::Procedure,
        _ if name.ends_with("keyval") => ParameterKind::Integer,
        _ if name.ends_with("buf") || name.ends_with("_addr") => ParameterKind::Choice,
        _ if name.contains("comm") => ParameterKind::Handle("Comm"),
        _ if name.contains("type") => ParameterKind::Handle("Datatype"),
        _ if name.contains("group") => ParameterKind::Handle("Group"),
        _ if name.contains("info") => ParameterKind::Handle("Info"),
        _ if name.contains("request") => ParameterKind::Handle("Request"),
        _ if name.contains("status") => ParameterKind::Status,
        _ => ParameterKind::Integer,
    }
}
