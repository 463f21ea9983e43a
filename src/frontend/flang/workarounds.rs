//! Makes flang's errors usable: the user's names, and the workaround for each known cause.

use crate::abi::mangling;

/// An entry matches if flang's diagnostics contain one string from each of its lists.
const KNOWN_ERRORS: &[(&[&[&str]], &str)] = &[
    (
        &[&["(KIND=16) is not an enabled type"]],
        "this flang was built without quadruple precision; use `real(10)`, or give --flang a build that has it",
    ),
    (
        &[&["Source file 'openacc.mod' was not found"]],
        "flang 22 has no intrinsic `openacc` module; here, write `use openacc` without `intrinsic`",
    ),
    (
        &[&["Cannot parse module file"], &["bad character (0x1f)"]],
        "a `.mod` file of gfortran's is in the current directory or on the include path; \
         remove it, or give accsim the module's source",
    ),
    (
        &[&["Cannot parse module file"], &["was not found"]],
        "give accsim every source file of the program; for a library such as netCDF, \
         add a file with a stub module of that name, which needs only what the program uses",
    ),
];

pub fn find_workaround(diagnostics: &str) -> Option<&'static str> {
    let diagnostics = diagnostics.to_lowercase();
    let contains_any = |patterns: &&[&str]| patterns.iter().any(|text| diagnostics.contains(&text.to_lowercase()));
    KNOWN_ERRORS.iter().find(|(pattern_lists, _)| pattern_lists.iter().all(contains_any)).map(|&(_, help)| help)
}

/// Replaces each mangled name in `diagnostics` by the name in the source.
pub fn demangle_symbols(diagnostics: &str) -> String {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let mut text = String::new();
    for piece in diagnostics.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let name = mangling::demangle(word);
        // flang derives these from the name of a variable in `declare`.
        let variable = name.split_once("_acc_").filter(|_| name != word).map(|(variable, _)| variable);
        text += variable.unwrap_or(name);
        text += &piece[word.len()..];
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn mangled_names_become_source_names() {
        let text =
            super::demangle_symbols("symbol '_QMgridEu_acc_ctor' of !fir.type<_QFstepTcell{v:i32}> in set_acc_x");
        assert_eq!(text, "symbol 'u' of !fir.type<cell{v:i32}> in set_acc_x");
    }

    #[test]
    fn compressed_module_file_is_attributed_to_gfortran() {
        let diagnostics =
            "p.f90:1:5: error: Cannot parse module file for module 'm': bad character (0x1f) in Fortran token";
        assert!(super::find_workaround(diagnostics).is_some_and(|help| help.contains("gfortran")));
    }
}
