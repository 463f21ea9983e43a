//! FL-26: DO CONCURRENT in a compute region, under a `loop` directive, or in a `routine` (OpenACC 3.3, 2.17.2).
//!
//! flang drops its mask and the type of its indices, and either aborts or emits a sequential loop if it has a locality
//! specifier or a branch. It is expanded to the equivalent nest of counted DO loops:
//!
//! ```text
//! do concurrent (i = 1:m, j = 1:n, mask) reduce(+:s)      block
//!                                                           integer(kind(i)) :: i2
//!                                                           integer(kind(j)) :: j2
//!                                                           !$acc loop collapse(2) reduction(+:s)
//!                                                           do i2 = 1, m
//!                                                             do j2 = 1, n
//!                                                               if (.not. mask) cycle
//! ```
//!
//! `local` and `local_init` go to a DO CONCURRENT of one iteration inside the nest, since no clause of `loop` has
//! their meaning.

use std::ops::Range;

use super::collapse::{count_associated_loops, has_force_modifier, set_collapse};
use super::construct::{
    self, DoStatement, find_construct_end, get_compute_kind, has_loop_directive, parse_do, separate_terminations,
};
use super::names::{SuffixGenerator, is_renamed, rename_variables};
use super::procedure::is_in_parallel_routine;
use super::statement::SourceStatement;
use crate::frontend::directive::{ClauseKind, DirectiveKind};

/// The parts of a DO CONCURRENT statement.
struct ConcurrentHeader<'s> {
    statement: &'s SourceStatement,
    /// The index of the keyword CONCURRENT.
    control: usize,
    index_type: Option<Range<usize>>,
    /// The name of each index, and its lower bound, upper bound and optional step.
    indices: Vec<(String, Vec<Range<usize>>)>,
    mask: Option<Range<usize>>,
    locality: Range<usize>,
}

impl<'s> ConcurrentHeader<'s> {
    fn parse(statement: &'s SourceStatement) -> Option<Self> {
        let DoStatement { control, concurrent_header: Some(header), .. } = parse_do(statement)? else { return None };
        let locality = header.end + 1..statement.code.len();
        let (index_type, items) = construct::split_type(statement, header);
        let mut header = Self { statement, control, index_type, indices: Vec::new(), mask: None, locality };
        for item in items {
            match construct::parse_index(statement, &item) {
                Some(name) => {
                    let bounds = statement.split_top_level(item.start + name.len() + 1..item.end, ":");
                    header.indices.push((name.to_owned(), bounds));
                }
                None => header.mask = Some(item),
            }
        }
        (!header.indices.is_empty()).then_some(header)
    }

    fn has_local_variables(&self) -> bool {
        self.statement.find_top_level(self.locality.clone(), "local").is_some()
    }

    /// The start of a BLOCK that declares the indices.
    fn create_block_start(&self, suffix: &str) -> Vec<SourceStatement> {
        let mut statements = vec![self.statement.create_sibling("block")];
        for (name, _) in &self.indices {
            let mut declaration = self.statement.create_sibling("");
            if let Some(index_type) = &self.index_type {
                declaration.append_from(self.statement, index_type.clone());
            } else {
                // The first reference to an implicitly typed name must not be in a declaration.
                statements.insert(0, self.statement.create_sibling(&format!("if (kind({name}) < 0) continue")));
                declaration.append_text(&format!("integer(kind({name}))"));
            }
            declaration.append_text(&format!(" :: {name}{suffix}"));
            statements.push(declaration);
        }
        statements
    }

    /// The DO statements that replace this one. The last has its construct name and the label of its end.
    fn create_loops(&self, suffix: &str) -> Vec<SourceStatement> {
        let statement = self.statement;
        let mut loops = Vec::new();
        for (name, bounds) in &self.indices {
            let mut control = statement.create_sibling(&format!(" {name}{suffix}"));
            for (bound, separator) in bounds.iter().zip(["=", ",", ","]) {
                control.append_text(separator);
                control.append_from(statement, bound.clone());
            }
            loops.push(control);
        }
        if self.has_local_variables() {
            let mut control = statement.create_sibling(&format!(" concurrent (integer :: iteration{suffix} = 1:1"));
            if let Some(mask) = &self.mask {
                control.append_text(",");
                control.append_from(statement, mask.clone());
            }
            control.append_text(")");
            for name in ["local", "local_init"] {
                for (specifier, _) in statement.find_clauses(self.locality.start, name) {
                    control.append_from(statement, specifier);
                }
            }
            loops.push(control);
        }
        let (innermost, outer) = loops.split_last_mut().expect("a header has an index");
        outer.iter_mut().for_each(|control| control.insert(0, "do"));
        innermost.replace_range(0..0, &statement.characters[statement.get_label_length()..self.control]);
        loops
    }

    fn create_mask_test(&self) -> Option<SourceStatement> {
        let mask = self.mask.clone().filter(|_| !self.has_local_variables())?;
        let mut test = self.statement.create_sibling("if (.not. (");
        test.start = self.statement.characters.get(mask.start)?.position.unwrap_or(test.start);
        test.append_from(self.statement, mask);
        test.append_text(")) cycle");
        Some(test)
    }
}

pub fn expand_concurrent_loops(statements: &mut Vec<SourceStatement>, generator: &mut SuffixGenerator) {
    let mut index = 0;
    while index < statements.len() {
        index = expand_loop(statements, index, generator).unwrap_or(index + 1);
    }
}

