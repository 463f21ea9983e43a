//! Valid IR, once printed, is read as the same IR.

#![no_main]

use accsim::ir::{self, Module};
use accsim::syntax::{self, PrintOptions};

fn load_module(name: &str, text: &[u8], max_nesting: usize) -> Result<Module, Box<dyn std::error::Error>> {
    let mut module = Module::default();
    syntax::parse_module_with_limit(&mut module, name, text, max_nesting)?;
    ir::verify(&module, None)?;
    Ok(module)
}

fn format_module(module: &Module, generic: bool) -> String {
    let mut text = Vec::new();
    syntax::print_module(module, PrintOptions { generic, locations: true }, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // The printed form nests deeper: it adds an enclosing module and expands derived types.
    let Ok(module) = load_module("input", text, 50) else { return };
    for generic in [false, true] {
        // A different file name keeps original locations distinct from positions in the printed text.
        let reparsed =
            load_module("printed", format_module(&module, generic).as_bytes(), syntax::DEFAULT_MAX_NESTING).unwrap();
        assert_eq!(format_module(&reparsed, true), format_module(&module, true));
    }
});
