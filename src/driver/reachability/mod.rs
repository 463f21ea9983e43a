//! Finds the top-level operations of compiled units that a run can need, so that the others are never parsed.
//!
//! A symbol represents all its definitions, whatever their linkage, so the result never lacks the one that is linked.

mod outline;

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use hashbrown::HashMap;
use smallvec::SmallVec;

pub use outline::UnitOutline;
use outline::{Reference, Section, SectionKind, iter_references};

use crate::abi::mangling;
use crate::frontend::flang::BIND_STUB_INFIX;
use crate::link::symbols::ENTRY_POINTS;

/// How much of a section is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Unused,
    /// A duplicate that its unit refers to. Only one unit's definition is parsed.
    Declared,
    /// Device code, which is checked even if it never runs, or something that it refers to.
    Checked,
    /// It may run, so it also needs the tables and the bound procedures of the derived types that it names.
    Executed,
}

/// The index of a unit, and that of a section in it.
type SectionId = (usize, usize);

pub struct Reachability<'o, 't> {
    units: &'o [UnitOutline<'t>],
    definitions: HashMap<&'t [u8], SmallVec<SectionId, 1>>,
    section_usages: Vec<Vec<Usage>>,
    symbol_usages: HashMap<Cow<'t, [u8]>, Usage>,
    pending: Vec<SectionId>,
    /// The symbols that a needed section refers to and that no unit defines.
    pub undefined_symbols: Vec<String>,
}

