//! FL-33: clauses that flang rejects or aborts on, because of their variable or their modifier.
//!
//! flang compiles the clause for a placeholder, and the variable in a context that accepts it. `resolve_placeholder`
//! joins the two in the IR. The name of the placeholder holds the modifiers:
//!
//! ```text
//! !$acc data copy(always: a, s(2:3))      associate (accsim_clause_1_always => 0, accsim_part_2 => s(2:3), &
//!                                                    accsim_clause_2_always_of_accsim_part_2 => 0)
//!                                           !$acc enter data create(accsim_clause_1_always, a)
//!                                           !$acc data copy(accsim_clause_1_always, accsim_clause_2_always_of_..)
//! ```

use std::ops::Range;

use super::construct::enclose_construct;
use super::directive::SourceClause;
use super::errors::RejectionLog;
use super::procedure::{find_innermost_procedure, list_procedures};
use super::statement::SourceStatement;
use crate::frontend::directive::{ArgumentClass, ClauseKind, DirectiveKind};
use crate::frontend::flang::lexer::scan_characters;

/// The name of a placeholder is this, a number, and each of its tags after `_`.
pub const PLACEHOLDER_PREFIX: &str = "accsim_clause_";
/// After its tags, the name of a placeholder may have this and the name of its variable.
pub const VARIABLE_INFIX: &str = "_of_";
/// Starts an associate name for a designator that no directive accepts.
pub const PART_PREFIX: &str = "accsim_part_";
/// The tag of a placeholder that has no variable, and represents `default(none)`.
pub const DEFAULT_NONE_TAG: &str = "none";

struct PlaceholderWriter<'a> {
    log: &'a RejectionLog,
    /// Whether flang has failed on a recipe. It stops at the first, so no variable gets one after that.
    omits_recipes: bool,
    name_count: usize,
    /// The list of the ASSOCIATE statement for the current directive. Each item starts with a comma.
    associations: SourceStatement,
    /// The statements that precede the current directive.
    prologue: Vec<SourceStatement>,
}

/// Returns whether any clause was replaced.
pub fn insert_placeholders(statements: &mut Vec<SourceStatement>, log: &RejectionLog) -> bool {
    let Some(first) = statements.first() else { return false };
    let has_recipe_error = |directive: &SourceStatement| {
        log.has_error_on(directive, "loc(") && directive.list_clauses().iter().any(SourceClause::is_privatizing)
    };
    let mut writer = PlaceholderWriter {
        log,
        omits_recipes: log.contains("SIGSEGV") || statements.iter().any(has_recipe_error),
        name_count: 0,
        associations: first.create_sibling(""),
        prologue: Vec::new(),
    };
    let string_names = list_variable_length_strings(statements, log);
    for index in (0..statements.len()).rev() {
        let directive = &mut statements[index];
        let Some(kind) = directive.get_directive_kind() else { continue };
        writer.associations = directive.create_sibling("");
        writer.hide_empty_sections(directive);
        writer.replace_default_none(directive);
        for clause in directive.list_clauses().iter().rev() {
            let is_string =
                |name: &str| string_names.iter().any(|(scope, known)| scope.contains(&index) && known == name);
            writer.replace_variables(directive, kind, clause, is_string);
        }
        let mut opening = std::mem::take(&mut writer.prologue);
        if writer.associations.code.is_empty() {
            statements.splice(index..index, opening);
        } else {
            let mut header = directive.create_sibling("associate (");
            header.append_from(&writer.associations, 1..writer.associations.code.len());
            header.append_text(")");
            opening.insert(0, header);
            enclose_construct(statements, index, opening, "end associate");
        }
    }
    writer.name_count > 0
}

/// Each character variable of variable length that flang has rejected, with the statements of its procedure.
fn list_variable_length_strings(statements: &[SourceStatement], log: &RejectionLog) -> Vec<(Range<usize>, String)> {
    const MESSAGE: &str = "'!fir.boxchar<";
    let mut names = Vec::new();
    if !log.contains(MESSAGE) {
        return names;
    }
    let procedures = list_procedures(statements);
    for (index, directive) in statements.iter().enumerate() {
        for argument in directive.list_clauses().into_iter().flat_map(|clause| clause.arguments) {
            if log.has_error_in(directive, argument.clone(), MESSAGE) {
                let procedure = find_innermost_procedure(&procedures, index);
                let scope = procedure.map_or(index..index + 1, |procedure| procedure.statements.clone());
                names.push((scope, directive.code[argument].to_owned()));
            }
        }
    }
    names
}

