//! The modules of third-party libraries. Distributions build them for gfortran, or ship them only with nvfortran.
//!
//! Their sources have two kinds of line for a template. The lines between `!repeat ITEM...` and `!end repeat` occur
//! once for each item, whose fields are separated by colons and replace `$1`, `$2` and so on. `!c NAME TYPES, ...`
//! declares C functions, with one letter for the result and one for each parameter.

use std::fmt::Write;

use crate::abi::mangling::split_symbol;

pub struct LibraryModule {
    pub name: &'static str,
    pub template: &'static str,
}

macro_rules! library_modules {
    ($($name:literal)*) => {
        &[$(LibraryModule { name: $name, template: include_str!(concat!("modules/", $name, ".f90")) }),*]
    };
}

/// A module follows those that it uses.
pub const LIBRARY_MODULES: &[LibraryModule] =
    library_modules!("cublas_common" "cublas" "cublas_v2" "cudafor" "cufft" "h5ds" "hdf5" "netcdf" "nvtx");

impl LibraryModule {
    pub fn generate_source(&self) -> String {
        let mut source = String::new();
        let mut lines = self.template.lines();
        while let Some(line) = lines.next() {
            if let Some(items) = line.strip_prefix("!repeat ") {
                let body: Vec<_> = lines.by_ref().take_while(|&line| line != "!end repeat").collect();
                for item in items.split(' ') {
                    let mut text = body.join("\n") + "\n";
                    for (number, field) in (1..).zip(item.split(':')) {
                        text = text.replace(&format!("${number}"), field);
                    }
                    source += &text;
                }
            } else if let Some(functions) = line.strip_prefix("!c ") {
                for (name, types) in functions.split(", ").filter_map(|function| function.split_once(' ')) {
                    source += &declare_c_function(name, types);
                }
            } else {
                source += &format!("{line}\n");
            }
        }
        source
    }

    /// Whether the module has procedures or variables, and `symbol` is one of its own.
    pub fn may_define(&self, symbol: &str) -> bool {
        matches!(split_symbol(symbol)[..], [module, _, ..] if module == self.name)
            && self.template.contains("\ncontains\n")
    }

    pub fn uses_module(&self, name: &str) -> bool {
        self.template.contains(&format!("  use {name}\n"))
    }
}

fn declare_c_function(name: &str, types: &str) -> String {
    let parameters: Vec<_> = (1..types.len()).map(|index| format!("argument{index}")).collect();
    let result_kind = if types.starts_with('l') { 8 } else { 4 };
    let mut text = format!("private :: {name}\ninterface\n");
    _ = writeln!(text, "integer({result_kind}) function {name}({}) &", parameters.join(", "));
    _ = writeln!(text, "bind(c, name='{name}')\nimport :: c_char, c_ptr");
    for (parameter, letter) in parameters.iter().zip(types.chars().skip(1)) {
        let ty = match letter {
            'i' => "integer(4), value",
            'l' => "integer(8), value",
            'a' => "type(c_ptr), value",
            's' => "character(kind=c_char), dimension(*)",
            _ => "integer(8), dimension(*)",
        };
        _ = writeln!(text, "{ty} :: {parameter}");
    }
    text + "end function\nend interface\n"
}
