//! Recognizes the statements and directives that open a construct, and finds where each construct ends.

use std::ops::Range;

use super::statement::SourceStatement;
use crate::frontend::directive::DirectiveKind;

/// The parts of a DO statement.
pub struct DoStatement {
    /// The label of the terminal statement.
    pub end_label: Option<u32>,
    /// The index of the loop control.
    pub control: usize,
    pub concurrent_header: Option<Range<usize>>,
}

pub fn parse_do(statement: &SourceStatement) -> Option<DoStatement> {
    let label_start = statement.match_keyword("do")?;
    let code = &statement.code;
    let label_end = label_start + code[label_start..].bytes().take_while(u8::is_ascii_digit).count();
    let control = label_end + usize::from(code[label_end..].starts_with(','));
    let rest = &code[control..];
    let mut concurrent_header = None;
    if statement.has_top_level("=") {
        let equals = statement.find_word_end(control);
        if !code[equals..].starts_with('=') {
            return None;
        }
        statement.find_top_level(equals..code.len(), ",")?;
    } else if rest.starts_with("concurrent(") {
        concurrent_header = statement.get_parenthesized(control + "concurrent".len());
    } else if !rest.is_empty() && !rest.starts_with("while(") {
        return None;
    }
    Some(DoStatement { end_label: code[label_start..label_end].parse().ok(), control, concurrent_header })
}

/// The contents of the parentheses, if the statement is `keyword(..)` and no more.
pub fn parse_header(statement: &SourceStatement, keyword: &str) -> Option<Range<usize>> {
    let header = statement.get_parenthesized(statement.match_keyword(keyword)?)?;
    (header.end + 1 == statement.code.len()).then_some(header)
}

/// Splits the header of a FORALL or DO CONCURRENT into its type, if it has one, and its list.
pub fn split_type(statement: &SourceStatement, header: Range<usize>) -> (Option<Range<usize>>, Vec<Range<usize>>) {
    let separator = statement.find_top_level(header.clone(), "::");
    let list_start = separator.map_or(header.start, |index| index + "::".len());
    (separator.map(|index| header.start..index), statement.split_top_level(list_start..header.end, ","))
}

/// The name of the index, if `item` of such a list is `name = lower:upper` and not the mask.
pub fn parse_index<'s>(statement: &'s SourceStatement, item: &Range<usize>) -> Option<&'s str> {
    let name = statement.get_word(item.start);
    let rest = &statement.code[item.start + name.len()..];
    (rest.starts_with('=') && !rest.starts_with("==")).then_some(name)
}

/// The keyword after `end` in the closing statement, if `statement` opens a BLOCK, SELECT, ASSOCIATE or FORALL.
pub fn get_end_keyword(statement: &SourceStatement) -> Option<&'static str> {
    if statement.match_keyword("block") == Some(statement.code.len()) {
        return Some("block");
    }
    if ["selectcase", "selecttype", "selectrank"].iter().any(|keyword| parse_header(statement, keyword).is_some()) {
        return Some("select");
    }
    ["associate", "forall"].into_iter().find(|keyword| parse_header(statement, keyword).is_some())
}

pub fn is_end_statement(statement: &SourceStatement, keyword: &str) -> bool {
    statement.match_keyword(&format!("end{keyword}")).is_some() && !statement.has_top_level("=")
}

/// The compute construct that a directive opens, also in combination with `loop`.
pub fn get_compute_kind(statement: &SourceStatement) -> Option<DirectiveKind> {
    statement.get_directive_kind()?.get_compute_kind()
}

pub fn has_loop_directive(statement: &SourceStatement) -> bool {
    statement.get_directive_kind().is_some_and(DirectiveKind::has_loop)
}

