//! For the program that the input bytes select, accsim matches the oracle or reports the planted bug.

#![no_main]

use accsim::testgen::{ExportLanguage, FeatureSet, generate_case, internal};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [mode, choices @ ..] = bytes else { return };
    let case = generate_case(&mut &choices[..], (mode / 4).into(), FeatureSet::all(), mode % 4 == 3);
    if let Some(mismatch) = internal::check_case(&case) {
        panic!("{mismatch:?}\n{}", ExportLanguage::Fortran.format_source(&case));
    }
});
