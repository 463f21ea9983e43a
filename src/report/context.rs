//! Maps sites to positions, names and edits in the user's source.

use std::fmt;

use accsim_sim::Site;

use super::diagnostic::{Edit, Position};
use super::source::{SourceFiles, VariableUse, strip_subscripts};
use crate::code::{ClauseForm, ClauseInfo, InsertionPoint, SiteTable, SourceLocation};

#[derive(Clone, Copy)]
pub struct ReportContext<'a> {
    pub sites: &'a dyn SiteTable,
    pub sources: &'a SourceFiles,
}

/// "`copyin`", "the implicit `copy`" or "`acc_copyin`".
impl fmt::Display for ClauseInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            ClauseForm::Explicit => write!(f, "`{}`", self.keyword),
            ClauseForm::Implicit => write!(f, "the implicit `{}`", self.keyword),
            ClauseForm::Routine(name) => write!(f, "`{name}`"),
        }
    }
}

impl<'a> ReportContext<'a> {
    pub fn find_position(&self, site: Site, usage: VariableUse) -> Option<Position> {
        self.find_variable_position(site, self.find_variable_name(site).as_deref(), usage)
    }

    pub fn find_variable_position(&self, site: Site, variable: Option<&str>, usage: VariableUse) -> Option<Position> {
        Some(resolve_position(
            self.sources,
            self.sites.find_location(site)?,
            variable.map(strip_subscripts).as_deref(),
            usage,
        ))
    }

    pub fn find_variable_name(&self, site: Site) -> Option<String> {
        self.sites.find_variable_name(site).or_else(|| {
            let value_name = self.sites.find_value_name(site).filter(|_| !self.has_named_variables(site))?;
            Some(format!("%{value_name}"))
        })
    }

    /// Whether `site` is in source code, and not in IR text.
    pub fn has_named_variables(&self, site: Site) -> bool {
        let location = self.sites.find_location(site);
        location.is_some_and(|location| {
            self.sources.get_syntax(&self.sources.get_display_name(location.file)).has_named_variables()
        })
    }

    /// Whether `site` is in C or C++.
    pub fn is_c_family(&self, site: Site) -> bool {
        let location = self.sites.find_location(site);
        location.is_some_and(|location| {
            self.sources.get_syntax(&self.sources.get_display_name(location.file)).is_c_family()
        })
    }

    /// The variable of the clause at `site` as the source spells it, with its section.
    pub fn find_clause_operand(&self, site: Site) -> Option<String> {
        let variable = self.find_variable_name(site)?;
        let position = self.find_position(site, VariableUse::Any)?;
        Some(self.read_designator(&position, &variable).unwrap_or(variable))
    }

    /// The source text at `position`, if it is a designator of `variable`.
    pub fn read_designator(&self, position: &Position, variable: &str) -> Option<String> {
        let line = self.sources.load_text(&position.file).get_line(position.line)?;
        let part: String =
            line.chars().take(position.end_column as usize - 1).skip(position.column as usize - 1).collect();
        strip_subscripts(&part).eq_ignore_ascii_case(variable).then_some(part)
    }

    /// The insertion point for a directive that must precede `site`: before its compute construct, or before the
    /// outermost enclosing loop that runs no directive.
    pub fn find_insertion_point(&self, site: Site, stack: &[Site]) -> InsertionPoint<'a> {
        let construct = [site].iter().chain(stack).rev().find_map(|&frame| self.sites.find_compute_construct(frame));
        construct.unwrap_or_else(|| self.sites.find_host_statement(site))
    }

    /// The edit that inserts `directive`, given without its sentinel, on a new line before `point`.
    pub fn create_insertion_edit(&self, point: InsertionPoint<'_>, directive: &str) -> Option<Edit> {
        let Position { file, line, .. } = resolve_position(self.sources, point.location?, None, VariableUse::Any);
        let (line, text) =
            self.sources.get_syntax(&file).format_directive_before(&self.sources.load_text(&file), line, directive)?;
        Some(Edit { position: Position { file, line, column: 1, end_column: 1 }, text })
    }

    /// Whether `point` is in a declaration or starts a procedure, as code that runs on entry to the procedure is.
    pub fn is_declaration(&self, point: InsertionPoint<'_>) -> bool {
        point.location.is_some_and(|location| {
            let file = self.sources.get_display_name(location.file);
            self.sources.get_syntax(&file).is_declaration(&self.sources.load_text(&file), location.line)
        })
    }

    /// The edit that replaces the keyword and the opening parenthesis of the clause at `site` with `opening`.
    pub fn create_opening_edit(&self, site: Site, opening: &str) -> Option<Edit> {
        let Edit { position, text } = self.create_keyword_edit(site, opening)?;
        let end_column = self.find_position(site, VariableUse::Any)?.column;
        Some(Edit { position: Position { end_column, ..position }, text })
    }

    /// The edit that appends `clause` to a directive of one line.
    pub fn create_append_edit(&self, construct: InsertionPoint<'_>, clause: &str) -> Option<Edit> {
        let position = resolve_position(self.sources, construct.location?, None, VariableUse::Any);
        let line = self.sources.load_text(&position.file).get_line(position.line)?;
        if !self.sources.get_syntax(&position.file).can_append_clause(&line) {
            return None;
        }
        Some(Edit { position: Position { column: position.end_column, ..position }, text: format!(" {clause}") })
    }

    /// The edit that changes the clause at `site` to `keyword`, if the clause has only one variable.
    pub fn create_keyword_edit(&self, site: Site, keyword: &str) -> Option<Edit> {
        let clause = self.sites.find_clause(site).filter(|clause| clause.form == ClauseForm::Explicit)?;
        let position = self.find_position(site, VariableUse::Any)?;
        let line = self.sources.load_text(&position.file).get_line(position.line)?;
        let syntax = self.sources.get_syntax(&position.file);
        let range = syntax.find_clause_keyword(&line, position.column as usize - 1, &clause.keyword)?;
        let position = Position { column: range.start as u32 + 1, end_column: range.end as u32 + 1, ..position };
        Some(Edit { position, text: keyword.into() })
    }
}

/// The position to underline at `location`: `variable` if the statement names it, and otherwise the rest of the statement.
pub fn resolve_position(
    sources: &SourceFiles,
    location: SourceLocation<'_>,
    variable: Option<&str>,
    usage: VariableUse,
) -> Position {
    let file = sources.get_display_name(location.file);
    let text = sources.load_text(&file);
    let start = text.convert_column(location.line, location.column.max(1)) as usize - 1;
    let range =
        sources.get_syntax(&file).find_range(&text.get_line(location.line).unwrap_or_default(), start, variable, usage);
    let column = range.start as u32 + 1;
    Position { file, line: location.line, column, end_column: column.saturating_add(range.len().max(1) as u32) }
}
