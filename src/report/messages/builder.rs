//! Assembles one diagnostic: its message, its notes, its help and its call stack.

use accsim_sim::{Mapping, MemorySpace, Site};

use super::phrases::{describe_memory_space, format_count, quote_name};
use crate::code::InsertionPoint;
use crate::report::context::ReportContext;
use crate::report::diagnostic::{Diagnostic, Edit, Help, Note};
use crate::report::source::{VariableUse, strip_subscripts};

/// The placeholder in a help message for text that the user must supply.
const PLACEHOLDER: &str = "..";
/// In C, a directive needs a section to name the target of a pointer.
const C_SECTION: &str = "[..]";
/// The maximum number of stack frames in a diagnostic.
const MAX_FRAMES: usize = 12;

/// A diagnostic under construction.
pub(super) struct DiagnosticBuilder<'a> {
    pub context: ReportContext<'a>,
    pub site: Site,
    pub stack: &'a [Site],
    pub diagnostic: Diagnostic,
}

impl<'a> DiagnosticBuilder<'a> {
    pub fn new(context: ReportContext<'a>, site: Site, stack: &'a [Site], variable: Option<String>) -> Self {
        let variable = variable.or_else(|| context.find_variable_name(site));
        let frames = describe_call_stack(context, site, stack);
        let position = context.find_variable_position(site, variable.as_deref(), VariableUse::Any);
        Self {
            context,
            site,
            stack,
            diagnostic: Diagnostic { position, variable, stack: frames, ..Diagnostic::error("") },
        }
    }

    pub fn set_message(&mut self, message: impl Into<String>, label: impl Into<String>) {
        self.diagnostic.message = message.into();
        self.diagnostic.label = label.into();
    }

    /// Moves the position to the variable's occurrence on the right-hand side of the statement.
    pub fn point_at_read(&mut self) {
        self.diagnostic.position =
            self.context.find_variable_position(self.site, self.diagnostic.variable.as_deref(), VariableUse::Read);
    }

    /// The variable with its subscripts, quoted for a message.
    pub fn quote_element(&self) -> String {
        quote_name(self.diagnostic.variable.clone())
    }

    /// The variable as a directive would name it. The subscripts of a parent become a placeholder.
    pub fn format_variable_name(&self) -> String {
        let Some(variable) = self.diagnostic.variable.as_deref() else { return PLACEHOLDER.into() };
        if self.context.is_c_family(self.site) {
            let is_section = self.context.sites.names_pointer_target(self.site);
            return format_c_operand(variable) + if is_section { C_SECTION } else { "" };
        }
        let spelling = self
            .diagnostic
            .position
            .as_ref()
            .and_then(|position| self.context.read_designator(position, &strip_subscripts(variable)));
        let designator = spelling.map_or(variable.into(), |spelling| spelling.to_ascii_lowercase());
        let parts: Vec<_> = strip_subscripts(variable).split('%').map(str::to_owned).collect();
        let parent = |part: &String| {
            if designator.contains(&format!("{part}(")) { format!("{part}({PLACEHOLDER})") } else { part.clone() }
        };
        let (last, parents) = parts.split_last().expect("a split has a part");
        parents.iter().map(parent).chain([last.clone()]).collect::<Vec<_>>().join("%")
    }

    /// The same name without its last `members` members.
    pub fn format_parent_name(&self, members: usize) -> String {
        let name = self.format_variable_name();
        if self.context.is_c_family(self.site) {
            let ends = name
                .match_indices(['.', '-'])
                .filter(|(index, _)| !name[..*index].ends_with(['[', '.']))
                .map(|(index, _)| index);
            let end = ends.rev().take(members).last();
            return end.map_or(name.clone(), |end| name[..end].into());
        }
        let outer = name.rsplitn(members.saturating_add(1), '%').last().unwrap_or_default();
        outer.strip_suffix(&format!("({PLACEHOLDER})")).unwrap_or(outer).into()
    }