impl<'o, 't> Reachability<'o, 't> {
    /// `used_symbols` are those that other inputs refer to. With `keeps_everything`, each section is needed.
    pub fn new(units: &'o [UnitOutline<'t>], used_symbols: &'t [String], mut keeps_everything: bool) -> Self {
        let mut reachability = Self {
            units,
            definitions: HashMap::new(),
            section_usages: units.iter().map(|unit| vec![Usage::Unused; unit.sections.len()]).collect(),
            symbol_usages: HashMap::new(),
            pending: Vec::new(),
            undefined_symbols: Vec::new(),
        };
        for (id, section) in iter_sections(units) {
            keeps_everything |= has_binding(section);
            if section.is_definition && !matches!(section.kind, SectionKind::Local | SectionKind::Root) {
                reachability.definitions.entry(section.name).or_default().push(id);
            }
        }
        for (id, section) in iter_sections(units) {
            let usage = if keeps_everything { Usage::Executed } else { reachability.find_initial_usage(id, section) };
            reachability.mark_section(id, usage);
        }
        for symbol in used_symbols {
            reachability.mark_symbol(symbol.as_bytes(), Usage::Executed);
        }
        while let Some(id) = reachability.pending.pop() {
            reachability.mark_references(id);
        }
        reachability
    }

    fn get_section(&self, (unit, index): SectionId) -> &'o Section<'t> {
        &self.units[unit].sections[index]
    }

    fn find_initial_usage(&self, id: SectionId, section: &Section<'_>) -> Usage {
        match section.kind {
            SectionKind::Root => Usage::Executed,
            SectionKind::Function if ENTRY_POINTS.iter().any(|name| name.as_bytes() == section.name) => Usage::Executed,
            SectionKind::Routine => Usage::Checked,
            SectionKind::Function if section.has_compute_construct() => Usage::Checked,
            // The linker reports a conflict once it has both definitions.
            SectionKind::Function | SectionKind::Variable if self.is_conflicting_definition(id) => Usage::Checked,
            _ => Usage::Unused,
        }
    }

    fn is_conflicting_definition(&self, id: SectionId) -> bool {
        let section = self.get_section(id);
        section.is_definition && self.definitions[section.name].len() > 1 && !section.allows_other_definitions()
    }

    fn mark_section(&mut self, id: SectionId, usage: Usage) {
        let current = &mut self.section_usages[id.0][id.1];
        if usage > *current {
            *current = usage;
            self.pending.push(id);
        }
    }

    fn mark_references(&mut self, id @ (unit, index): SectionId) {
        let section = self.get_section(id);
        let usage = self.section_usages[unit][index];
        if usage == Usage::Declared {
            for reference in section.iter_declaration_lines().flat_map(iter_references) {
                if let Reference::TypeAlias(name) = reference {
                    self.mark_local_name(unit, name, usage);
                }
            }
            return;
        }
        for reference in iter_references(section.text) {
            match reference {
                Reference::TypeAlias(name) => self.mark_local_name(unit, name, usage),
                Reference::Symbol(name) => {
                    self.mark_local_name(unit, name, usage);
                    self.mark_symbol(name, usage);
                }
                // The symbol of a `fir.type_info` is the name of its type.
                Reference::DerivedType(name) if usage == Usage::Executed => {
                    if self.mark_definitions(name.into(), usage).is_some() {
                        let descriptor = mangling::get_type_info_symbol(&name.to_str_lossy());
                        self.mark_definitions(descriptor.into_bytes().into(), usage);
                    }
                }
                Reference::DerivedType(_) => {}
            }
        }
    }

    fn mark_local_name(&mut self, unit: usize, name: &[u8], usage: Usage) {
        if let Some(&index) = self.units[unit].indices.get(name) {
            let is_duplicate = self.get_section((unit, index)).kind == SectionKind::Duplicate;
            self.mark_section((unit, index), if is_duplicate { Usage::Declared } else { usage });
        }
    }

    /// Also marks the other names under which the linker looks for `symbol`.
    fn mark_symbol(&mut self, symbol: &'t [u8], usage: Usage) {
        let Some(is_defined) = self.mark_definitions(symbol.into(), usage) else { return };
        let symbol = symbol.to_str_lossy();
        if let Some((procedure, _)) = symbol.split_once(BIND_STUB_INFIX) {
            self.mark_definitions(Vec::from(procedure).into(), usage);
        }
        if !is_defined {
            self.undefined_symbols.push(symbol.to_string());
        }
        if let Some(foreign_symbol) = mangling::convert_external_symbol(&symbol) {
            self.mark_definitions(foreign_symbol.into_bytes().into(), usage);
        }
    }

    /// Returns whether a unit defines `symbol`, or `None` if it already has `usage`.
    fn mark_definitions(&mut self, symbol: Cow<'t, [u8]>, usage: Usage) -> Option<bool> {
        if self.symbol_usages.get(&symbol).is_some_and(|&current| current >= usage) {
            return None;
        }
        let definitions = self.definitions.get(&*symbol).cloned().unwrap_or_default();
        self.symbol_usages.insert(symbol, usage);
        let (duplicates, others): (Vec<_>, Vec<_>) =
            definitions.iter().partition(|&&id| self.get_section(id).kind == SectionKind::Duplicate);
        // A unit that does not need the bindings of a type may leave them out of its `fir.type_info`.
        let most_complete = duplicates.into_iter().max_by_key(|&id| self.get_section(id).text.find_iter("\n").count());
        for id in others.into_iter().chain(most_complete.filter(|_| usage == Usage::Executed)) {
            self.mark_section(id, usage);
        }
        Some(!definitions.is_empty())
    }

    /// For each unit, the ranges of its text that are needed, or `None` if it has no needed section.
    pub fn into_selections(self) -> Vec<Option<Vec<Range<usize>>>> {
        let mut selections = Vec::new();
        for (unit, usages) in self.units.iter().zip(self.section_usages) {
            let mut ranges = Vec::new();
            for (section, usage) in unit.sections.iter().zip(&usages) {
                let find_range = |part| unit.text.subslice_range(part).map(Range::from);
                match usage {
                    Usage::Unused if section.kind != SectionKind::Frame => {}
                    Usage::Declared => ranges.extend(section.iter_declaration_lines().filter_map(find_range)),
                    _ => ranges.extend(find_range(section.text)),
                }
            }
            selections.push(usages.iter().any(|&usage| usage > Usage::Unused).then_some(ranges));
        }
        selections
    }
}

fn iter_sections<'o, 't>(units: &'o [UnitOutline<'t>]) -> impl Iterator<Item = (SectionId, &'o Section<'t>)> {
    let units = units.iter().enumerate();
    units.flat_map(|(unit, outline)| {
        outline.sections.iter().enumerate().map(move |(index, section)| ((unit, index), section))
    })
}

/// Whether `section` is a `routine` directive with a `bind` clause, which may name a procedure in another way than by its symbol.
fn has_binding(section: &Section<'_>) -> bool {
    let has_names = |prefix: &&str| section.find_attribute(prefix).is_some_and(|names| !names.starts_with(b"]"));
    section.kind == SectionKind::Routine && ["bindIdName = [", "bindStrName = ["].iter().any(has_names)
}
