//! The parser and each release's verifier accept or reject any input without a panic.

#![no_main]

use accsim::ir::{self, LlvmRelease};
use accsim::syntax;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for module in syntax::parse_splits("input", text, syntax::DEFAULT_MAX_NESTING).into_iter().flatten() {
        for release in [None, Some(LlvmRelease::Llvm16), Some(LlvmRelease::Llvm19)] {
            let _ = ir::verify(&module, release);
        }
    }
});