    /// The operand for a proposed `update`: the section in `clause`, if its bounds are valid in this scope.
    pub fn format_update_operand(&self, clause: Option<Site>) -> String {
        let statement = self.context.find_insertion_point(self.site, self.stack);
        let procedure_name = self.context.sites.find_procedure_name(self.site);
        let is_usable = |&clause: &Site| {
            // The names of a routine that the region calls are not in scope before the construct.
            let in_routine =
                statement.is_compute_construct && self.context.sites.find_compute_construct(self.site).is_none();
            in_routine
                || self.context.sites.find_procedure_name(clause) == procedure_name
                    && self.context.find_variable_name(clause).as_deref()
                        == Some(self.format_variable_name().trim_suffix(C_SECTION))
        };
        // An element that is passed to a routine can be the start of a longer range.
        let needs_section = self.format_variable_name().ends_with(C_SECTION);
        let is_section = |written: &String| !written.ends_with([')', ']']) && !needs_section || written.contains(':');
        clause
            .filter(is_usable)
            .and_then(|clause| self.context.find_clause_operand(clause))
            .filter(is_section)
            .unwrap_or_else(|| self.format_variable_name())
    }

    /// The variable without subscripts, quoted for a message.
    pub fn quote_variable(&self) -> String {
        quote_name(self.diagnostic.variable.as_deref().map(strip_subscripts))
    }

    /// The phrase for the finding's language.
    pub fn select_phrase<T>(&self, fortran: T, c_family: T) -> T {
        if self.context.is_c_family(self.site) { c_family } else { fortran }
    }

    pub fn add_note(&mut self, site: impl Into<Option<Site>>, message: impl Into<String>) {
        self.add_note_at_use(site, VariableUse::Any, message);
    }

    /// Adds no note if `site` is `None`.
    pub fn add_note_at_use(&mut self, site: impl Into<Option<Site>>, usage: VariableUse, message: impl Into<String>) {
        if let Some(site) = site.into() {
            self.diagnostic
                .notes
                .push(Note { message: message.into(), position: self.context.find_position(site, usage) });
        }
    }

    /// Adds a note that underlines the whole statement at `site`.
    pub fn add_statement_note(&mut self, site: Site, message: &str) {
        let position = self.context.find_variable_position(site, None, VariableUse::Any);
        self.diagnostic.notes.push(Note { message: message.into(), position });
    }

    pub fn add_remark(&mut self, message: impl Into<String>) {
        self.diagnostic.notes.push(Note { message: message.into(), position: None });
    }

    pub fn set_help(&mut self, message: impl Into<String>) {
        self.diagnostic.help = Some(Help { message: message.into(), edit: None });
    }

    /// Proposes `directive` before the host statement or the compute construct that contains the finding.
    pub fn suggest_directive(&mut self, purpose: &str, directive: &str, variable: &str) {
        let context = self.context;
        let point = context.find_insertion_point(self.site, self.stack);
        let name = variable.split(['%', '(', '[', '.', '-']).next().unwrap_or_default();
        if context.sites.is_name_in_scope(point.scope, name) || !context.has_named_variables(self.site) {
            self.suggest_directive_before(point, purpose, directive);
        } else {
            self.set_help(format!("{purpose}: add `{directive}` earlier, where the variable has that name"));
        }
    }

    pub fn suggest_directive_before(&mut self, point: InsertionPoint<'_>, purpose: &str, directive: &str) {
        if self.context.is_declaration(point) {
            return self.set_help(format!(
                "{purpose}: in the caller, add `{directive}` before the call, with the caller's names"
            ));
        }
        let edit = self.context.create_insertion_edit(point, directive);
        let line = edit.as_ref().map(|edit| edit.position.line).or(point.location.map(|location| location.line));
        let location = line.map_or("this".into(), |line| format!("line {line}"));
        let form = if self.context.has_named_variables(self.site) { "" } else { "the operations of " };
        self.set_help_with_edit(format!("{purpose}: add {form}`{directive}` before {location}"), edit);
    }

    /// Proposes appending `clause` to the compute construct that contains the finding.
    pub fn suggest_appended_clause(&mut self, purpose: &str, clause: &str) {
        let edit = self
            .context
            .sites
            .find_compute_construct(self.site)
            .and_then(|construct| self.context.create_append_edit(construct, clause));
        self.set_help_with_edit(format!("{purpose}: add `{clause}` to the compute construct"), edit);
    }

    /// Proposes appending `clause` to the directive of the loop at `loop_site`.
    pub fn suggest_loop_clause(&mut self, purpose: &str, clause: &str, loop_site: Site) {
        let location = self.context.sites.find_location(loop_site);
        let point = InsertionPoint { location, is_compute_construct: false, scope: loop_site };
        let edit = self.context.create_append_edit(point, clause);
        let line = location.map_or(String::new(), |location| format!(" on line {}", location.line));
        self.set_help_with_edit(format!("{purpose}: add `{clause}` to the loop{line}"), edit);
    }