/// The index of the last statement of the construct that `statements[start]` opens.
pub fn find_construct_end(statements: &[SourceStatement], start: usize) -> Option<usize> {
    let first = &statements[start];
    if let Some(kind) = first.get_directive_kind() {
        if kind.has_loop() {
            let end = find_do_end(statements, find_next_statement(statements, start)?)?;
            // flang accepts `end parallel` for `end parallel loop`.
            let closed_kind = statements.get(end + 1).and_then(SourceStatement::get_closed_kind);
            let has_end = closed_kind.is_some_and(|closed| closed == kind || Some(closed) == kind.get_compute_kind());
            return Some(end + usize::from(has_end));
        }
        let has_end = kind.is_construct() && kind != DirectiveKind::Atomic;
        let is_end = |statement: &SourceStatement| statement.get_closed_kind() == Some(kind);
        return has_end.then(|| find_matching_end(statements, start, SourceStatement::get_directive_kind, is_end))?;
    }
    match get_end_keyword(first) {
        Some(keyword) => {
            find_matching_end(statements, start, get_end_keyword, |statement| is_end_statement(statement, keyword))
        }
        None => find_do_end(statements, start),
    }
}

/// The index of the first statement after `index` that is not a directive.
pub fn find_next_statement(statements: &[SourceStatement], index: usize) -> Option<usize> {
    (index + 1..statements.len()).find(|&next| !statements[next].code.starts_with('!'))
}

fn find_matching_end<Name: PartialEq>(
    statements: &[SourceStatement],
    start: usize,
    get_name: fn(&SourceStatement) -> Option<Name>,
    is_end: impl Fn(&SourceStatement) -> bool,
) -> Option<usize> {
    let name = get_name(&statements[start]);
    let mut depth = 0;
    (start..statements.len()).find(|&index| {
        depth += i32::from(get_name(&statements[index]) == name) - i32::from(is_end(&statements[index]));
        depth == 0
    })
}

fn find_do_end(statements: &[SourceStatement], start: usize) -> Option<usize> {
    let mut end_labels = vec![parse_do(&statements[start])?.end_label];
    for (index, statement) in statements.iter().enumerate().skip(start + 1) {
        let label = statement.code[..statement.get_label_length()].parse().ok();
        if let Some(inner) = parse_do(statement) {
            end_labels.push(inner.end_label);
        } else if label.is_some() && end_labels.last() == Some(&label) {
            end_labels.retain(|&end_label| end_label != label);
        } else if is_end_statement(statement, "do") {
            end_labels.pop();
        }
        if end_labels.is_empty() {
            return Some(index);
        }
    }
    None
}

/// The statements of each OpenACC construct, outer constructs first.
pub fn list_acc_constructs(statements: &[SourceStatement]) -> Vec<Range<usize>> {
    let starts = (0..statements.len()).filter(|&index| statements[index].get_directive().is_some());
    starts.filter_map(|start| Some(start..find_construct_end(statements, start)? + 1)).collect()
}

/// If other loops end on the terminal statement `end` of the loop at `start`, gives each its own END DO.
pub fn separate_terminations(statements: &mut Vec<SourceStatement>, start: usize, end: usize) {
    let Some(label) = parse_do(&statements[start]).and_then(|parts| parts.end_label) else { return };
    let is_sharing = |&index: &usize| {
        parse_do(&statements[index]).is_some_and(|parts| parts.end_label == Some(label))
            && find_construct_end(statements, index) == Some(end)
    };
    let loops: Vec<_> = (0..end).filter(is_sharing).collect();
    if loops.len() > 1 {
        for index in loops {
            let statement = &mut statements[index];
            let Some(label_start) = statement.match_keyword("do") else { continue };
            let Some(parts) = parse_do(statement) else { continue };
            statement.replace_range(label_start..parts.control, &[]);
            statements.insert(end + 1, statements[end].create_sibling("end do"));
        }
    }
}

/// Inserts `opening` before the construct or the statement at `start`, and the statement `closing` after it.
pub fn enclose_construct(
    statements: &mut Vec<SourceStatement>,
    start: usize,
    opening: Vec<SourceStatement>,
    closing: &str,
) {
    let first_loop =
        if has_loop_directive(&statements[start]) { find_next_statement(statements, start) } else { Some(start) };
    if let Some(first_loop) = first_loop
        && let Some(terminal) = find_do_end(statements, first_loop)
    {
        separate_terminations(statements, first_loop, terminal);
    }
    let end = find_construct_end(statements, start).unwrap_or(start);
    statements.insert(end + 1, statements[end].create_sibling(closing));
    statements.splice(start..start, opening);
}
