//! FL-34: the kinds of DO construct that flang does not accept under a `loop` directive.

use super::construct::{enclose_construct, find_construct_end, find_next_statement, has_loop_directive, parse_do};
use super::names::SuffixGenerator;
use super::statement::SourceStatement;

/// Removes the optional `end` directive after a DO with a label, where it is a syntax error to flang.
pub fn remove_ends_of_labeled_loops(statements: &mut Vec<SourceStatement>) {
    for index in (0..statements.len()).rev() {
        if has_loop_directive(&statements[index])
            && let Some(start) = find_next_statement(statements, index)
            && parse_do(&statements[start]).is_some_and(|parts| parts.end_label.is_some())
            && let Some(end) = find_construct_end(statements, index)
            && statements[end].get_closed_kind().is_some()
        {
            statements.remove(end);
        }
    }
}

/// Puts a DO WHILE, or a DO with no loop control, in a loop of one iteration, to which its directive then applies.
pub fn enclose_uncounted_loops(statements: &mut Vec<SourceStatement>, generator: &mut SuffixGenerator) {
    for index in (0..statements.len()).rev() {
        if has_loop_directive(&statements[index])
            && let Some(start) = find_next_statement(statements, index)
            && parse_do(&statements[start]).is_some_and(|parts| parts.concurrent_header.is_none())
            && !statements[start].has_top_level("=")
        {
            let variable = format!("iteration{}", generator.generate_suffix());
            let header = statements[start].create_sibling(&format!("do {variable} = 1, 1"));
            enclose_construct(statements, start, vec![header], "end do");
            let declaration = statements[index].create_sibling(&format!("integer :: {variable}"));
            let opening = vec![declaration.create_sibling("block"), declaration];
            enclose_construct(statements, index, opening, "end block");
        }
    }
}