    /// Proposes replacing the clause at `site` with `keyword`.
    pub fn suggest_replacement(&mut self, purpose: &str, site: Site, keyword: &str) {
        let name = quote_name(self.context.find_variable_name(site));
        let old = self.describe_clause(site);
        let edit = self.context.create_keyword_edit(site, keyword);
        self.set_help_with_edit(format!("{purpose}: put {name} in `{keyword}` instead of {old}"), edit);
    }

    /// Proposes a `reduction` clause, if `access` accumulates without one. It replaces the data clause at `clause`.
    ///
    /// Returns false, and proposes nothing, for any other access.
    pub fn suggest_reduction(&mut self, access: Option<Site>, clause: Option<Site>) -> bool {
        let context = self.context;
        let Some(access) = access else { return false };
        let Some(reduction) = context.sites.find_missing_reduction(access) else { return false };
        let name = context.find_variable_name(access).unwrap_or_else(|| PLACEHOLDER.into());
        let opening = format!("reduction({}:", reduction.operator.map_or(PLACEHOLDER.into(), String::from));
        let mut message = format!("`{name}` accumulates over the iterations: add `{opening}{name})` to the loop");
        let mut edit = None;
        match (clause, reduction.combined_construct) {
            (None, Some(construct)) => edit = context.create_append_edit(construct, &format!("{opening}{name})")),
            (Some(clause), Some(construct)) if context.sites.find_clause_directive(clause) == construct.location => {
                message += &format!(", instead of {}", self.describe_clause(clause));
                edit = context.create_opening_edit(clause, &opening);
            }
            _ => message += ", and put the variable in `copy`",
        }
        self.set_help_with_edit(message, edit);
        true
    }

    pub fn set_help_with_edit(&mut self, message: String, edit: Option<Edit>) {
        self.diagnostic.help = Some(Help { message, edit: edit.filter(|edit| !edit.text.contains(PLACEHOLDER)) });
    }

    /// The clause at `site`, as a noun phrase.
    pub fn describe_clause(&self, site: Site) -> String {
        self.context.sites.find_clause(site).map_or("this".into(), |clause| clause.to_string())
    }

    pub fn is_clause(&self, site: impl Into<Option<Site>>, keywords: &[&str]) -> bool {
        site.into()
            .and_then(|site| self.context.sites.find_clause(site))
            .is_some_and(|clause| clause.has_keyword(keywords))
    }

    pub fn add_mapping_note(&mut self, mapping: &Mapping) {
        let name = quote_name(self.context.find_variable_name(mapping.origin));
        self.add_note(
            mapping.origin,
            format!("{name} was put on {} here", describe_memory_space(MemorySpace::Device(mapping.device))),
        );
    }
}

/// `grid[..].u` for `grid[2].u[1][3]`.
fn format_c_operand(element: &str) -> String {
    let mut parts = element.split('[');
    let mut operand = parts.next().unwrap_or_default().to_owned();
    let mut subscripts = String::new();
    for part in parts {
        subscripts += C_SECTION;
        if let Some((_, members)) = part.split_once(']').filter(|(_, members)| !members.is_empty()) {
            operand += &(std::mem::take(&mut subscripts) + members);
        }
    }
    operand
}

/// One note for each call that led to `site`. Consecutive recursive calls share a note.
fn describe_call_stack(context: ReportContext<'_>, site: Site, stack: &[Site]) -> Vec<Note> {
    let callees = [site].into_iter().chain(stack.iter().copied());
    let calls: Vec<_> = stack.iter().copied().zip(callees).collect();
    let mut runs = calls.chunk_by(|one, other| context.sites.is_same_operation(one.0, other.0));
    let frame = |run: &[(Site, Site)]| {
        let (call, callee) = run[0];
        let name = context.sites.find_procedure_name(callee).map_or(String::new(), |name| format!("in `{name}`, "));
        let times = if run.len() > 1 { format!(" {} times", run.len()) } else { String::new() };
        Note {
            message: format!("{name}called{times}"),
            position: context.find_variable_position(call, None, VariableUse::Any),
        }
    };
    let mut frames: Vec<_> = runs.by_ref().take(MAX_FRAMES).map(frame).collect();
    let more = runs.map(|run| run.len() as u64).sum();
    frames.extend(
        (more > 0).then(|| Note { message: format!("and {}", format_count(more, "more call")), position: None }),
    );
    frames
}
