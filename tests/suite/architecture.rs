//! Enforces the invariants of `docs/architecture.md` that concern imports.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::project::get_repository_path;

/// A module may import only from those after it.
const LAYERS: [&str; 17] = [
    "cli",
    "testgen",
    "driver",
    "report",
    "frontend",
    "interpreter",
    "runtime",
    "lower",
    "optimize",
    "diagnostics",
    "code",
    "link",
    "expand",
    "abi",
    "syntax",
    "ir",
    "system",
];
const SIM_LAYERS: [&str; 8] =
    ["speculation", "machine", "mapping", "race", "coherence", "diagnostics", "memory", "collections"];

/// The layers that may use the IR or its lowering. The others see only the lowered code.
const IR_USERS: [&str; 10] =
    ["expand", "cli", "testgen", "driver", "frontend", "lower", "optimize", "link", "syntax", "ir"];
const IR_LAYERS: [&str; 4] = ["lower", "link", "syntax", "ir"];

/// The path and the code of each Rust file under `directory`, without comments and unit tests.
fn read_code(directory: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for entry in WalkDir::new(directory) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let source = fs::read_to_string(&path).unwrap();
            let lines = source.lines().take_while(|&line| line != "mod tests {");
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path, code.join("\n")));
        }
    }
    assert!(!files.is_empty(), "{} has no Rust file", directory.display());
    files
}

/// The first segment after each `prefix` in `code`. `prefix{a::B, c}` gives `a` and `c`.
fn list_path_segments<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut segments = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let paths = match rest.strip_prefix('{') {
            Some(group) => group.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        for path in paths {
            segments.extend(path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// Asserts that each of `layers` in `directory` imports only from later ones, and only where `is_allowed` says so.
fn assert_import_order(directory: &str, layers: &[&str], is_allowed: impl Fn(&str, &str) -> bool) {
    let directory = get_repository_path(directory);
    for entry in directory.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let is_listed = layers.iter().chain(&["bin"]).any(|layer| path.ends_with(layer));
        assert!(is_listed || path.is_file(), "{} is not a known layer", path.display());
    }
    let mut import_count = 0;
    let mut violations = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        for (path, code) in read_code(&directory.join(layer)) {
            for target in list_path_segments(&code, "crate::") {
                import_count += 1;
                if !layers[index..].contains(&target) || !is_allowed(layer, target) {
                    violations.push(format!("{} imports `crate::{target}`", path.display()));
                }
            }
        }
    }
    assert!(import_count > layers.len(), "found only {import_count} imports");
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn modules_import_only_from_lower_layers() {
    assert_import_order("src", &LAYERS, |layer, target| IR_USERS.contains(&layer) || !IR_LAYERS.contains(&target));
}

#[test]
fn simulator_modules_import_only_from_lower_layers() {
    assert_import_order("sim/src", &SIM_LAYERS, |_, _| true);
}

#[test]
fn runtime_libraries_do_not_import_each_other() {
    let libraries = ["cuda", "cxx", "fortran", "libc", "mpi", "native", "openacc", "openmp"];
    for library in libraries {
        for (path, code) in read_code(&get_repository_path("src/runtime").join(library)) {
            let targets = [list_path_segments(&code, "crate::runtime::"), list_path_segments(&code, "super::super::")];
            for target in targets.concat() {
                assert!(target == library || !libraries.contains(&target), "{} imports `{target}`", path.display());
            }
        }
    }
}

#[test]
fn mangled_names_occur_only_in_flang_specific_modules() {
    for layer in ["cli", "driver", "report", "interpreter", "optimize", "diagnostics", "code", "link", "syntax", "ir"] {
        for (path, code) in read_code(&get_repository_path("src").join(layer)) {
            assert!(!code.contains("\"_Q") && !code.contains("\"_Fortran"), "{} has a mangled name", path.display());
        }
    }
}