impl PlaceholderWriter<'_> {
    fn generate_name(&mut self, prefix: &str) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    /// FL-5: adds a zero that is no constant to the bounds of a section that is empty at compile time.
    fn hide_empty_sections(&mut self, directive: &mut SourceStatement) {
        for argument in directive.list_clauses().into_iter().flat_map(|clause| clause.arguments).rev() {
            if !self.log.has_error_in(directive, argument.clone(), "zero sized array section") {
                continue;
            }
            let Some(open) = directive.find_open_parenthesis(argument.end - 1) else { continue };
            let zero = self.generate_name("accsim_zero_");
            self.associations.append_text(&format!(", {zero} => 0"));
            for subscript in directive.split_top_level(open + 1..argument.end - 1, ",").into_iter().rev() {
                if let Some(bound) = directive.split_top_level(subscript, ":").iter().find(|bound| !bound.is_empty()) {
                    directive.insert(bound.end, &format!("+{zero}"));
                }
            }
        }
    }

    /// flang requires a clause for named constants, construct names and `declare` variables too. IMP-9 replaces its check.
    fn replace_default_none(&mut self, directive: &mut SourceStatement) {
        if self.log.contains("DEFAULT(NONE) clause requires")
            && let Some(clause) = directive.find_default_none()
        {
            let name = format!("{}_{DEFAULT_NONE_TAG}", self.generate_name(PLACEHOLDER_PREFIX));
            self.associations.append_text(&format!(", {name} => 0"));
            directive.replace_range(clause.range, &scan_characters(format!(" no_create({name})").as_bytes()));
        }
    }

    fn replace_variables(
        &mut self,
        directive: &mut SourceStatement,
        kind: DirectiveKind,
        clause: &SourceClause,
        is_string: impl Fn(&str) -> bool,
    ) {
        if clause.kind.get_argument_class() != ArgumentClass::Variable || clause.kind == ClauseKind::Cache {
            return;
        }
        let is_rejected = |modifier: &str| {
            modifier.starts_with("always")
                || modifier == "capture"
                || modifier == "readonly" && kind == DirectiveKind::EnterData
        };
        let has_rejected_modifier = clause.modifiers.iter().any(|modifier| is_rejected(modifier));
        let tags = if has_rejected_modifier { format!("_{}", clause.modifiers.join("_")) } else { String::new() };
        let is_logical = clause.modifiers.iter().any(|operator| operator.starts_with('.'));
        for argument in clause.arguments.iter().cloned().rev() {
            let has_error = |message| self.log.has_error_in(directive, argument.clone(), message);
            let text = &directive.code[argument.clone()];
            let is_complex_part = text.ends_with("%re") || text.ends_with("%im");
            let needs_association = is_string(text)
                || has_error("Substrings are not allowed")
                || has_error("stride cannot be specified")
                || is_complex_part && has_error("Only variables are allowed");
            let needs_carrier = has_rejected_modifier
                || self.omits_recipes && clause.is_privatizing()
                || text.starts_with('/') && has_error("no symbol found");
            if !needs_association && !needs_carrier {
                continue;
            }
            let mut name = self.generate_name(PLACEHOLDER_PREFIX) + &tags;
            if kind == DirectiveKind::Declare {
                // A specification part has no ASSOCIATE, so only a whole variable can be identified.
                if directive.find_word_end(argument.start) != argument.end {
                    return;
                }
                name += &format!("{VARIABLE_INFIX}{text}");
                self.prologue.push(directive.create_sibling(&format!("integer :: {name}")));
            } else {
                if needs_association {
                    name += &format!("{VARIABLE_INFIX}{}", self.associate_part(directive, argument.clone()));
                } else {
                    let mut carrier = directive.create_sibling(&format!("!$acc enter data create({name}, "));
                    carrier.append_from(directive, argument.clone());
                    carrier.append_text(")");
                    self.prologue.insert(0, carrier);
                }
                self.associations.append_text(&format!(", {name} => {}", if is_logical { ".false." } else { "0" }));
            }
            let mut characters = scan_characters(name.as_bytes());
            characters[0].position = directive.characters[argument.start].position;
            directive.replace_range(argument, &characters);
        }
        if has_rejected_modifier {
            directive.replace_range(directive.find_modifiers(clause), &[]);
        }
    }

    /// Returns an associate name for `designator`.
    fn associate_part(&mut self, directive: &SourceStatement, designator: Range<usize>) -> String {
        let name = self.generate_name(PART_PREFIX);
        self.associations.append_text(&format!(", {name} => "));
        self.associations.append_from(directive, designator);
        name
    }
}
