//! The grammar of OpenACC directives. Expressions and variables stay token lists, so it holds for any base language.

mod parser;
mod rules;
mod syntax;

pub use parser::{find_closing_bracket, parse_clauses, parse_directive, split_at_top_level};
pub use syntax::{Argument, ArgumentClass, BaseLanguage, Clause, ClauseKind, Directive, DirectiveKind, Token};
