//! The properties of a file's names that only flang's name resolution determines, parsed from its symbol dump.
//!
//! Scopes are not distinguished: a name has a property if any symbol of that name has it.

use hashbrown::{HashMap, HashSet};

pub const DUMP_SYMBOLS: &str = "-fdebug-dump-symbols";

#[derive(Clone, Copy, Default)]
pub struct NameProperties {
    /// A procedure that is not intrinsic.
    pub is_procedure: bool,
    pub is_impure: bool,
    /// A variable that another procedure can access without an argument.
    pub is_global: bool,
    /// A variable whose storage can have another name.
    pub is_aliased: bool,
    pub is_in_namelist: bool,
    /// A variable or component of integer or derived type.
    pub can_contain_integer: bool,
}

#[derive(Default)]
pub struct SymbolDump {
    properties: HashMap<String, NameProperties>,
    /// The distinct entities of each name, each as a scope and the name in that scope.
    entities: HashMap<String, HashSet<(String, String)>>,
    /// The module and the exported name of each use-associated symbol.
    imports: HashSet<(String, String)>,
    /// The specific procedures of defined operators and assignments.
    operator_procedures: Vec<String>,
}

impl SymbolDump {
    /// A symbol's line has the form `name, ATTRIBUTES (Flags) size=4: details`, and is indented below its scope's.
    pub fn parse(dump: &str) -> Self {
        let mut symbols = Self::default();
        // The indentation, the kind and the name of each enclosing scope.
        let mut scopes = Vec::<(usize, &str, &str)>::new();
        for line in dump.lines() {
            let text = line.trim_start();
            let indentation = line.len() - text.len();
            let Some((header, details)) = text.split_once(": ") else { continue };
            scopes.retain(|&(outer_indentation, ..)| outer_indentation < indentation);
            if let Some(kind) = header.strip_suffix(" scope") {
                scopes.push((indentation, kind, details.split(' ').next().unwrap_or_default()));
            } else if scopes.iter().any(|&(_, kind, _)| kind == "IntrinsicModules") {
                // Such a symbol matters only where a USE statement repeats it.
            } else if header == "Equivalence Sets" {
                for name in details.split(['(', ')', ',', ' ']) {
                    symbols.properties.entry_ref(name).or_default().is_aliased = true;
                }
            } else if let Some(&(_, scope_kind, scope_name)) = scopes.last() {
                symbols.add_symbol(header, details, scope_kind, scope_name);
            }
        }
        symbols
    }

    fn add_symbol(&mut self, header: &str, details: &str, scope_kind: &str, scope_name: &str) {
        let mut header_words = header.split([',', ' ', '(', ')']);
        let name = header_words.next().unwrap_or_default();
        let attributes: Vec<_> = header_words.collect();
        let has_any = |names: &[&str]| names.iter().any(|name| attributes.contains(name));
        let class = details.split(' ').next().unwrap_or_default();
        let origin = details.strip_prefix("Use from ").and_then(|rest| rest.split_once(" in "));
        let is_module_variable = scope_kind == "Module" || origin.is_some();

        let properties = self.properties.entry_ref(name).or_default();
        let is_procedure = ["Subprogram", "ProcEntity", "ProcBinding", "Generic"].contains(&class)
            || has_any(&["Function", "Subroutine", "EXTERNAL"]);
        if is_procedure && !has_any(&["INTRINSIC", "StmtFunction"]) {
            properties.is_procedure = true;
            properties.is_impure |= has_any(&["IMPURE"]) || !has_any(&["PURE", "ELEMENTAL"]);
        }
        if !is_procedure && !has_any(&["PARAMETER"]) {
            properties.is_global |= is_module_variable || class == "HostAssoc" || has_any(&["InCommonBlock"]);
            properties.is_aliased |= class == "AssocEntity" || has_any(&["POINTER", "TARGET", "CrayPointee"]);
            properties.is_in_namelist |= has_any(&["InNamelist"]);
            properties.can_contain_integer |=
                origin.is_some() || ["INTEGER(", "TYPE(", "CLASS("].iter().any(|keyword| details.contains(keyword));
        }
        if class == "AssocEntity"
            && let Some((_, selector)) = details.split_once(" = ")
        {
            let base_name = selector.split(['(', '%']).next().unwrap_or_default();
            self.properties.entry_ref(base_name).or_default().is_aliased = true;
        }
        if class == "Generic"
            && (name.starts_with('.') || ["operator", "assignment"].contains(&name))
            && let Some((_, procedures)) = details.rsplit_once(": ")
        {
            self.operator_procedures.extend(procedures.split(',').map(|procedure| procedure.trim().to_owned()));
        }
        self.imports.extend(origin.map(|(exported_name, module)| (module.to_owned(), exported_name.to_owned())));
        if scope_kind != "DerivedType" {
            let (entity_name, entity_scope) = origin.unwrap_or((name, scope_name));
            self.entities.entry_ref(name).or_default().insert((entity_scope.to_owned(), entity_name.to_owned()));
        }
    }

    pub fn get_properties(&self, name: &str) -> NameProperties {
        self.properties.get(name).copied().unwrap_or_default()
    }

    pub fn has_impure_operator(&self) -> bool {
        self.operator_procedures.iter().any(|procedure| self.get_properties(procedure).is_impure)
    }

    /// Whether `name` denotes different entities in different scopes.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.entities.get(name).is_some_and(|entities| entities.len() > 1)
    }

    /// Whether a scope of the file imports `name` from `module`.
    pub fn is_exported(&self, module: &str, name: &str) -> bool {
        self.imports.contains(&(module.to_owned(), name.to_owned()))
    }
}
