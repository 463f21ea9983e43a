//! Parses the tokens that follow a directive's sentinel.

use smol_str::SmolStr;

use super::rules::{check_directive, get_clause_syntax, select_device_clauses};
use super::syntax::{Argument, BaseLanguage, Clause, ClauseKind, Directive, DirectiveKind, Token};
use crate::frontend::error::CompileError;
use crate::frontend::source::SourcePosition;

type Result<T> = std::result::Result<T, CompileError>;

/// Parses and validates a directive of C or C++, and keeps the clauses that apply to the simulated device.
///
/// `position` is that of its sentinel.
pub fn parse_directive(position: &SourcePosition, mut tokens: &[Token]) -> Result<Directive> {
    let kind = parse_directive_name(position, &mut tokens)?;
    let own_argument_count = usize::from(find_own_argument(kind, tokens).is_some());
    let clauses = parse_clauses(kind, position, tokens, BaseLanguage::C)?;
    let mut directive = Directive { kind, position: position.clone(), clauses };
    check_directive(&directive, own_argument_count)?;
    select_device_clauses(&mut directive);
    Ok(directive)
}

/// The clause that represents the parenthesized argument of the directive, if `tokens` start with that.
fn find_own_argument(kind: DirectiveKind, tokens: &[Token]) -> Option<ClauseKind> {
    let clause_kind = match kind {
        DirectiveKind::Wait => ClauseKind::Wait,
        DirectiveKind::Cache => ClauseKind::Cache,
        DirectiveKind::Routine => ClauseKind::Routine,
        _ => return None,
    };
    starts_with(tokens, "(").then_some(clause_kind)
}

/// Parses the `tokens` after the name of a directive, without checking that it accepts their clauses.
pub fn parse_clauses(
    kind: DirectiveKind,
    position: &SourcePosition,
    mut tokens: &[Token],
    language: BaseLanguage,
) -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    if let Some(clause_kind) = find_own_argument(kind, tokens) {
        clauses.push(parse_clause(clause_kind, position, &mut tokens, language)?);
    }
    let mut device_types = Vec::new();
    while let Some(name) = tokens.split_off_first() {
        if name.text == "," && !tokens.is_empty() && !starts_with(tokens, ",") {
            continue;
        }
        let clause_kind = match name.text.parse() {
            Ok(ClauseKind::SelfCondition) if kind == DirectiveKind::Update => ClauseKind::Host,
            Ok(clause_kind) => clause_kind,
            Err(_) => return Err(name.position.create_error(format!("expected a clause, found `{}`", name.text))),
        };
        let mut clause = parse_clause(clause_kind, &name.position, &mut tokens, language)?;
        // On these directives `device_type` selects a device, and starts no group of clauses.
        let selects_device = matches!(kind, DirectiveKind::Init | DirectiveKind::Shutdown | DirectiveKind::Set);
        if clause_kind == ClauseKind::DeviceType && !selects_device {
            device_types = clause.arguments.iter().map(|argument| argument.format_text().into()).collect();
        } else {
            clause.device_types.clone_from(&device_types);
        }
        clauses.push(clause);
    }
    Ok(clauses)
}

fn starts_with(tokens: &[Token], text: &str) -> bool {
    tokens.first().is_some_and(|token| token.text == text)
}

fn parse_directive_name(position: &SourcePosition, tokens: &mut &[Token]) -> Result<DirectiveKind> {
    if let [first, second, rest @ ..] = *tokens
        && let Ok(kind) = format!("{} {}", first.text, second.text).parse()
    {
        *tokens = rest;
        return Ok(kind);
    }
    let name = tokens.split_off_first().ok_or_else(|| position.create_error("expected the name of a directive"))?;
    name.text.parse().map_err(|_| name.position.create_error(format!("`{}` is not an OpenACC directive", name.text)))
}

/// The index of the bracket that closes `tokens[0]`.
pub fn find_closing_bracket(tokens: &[Token]) -> Result<usize> {
    let mut expected = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "(" => expected.push(")"),
            "[" => expected.push("]"),
            "{" => expected.push("}"),
            closing @ (")" | "]" | "}") if expected.pop() != Some(closing) => {
                return Err(token.position.create_error(format!("this `{closing}` closes no bracket")));
            }
            _ => {}
        }
        if expected.is_empty() {
            return Ok(index);
        }
    }
    Err(tokens[0].position.create_error(format!("this `{}` is not closed", tokens[0].text)))
}

