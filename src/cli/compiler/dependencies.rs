//! The rules for make that `-M` and `-MD` write, which list the files that a source file includes.

use std::path::{Path, PathBuf};

use crate::frontend::{DisplayNames, InputFile};

#[derive(Default)]
pub struct DependencyOptions {
    /// `-MD` or `-MMD`.
    pub is_written_with_output: bool,
    /// `-MM` or `-MMD`.
    pub omits_system_headers: bool,
    /// `-MP`, with which make accepts that a header was removed.
    pub has_phony_targets: bool,
    /// `-MF`.
    pub file: Option<PathBuf>,
    /// `-MT` and `-MQ`, in the syntax of make.
    targets: Vec<String>,
}

fn escape_file_name(name: &str) -> String {
    name.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

impl DependencyOptions {
    pub fn add_target(&mut self, target: &str, needs_escapes: bool) {
        self.targets.push(if needs_escapes { escape_file_name(target) } else { target.to_owned() });
    }

    /// The rule for `source`, whose `inputs` start with `source` itself.
    pub fn format_rule(&self, source: &Path, default_target: &Path, inputs: &[InputFile]) -> String {
        let display_names = DisplayNames::new(&[source.to_owned()]);
        let mut names = Vec::new();
        for input in inputs.iter().filter(|input| !(input.is_system_header && self.omits_system_headers)) {
            names.push(escape_file_name(&display_names.get_display_path(&input.path).to_string_lossy()));
        }
        let targets = if self.targets.is_empty() {
            escape_file_name(&default_target.to_string_lossy())
        } else {
            self.targets.join(" ")
        };
        let mut rule = format!("{targets}: {}\n", names.join(" \\\n  "));
        if self.has_phony_targets {
            rule.extend(names.iter().skip(1).map(|name| format!("{name}:\n")));
        }
        rule
    }
}
