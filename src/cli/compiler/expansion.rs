//! Replaces the arguments that contain other arguments: response files, and the flags for a compiler's other tools.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// A response file that is nested deeper than this includes itself.
const MAX_RESPONSE_FILE_DEPTH: usize = 32;

/// Options of the linker that change which definition a symbol has.
const SYMBOL_LINKER_OPTIONS: &[&str] = &["--wrap", "--defsym", "--whole-archive", "--allow-multiple-definition"];

/// Replaces each `@FILE` by the shell words in that file. `depth` is the number of enclosing response files.
pub fn expand_response_files(words: Vec<OsString>, depth: usize) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(name) = word.as_encoded_bytes().strip_prefix(b"@") else {
            expanded.push(word);
            continue;
        };
        let path = PathBuf::from(OsString::from_vec(name.to_vec()));
        let create_error = |cause: &str| format!("cannot read the response file `{}`: {cause}", path.display());
        if depth == MAX_RESPONSE_FILE_DEPTH {
            return Err(create_error("it includes itself"));
        }
        let text = fs::read(&path).map_err(|cause| create_error(&cause.to_string()))?;
        let contents = shlex::bytes::split(&text).ok_or_else(|| create_error("a quotation is not closed"))?;
        expanded.extend(expand_response_files(contents.into_iter().map(OsString::from_vec).collect(), depth + 1)?);
    }
    Ok(expanded)
}

/// Replaces the flags that forward arguments to the preprocessor, the compiler or the linker with those arguments.
/// Of the linker's, it keeps the inputs and [`SYMBOL_LINKER_OPTIONS`].
pub fn expand_forwarded_arguments(mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut expanded = Vec::new();
    let mut is_soname = false;
    while let Some(word) = words.next() {
        let flag = word.to_str().unwrap_or_default();
        let linker_arguments = match flag.split_once(',') {
            Some(("-Wp" | "-Wf", arguments)) => {
                let mut arguments = arguments.split(',');
                while let Some(argument) = arguments.next() {
                    expanded.push(argument.into());
                    // Here, unlike on the command line, these take the name of the dependency file.
                    if ["-MD", "-MMD"].contains(&argument) {
                        expanded.extend(arguments.next().map(|file| format!("-MF{file}").into()));
                    }
                }
                continue;
            }
            Some(("-Wl", arguments)) => arguments.to_owned(),
            _ if flag == "-Xlinker" => words.next().unwrap_or_default().display().to_string(),
            _ if flag == "-Xpreprocessor" || flag == "-Xflang" => continue,
            _ => {
                expanded.push(word);
                continue;
            }
        };
        for argument in linker_arguments.split(',') {
            let is_search_flag = argument.len() > 2 && (argument.starts_with("-l") || argument.starts_with("-L"));
            let is_input =
                !argument.starts_with('-') && [".a", ".o", ".so"].iter().any(|suffix| argument.ends_with(suffix));
            let changes_symbols = SYMBOL_LINKER_OPTIONS.iter().any(|option| argument.starts_with(option));
            if is_search_flag || (is_input && !is_soname) || changes_symbols {
                expanded.push(argument.into());
            }
            is_soname = ["-soname", "--soname", "-h"].contains(&argument);
        }
    }
    expanded
}
