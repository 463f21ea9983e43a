//! Warnings that a run checked less than it may seem to. They are not findings, and do not affect the exit status.

use accsim_sim::Site;
use indexmap::IndexMap;

use crate::abi::mangling::demangle_cxx_name;
use crate::frontend::{IgnoreReason, IgnoredDirective};
use crate::report::context::ReportContext;
use crate::report::source::VariableUse;
use crate::report::{Diagnostic, Position, SourceFiles, format_count};

pub fn describe_missing_openacc() -> Diagnostic {
    Diagnostic::warning("no OpenACC directive or routine was executed, so no data mapping was checked")
}

/// One warning for all `routines` of shared libraries that have no description, at the first of their calls.
pub fn describe_unchecked_routines(context: ReportContext<'_>, routines: &[(String, Site)]) -> Option<Diagnostic> {
    let &(_, site) = routines.first()?;
    let names: Vec<_> = routines.iter().map(|(name, _)| format!("`{}`", demangle_cxx_name(name))).collect();
    let mut warning = Diagnostic::warning(format!("the reads of {} are not checked", names.join(", "))).with_help(
        "accsim has no description of what this library routine reads, so it cannot report a stale argument",
    );
    warning.position = context.find_variable_position(site, None, VariableUse::Any);
    Some(warning)
}

/// One warning for each file and reason, at the first of its directives.
pub fn describe_ignored_directives(directives: &[IgnoredDirective], sources: &SourceFiles) -> Vec<Diagnostic> {
    let mut groups = IndexMap::<_, IndexMap<_, _>>::new();
    for directive in directives {
        // Several source files can include the same line.
        groups.entry((&directive.file, directive.reason)).or_default().insert(directive.line, directive);
    }
    groups.values().map(|group| describe_directive(group[0], group.len() as u64, sources)).collect()
}

fn describe_directive(directive: &IgnoredDirective, count: u64, sources: &SourceFiles) -> Diagnostic {
    let mut warning = match directive.reason {
        IgnoreReason::OpenMpTarget => {
            Diagnostic::warning("this `omp target` is ignored, and its data mapping is not checked")
                .with_help("accsim checks only OpenACC; OpenMP regions run serially on the host")
        }
        IgnoreReason::IndentedSentinel => {
            Diagnostic::warning("this fixed-form `!$acc` is ignored, because it does not start in column 1")
                .with_help("remove the indentation, or give -ffree-form if the file is in free form")
        }
        IgnoreReason::VendorExtension => Diagnostic::warning("this directive is ignored, because it is not OpenACC")
            .with_help("it is an extension of NVIDIA's compilers for debugging, and other compilers reject it"),
        IgnoreReason::Truncated(line_length) => {
            Diagnostic::warning(format!("this fixed-form directive is truncated at column {line_length}"))
                .with_help("continue it on a line that starts with `!$acc&`, or give -ffixed-line-length=132")
        }
    };
    let file = sources.get_display_name(&directive.file);
    let text = sources.load_text(&file);
    let get_column = |offset: usize| text.convert_column(directive.line, offset as u32 + 1);
    let column = get_column(directive.span.start);
    warning.position =
        Some(Position { file, line: directive.line, column, end_column: get_column(directive.span.end) });
    warning.count = count;
    if count > 1 {
        warning.label = format!("the first of {} in this file", format_count(count, "such directive"));
    }
    warning
}