/// Expands `statements[start]` if it is a DO CONCURRENT that may run in parallel. Returns the index of its body.
fn expand_loop(statements: &mut Vec<SourceStatement>, start: usize, generator: &mut SuffixGenerator) -> Option<usize> {
    ConcurrentHeader::parse(&statements[start])?;
    let is_in_region =
        list_enclosing_constructs(statements, start).iter().any(|region| is_compute_or_loop(&statements[region.start]));
    if !is_in_region && !is_in_parallel_routine(statements, start) {
        return None;
    }
    let terminal = find_construct_end(statements, start)?;
    separate_terminations(statements, start, terminal);
    let end = find_construct_end(statements, start)?;
    let enclosing = list_enclosing_constructs(statements, start);
    let compute_kind = enclosing.iter().find_map(|region| get_compute_kind(&statements[region.start]));
    let loop_directive = enclosing.last().and_then(|region| find_association(statements, region.start, start));

    let original = statements[start].clone();
    let header = ConcurrentHeader::parse(&original)?;
    let suffix = generator.generate_suffix();
    let names: Vec<_> = header.indices.iter().map(|(name, _)| name.clone()).collect();
    let mut opening = header.create_loops(&suffix);
    let closing = vec![statements[end].create_sibling("end do"); opening.len() - 1];
    opening.extend(header.create_mask_test());
    for statement in opening[names.len()..].iter_mut().chain(&mut statements[start + 1..=end]) {
        rename_variables(statement, &names, &suffix);
    }

    // The indices are declared outside the OpenACC constructs, where `default(none)` does not apply to `kind(i)`.
    // That is not possible if the type of an index is declared inside them.
    let own_extent = match loop_directive {
        Some(_) => enclosing.last()?.clone(),
        None => start..end + 1,
    };
    let has_inner_type = names.iter().any(|name| is_renamed(name));
    let scope = enclosing.first().filter(|_| !has_inner_type).unwrap_or(&own_extent);
    match loop_directive {
        Some((directive, depth)) => add_clauses(&mut statements[directive], &header, depth, true),
        None => {
            let mut directive = original.create_sibling("!$acc loop");
            // The loop runs sequentially in `serial` and `kernels`, where the variable needs no copy.
            add_clauses(&mut directive, &header, 0, compute_kind.is_none_or(|kind| kind == DirectiveKind::Parallel));
            opening.insert(0, directive);
        }
    }
    let mut block_start = header.create_block_start(&suffix);
    if original.get_label_length() > 0 && loop_directive.is_none() {
        // A branch to the DO statement must not enter the BLOCK or the `loop` construct.
        let target = original.create_sibling(&format!("{} continue", &original.code[..original.get_label_length()]));
        if scope.start == start { &mut block_start } else { &mut opening }.insert(0, target);
    }

    let body_start = start + block_start.len() + opening.len();
    statements.insert(scope.end, statements[scope.end - 1].create_sibling("end block"));
    statements.splice(end + 1..end + 1, closing);
    statements.splice(start..=start, opening);
    statements.splice(scope.start..scope.start, block_start);
    Some(body_start)
}

/// The compute constructs, `loop` constructs and constructs with `default(none)` around `index`, outermost first.
fn list_enclosing_constructs(statements: &[SourceStatement], index: usize) -> Vec<Range<usize>> {
    let mut constructs = construct::list_acc_constructs(statements);
    constructs.retain(|region| {
        let directive = &statements[region.start];
        region.contains(&index) && (is_compute_or_loop(directive) || directive.find_default_none().is_some())
    });
    constructs
}

fn is_compute_or_loop(directive: &SourceStatement) -> bool {
    get_compute_kind(directive).is_some() || has_loop_directive(directive)
}

/// If `statements[directive]` applies to the loop at `start`, returns `directive` and the number of loops between.
fn find_association(statements: &[SourceStatement], directive: usize, start: usize) -> Option<(usize, usize)> {
    has_loop_directive(&statements[directive]).then_some(())?;
    // A count that is not a literal is assumed to include the loop.
    let loop_count = count_associated_loops(&statements[directive]).unwrap_or(usize::MAX);
    let preceding = construct::find_next_statement(statements, directive)?..start;
    let is_enclosing_loop =
        |&index: &usize| parse_do(&statements[index]).is_some() && find_construct_end(statements, index) > Some(start);
    let outer_count = preceding.clone().filter(is_enclosing_loop).count();
    let is_nested = outer_count == preceding.len() || has_force_modifier(&statements[directive]);
    (is_nested && outer_count < loop_count).then_some((directive, outer_count))
}

/// Makes `directive` apply to `outer_count` loops and to each index of `header`.
fn add_clauses(
    directive: &mut SourceStatement,
    header: &ConcurrentHeader<'_>,
    outer_count: usize,
    adds_reductions: bool,
) {
    let start = directive.find_clauses_start().expect("the directive is a `loop` or combined directive");
    // `force` allows statements between the loops, and then only the outermost is partitioned (FL-14).
    let is_imperfect = has_force_modifier(directive) && outer_count > 0;
    set_collapse(directive, if is_imperfect { 1 } else { outer_count + header.indices.len() });
    let mut clauses = directive.create_sibling("");
    if adds_reductions {
        for (_, arguments) in header.statement.find_clauses(header.locality.start, "reduce") {
            let Some((operator, variables)) = header.statement.code[arguments].split_once(':') else { continue };
            for variable in variables.split(',').filter(|variable| !is_reduced(directive, variable)) {
                clauses.append_text(&format!(" reduction({operator}:{variable})"));
            }
        }
    }
    directive.replace_range(start..start, &clauses.characters);
}

fn is_reduced(directive: &SourceStatement, variable: &str) -> bool {
    let clauses = directive.list_clauses_of(&[ClauseKind::Reduction]);
    clauses.into_iter().flat_map(|clause| clause.arguments).any(|argument| directive.code[argument] == *variable)
}
