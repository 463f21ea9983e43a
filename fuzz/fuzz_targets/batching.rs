//! For the loops that the input bytes select, the optimizer and the batched evaluator match the reference mode.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(difference) = accsim::testgen::loops::compare_execution_modes(&mut &bytes[..]) {
        panic!("{difference}");
    }
});
