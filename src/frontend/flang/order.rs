//! Orders source files so that each module is compiled before its users.

use std::path::PathBuf;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::lexer;
use crate::frontend::error::CompileError;

/// The modules of one file, by the stem of their `.mod` files: a submodule is `ancestor-name`.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileModules {
    /// May have false positives: without blanks, `module procedure f` parses as a module statement.
    pub defined: Vec<String>,
    pub used: Vec<String>,
}

impl FileModules {
    /// Reads flang's cooked character stream: preprocessed, in lower case, with no comments or continuation lines.
    pub fn from_cooked_source(cooked: &str) -> Self {
        let mut modules = Self::default();
        for line in cooked.lines() {
            let characters = lexer::scan_characters(line.trim_start().trim_prefix("!@acc").as_bytes());
            for statement in lexer::to_code(&characters).split(';') {
                modules.add_statement(statement.trim_start_matches(|first: char| first.is_ascii_digit()));
            }
        }
        modules
    }

    fn add_statement(&mut self, statement: &str) {
        if let Some(name) = statement.strip_prefix("module").filter(|name| is_name(name)) {
            self.defined.push(name.to_owned());
        } else if let Some((parents, name)) = statement.strip_prefix("submodule(").and_then(|rest| rest.split_once(')'))
        {
            let ancestor = parents.split(':').next().unwrap_or_default();
            if is_name(ancestor) && is_name(name) {
                self.defined.push(format!("{ancestor}-{name}"));
                self.used.push(parents.replace(':', "-"));
            }
        } else if let Some(rest) = statement.strip_prefix("use") {
            let rest = rest.trim_prefix(",non_intrinsic").trim_prefix("::");
            self.used.extend(rest.split(',').next().filter(|name| is_name(name)).map(str::to_owned));
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(lexer::is_name_byte)
}

fn may_be_procedure(name: &str) -> bool {
    ["procedure", "subroutine", "function"].iter().any(|keyword| name.starts_with(keyword))
}

/// Files are identified by their index in the input list.
pub struct CompilationOrder {
    /// The files of a stage depend only on those of earlier stages.
    pub stages: Vec<Vec<usize>>,
    pub dependencies: Vec<Vec<usize>>,
}

impl CompilationOrder {
    pub fn new(files: &[PathBuf], modules: &[FileModules]) -> Result<Self, CompileError> {
        let mut definers = HashMap::new();
        for (file, modules) in modules.iter().enumerate() {
            for name in &modules.defined {
                let first = *definers.entry(name).or_insert(file);
                if first != file && !may_be_procedure(name) {
                    let [first, second] = [first, file].map(|index| files[index].display());
                    let message = format!("module `{name}` is defined in both `{first}` and `{second}`");
                    return Err(CompileError::Failed { message, help: None });
                }
            }
        }

        let mut dependencies = vec![Vec::new(); files.len()];
        let mut dependents = dependencies.clone();
        for (file, modules) in modules.iter().enumerate() {
            for &definer in modules.used.iter().filter_map(|name| definers.get(name)).filter(|&&other| other != file) {
                dependencies[file].push(definer);
                dependents[definer].push(file);
            }
        }

        let mut pending_counts: Vec<_> = dependencies.iter().map(Vec::len).collect();
        let mut stages = Vec::new();
        let mut ready: Vec<_> = (0..files.len()).filter(|&file| pending_counts[file] == 0).collect();
        while !ready.is_empty() {
            let stage = std::mem::take(&mut ready);
            for &dependent in stage.iter().flat_map(|&file| &dependents[file]) {
                pending_counts[dependent] -= 1;
                if pending_counts[dependent] == 0 {
                    ready.push(dependent);
                }
            }
            stages.push(stage);
        }

        match pending_counts.iter().position(|&count| count > 0) {
            None => Ok(Self { stages, dependencies }),
            Some(start) => {
                let find_dependency =
                    |&file: &usize| dependencies[file].iter().copied().find(|&other| pending_counts[other] > 0);
                // After `files.len()` steps, the walk is inside the cycle.
                let walk = std::iter::successors(Some(start), find_dependency).skip(files.len());
                let cycle: indexmap::IndexSet<_> = walk.take(files.len()).collect();
                let names: Vec<_> = cycle.iter().map(|&file| format!("`{}`", files[file].display())).collect();
                let message = format!("the modules of these files use each other in a cycle: {}", names.join(", "));
                Err(CompileError::Failed { message, help: None })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FileModules;

    #[test]
    fn finds_modules_in_both_source_forms() {
        let cooked = " modulem\n10 use a ,only:x;use, non_intrinsic:: b\nuse,intrinsic::c\nuser=1\n\
                      print*,'; use d, e'\nsubmodule(m:s) t\n";
        let modules = FileModules::from_cooked_source(cooked);
        assert_eq!(modules.defined, ["m", "m-t"]);
        assert_eq!(modules.used, ["a", "b", "m-s"]);
    }
}