/// Splits `tokens` at each `separator` that is outside brackets and conditional expressions.
pub fn split_at_top_level<'t>(tokens: &'t [Token], separator: &str) -> Vec<&'t [Token]> {
    let mut depth = 0;
    let mut open_conditionals = 0;
    let is_separator = |token: &Token| {
        match token.text.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "?" if depth == 0 => open_conditionals += 1,
            ":" if depth == 0 && open_conditionals > 0 => open_conditionals -= 1,
            text => return depth == 0 && open_conditionals == 0 && text == separator,
        }
        false
    };
    tokens.split(is_separator).collect()
}

/// Parses what follows the name of a clause.
fn parse_clause(
    kind: ClauseKind,
    position: &SourcePosition,
    tokens: &mut &[Token],
    language: BaseLanguage,
) -> Result<Clause> {
    let syntax = get_clause_syntax(kind, language);
    let mut clause = Clause {
        kind,
        position: position.clone(),
        device_types: Vec::new(),
        modifiers: Vec::new(),
        arguments: Vec::new(),
    };
    if !starts_with(tokens, "(") {
        if *syntax.argument_counts.start() > 0 {
            return Err(position.create_error(format!("`{kind}` needs an argument in parentheses")));
        }
        return Ok(clause);
    }
    let end = find_closing_bracket(tokens)?;
    let mut list = &tokens[1..end];
    *tokens = &tokens[end + 1..];
    if kind == ClauseKind::Wait {
        list = parse_wait_prefix(list, &mut clause)?;
    } else if !syntax.modifiers.is_empty()
        && let [prefix, _, ..] = split_at_top_level(list, ":")[..]
    {
        for modifier in split_at_top_level(prefix, ",") {
            let text: SmolStr = modifier.iter().map(|token| token.text.as_str()).collect();
            clause.modifiers.push(check_word(kind, text, syntax.modifiers, &list[0].position)?);
        }
        list = &list[prefix.len() + 1..];
    }
    for item in split_at_top_level(list, ",") {
        let (keyword, value) = match split_at_top_level(item, ":")[..] {
            [value] => (None, value),
            [[keyword], value] => {
                (Some(check_word(kind, keyword.text.clone(), syntax.keywords, &keyword.position)?), value)
            }
            _ => return Err(item[0].position.create_error(format!("this argument of `{kind}` has a misplaced `:`"))),
        };
        clause.arguments.push(create_argument(&clause, keyword, value)?);
    }
    let limit = *syntax.argument_counts.end();
    if let Some(extra) = clause.arguments.get(limit) {
        let expected = if limit == 0 { "no argument".to_owned() } else { format!("at most {limit}") };
        return Err(extra.get_position().create_error(format!("`{kind}` has too many arguments: it takes {expected}")));
    }
    Ok(clause)
}

fn create_argument(clause: &Clause, keyword: Option<SmolStr>, tokens: &[Token]) -> Result<Argument> {
    if tokens.is_empty() {
        return Err(clause.position.create_error(format!("`{}` has an empty argument", clause.kind)));
    }
    Ok(Argument { keyword, tokens: tokens.to_vec() })
}

fn check_word(kind: ClauseKind, word: SmolStr, allowed: &[&str], position: &SourcePosition) -> Result<SmolStr> {
    if allowed.contains(&word.as_str()) {
        return Ok(word);
    }
    let choices = if allowed.is_empty() { String::new() } else { format!(", only `{}`", allowed.join("`, `")) };
    Err(position.create_error(format!("`{kind}` does not accept `{word}` before a colon{choices}")))
}

/// Parses `devnum: expression :` and `queues:`, and returns the list of queues.
fn parse_wait_prefix<'t>(mut list: &'t [Token], clause: &mut Clause) -> Result<&'t [Token]> {
    if let [[keyword], device, _, ..] = split_at_top_level(list, ":")[..]
        && keyword.text == "devnum"
    {
        clause.arguments.push(create_argument(clause, Some(keyword.text.clone()), device)?);
        list = &list[device.len() + 3..];
    }
    Ok(match list {
        [keyword, colon, queues @ ..] if keyword.text == "queues" && colon.text == ":" => queues,
        _ => list,
    })
}
