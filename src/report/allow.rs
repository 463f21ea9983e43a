//! The comment that allows findings on one line: `! accsim: allow(stale-host, uninitialized)`, or `// accsim: ...`.

use accsim_sim::Site;

use super::context::ReportContext;
use super::source::{NormalizedLine, VariableUse, ends_in_c_string};
use crate::diagnostics::FindingKind;

/// Whether a comment at the end of the line of `site`, or alone on the line before, suppresses `kind`.
pub fn is_allowed(context: ReportContext<'_>, kind: FindingKind, site: Site) -> bool {
    let Some(position) = context.find_variable_position(site, None, VariableUse::Any) else { return false };
    let text = context.sources.load_text(&position.file);
    let has_allow_comment = |line: u32, must_be_alone: bool| {
        let line = text.get_line(line).unwrap_or_default().to_ascii_lowercase();
        parse_allow_comment(&line, context.is_c_family(site)).is_some_and(|(code, mut kinds)| {
            (!must_be_alone || code.trim().is_empty()) && kinds.any(|name| name == <&str>::from(kind))
        })
    };
    has_allow_comment(position.line, false) || has_allow_comment(position.line.saturating_sub(1), true)
}

/// Splits `line` into the code before the comment and the kind names in the comment.
fn parse_allow_comment(line: &str, is_c_family: bool) -> Option<(&str, impl Iterator<Item = &str>)> {
    let (before, after) = line.rsplit_once("accsim:")?;
    let before = before.trim_end();
    let fixed_form = ["c", "*"].contains(&before).then_some("");
    let code = before.strip_suffix('!').or(before.strip_suffix("//")).or(before.strip_suffix("/*")).or(fixed_form)?;
    let ends_in_string = if is_c_family { ends_in_c_string } else { NormalizedLine::ends_in_string };
    if ends_in_string(before) {
        return None;
    }
    let list = after.trim_start().strip_prefix("allow")?.trim_start().strip_prefix('(')?.split_once(')')?.0;
    Some((code, list.split(',').map(str::trim)))
}
