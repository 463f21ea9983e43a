//! The source form and the flags that a Fortran file's extension implies.

use std::path::Path;

const FIXED_FORM_EXTENSIONS: [&str; 5] = ["f", "for", "ftn", "fpp", "f77"];
const FREE_FORM_EXTENSIONS: [&str; 6] = ["f90", "f95", "f03", "f08", "f18", "f23"];

fn get_extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|known| known.eq_ignore_ascii_case(get_extension(path)))
}

pub fn is_free_form(path: &Path) -> bool {
    has_extension(path, &FREE_FORM_EXTENSIONS)
}

pub fn is_fixed_form(path: &Path) -> bool {
    has_extension(path, &FIXED_FORM_EXTENSIONS)
}

/// The flags that the extension of `path` implies. flang does not infer them for every extension.
pub fn iter_implied_flags(path: &Path) -> impl Iterator<Item = &'static str> {
    let form = if is_fixed_form(path) { "-ffixed-form" } else { "-ffree-form" };
    [Some(form), get_extension(path).starts_with('F').then_some("-cpp")].into_iter().flatten()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceForm {
    Free,
    Fixed { line_length: usize },
}

/// The form in which flang reads the source file `path` and the files that it includes.
pub fn get_source_form(path: &Path, flags: &[String]) -> SourceForm {
    let mut is_fixed = is_fixed_form(path);
    let mut line_length = 72;
    for flag in flags {
        if let Some(value) = flag.strip_prefix("-ffixed-line-length") {
            // `none` and `0` remove the limit.
            line_length =
                value.trim_start_matches(['=', '-']).parse().ok().filter(|&length| length > 0).unwrap_or(usize::MAX);
        } else if flag == "-ffixed-form" || flag == "-ffree-form" {
            is_fixed = flag == "-ffixed-form";
        }
    }
    if is_fixed { SourceForm::Fixed { line_length } } else { SourceForm::Free }
}
