//! Mutated IR either runs or gets an error, and never causes a panic.

use std::io;
use std::panic::catch_unwind;
use std::time::Duration;

use accsim::ir::Module;
use accsim::{Environment, Options, Outcome, Program, syntax};
use rand::prelude::*;
use rayon::prelude::*;

use super::{CURRENT, OLD, RUNNABLE, canonicalize_text, capture_stdout, load_module, print_module, read_fixture};

const NUMBERS: &[&str] =
    &["0", "1", "2", "-1", "7", "65536", "2147483648", "9223372036854775807", "-9223372036854775808"];
const TYPES: &str = "i1 i7 i8 i64 i128 i256 ui32 index f16 f64 f80 f128 none tuple<> complex<f64> vector<2xi32> \
    memref<2xi8> !llvm.ptr !fir.logical<1> !fir.char<1,?> !fir.box<none> !fir.type<empty> !other.type";

/// Names, numbers and single other bytes.
fn split_tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_inner = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
    text.chunk_by(|&a, &b| is_inner(b) && (is_inner(a) || b"%^@#!".contains(&a))).collect()
}

/// Tokens of one class are often interchangeable, so that the mutant still parses.
fn classify_token(token: &[u8]) -> Option<&[u8]> {
    match token {
        [b'0'..=b'9', ..] => Some(b"0"),
        [b'%' | b'^' | b'@' | b'#' | b'!', _, ..] => Some(&token[..1]),
        [b'i' | b'f', b'0'..=b'9', ..] | b"index" => Some(b"i"),
        [b'a'..=b'z', ..] => {
            Some(token.iter().position(|byte| b"._".contains(byte)).map_or(b"a", |end| &token[..=end]))
        }
        _ => None,
    }
}

/// An original text, which is split once for all its mutants.
struct SplitText<'a> {
    lines: Vec<&'a [u8]>,
    tokens: Vec<&'a [u8]>,
}

impl<'a> SplitText<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { lines: text.split_inclusive(|&byte| byte == b'\n').collect(), tokens: split_tokens(text) }
    }
}

fn mutate_text(original: &SplitText<'_>, rng: &mut StdRng) -> Vec<u8> {
    let choice = rng.random_range(0..20);
    let mut pieces = if choice < 4 { original.lines.clone() } else { original.tokens.clone() };
    let byte = [rng.random()];
    let index = rng.random_range(0..pieces.len());
    let near = rng.random_range(index.saturating_sub(3)..pieces.len().min(index + 4));
    match choice {
        0 | 1 | 4 => drop(pieces.remove(index)),
        2 => pieces.swap(index, near),
        3 | 5 => pieces.insert(index, pieces[near]),
        6 => pieces[index] = &byte,
        7 => pieces.truncate(index + 1),
        // A type that changes everywhere passes the verifier.
        8..12 => {
            let types = pieces.iter().copied().filter(|piece| classify_token(piece) == Some(b"i"));
            let old = types.choose(rng);
            let new = TYPES.split(' ').choose(rng).unwrap().as_bytes();
            pieces.iter_mut().filter(|piece| Some(**piece) == old).for_each(|piece| *piece = new);
        }
        _ => {
            let index = (index..pieces.len()).find(|&index| classify_token(pieces[index]).is_some()).unwrap_or(index);
            let similar = pieces[index.saturating_sub(600)..]
                .iter()
                .take(700)
                .filter(|token| classify_token(token) == classify_token(pieces[index]));
            pieces[index] = match classify_token(pieces[index]) {
                Some(b"0") => NUMBERS.choose(rng).unwrap().as_bytes(),
                _ => similar.choose(rng).unwrap(),
            };
        }
    }
    pieces.concat()
}

/// Whether the text is valid. If it is, it must round-trip through the printer and run without a panic.
fn check_mutant(text: &[u8]) -> bool {
    let mut module = Module::default();
    if let Err(error) = syntax::parse_module(&mut module, "mutant", text) {
        assert!(!error.message.is_empty() && error.line as usize <= text.split(|&byte| byte == b'\n').count());
        return false;
    }
    if let Err(error) = accsim::ir::verify(&module, None) {
        assert!(error.location.is_some(), "{error}");
        return false;
    }
    assert_eq!(canonicalize_text(&print_module(&module, false, false)), print_module(&module, true, false));

    let mut options =
        Options { time_limit: Some(Duration::from_millis(50)), max_call_depth: 100, ..Options::default() };
    (options.machine.host_memory, options.machine.device_memory) = (16 << 20, 16 << 20);
    // A mutant may write to a unit that is a file.
    let directory = tempfile::tempdir().unwrap();
    let environment = Environment {
        arguments: vec!["mutant".into()],
        directory: directory.path().into(),
        stdin: &mut io::empty(),
        stdout: &mut io::sink(),
        stderr: &mut io::sink(),
    };
    match Program::parse("mutant", text) {
        Ok(program) => drop(program.run_in(&options, environment)),
        Err(error) => assert_eq!(error.report().outcome, Outcome::Unsupported, "{error}"),
    }
    true
}

#[test]
fn mutants_never_crash() {
    let source = super::get_fixture_path("small.f90");
    let compile_source = |flag| capture_stdout("flang-22", &["-fc1", "-fopenacc", flag, &source, "-o", "-"], "");
    let mut originals = vec![compile_source("-emit-fir")];
    originals.extend(
        CURRENT
            .iter()
            .map(|(name, _)| name)
            .chain(OLD)
            .chain(RUNNABLE)
            .chain(&["llvm24.mlir"])
            .map(|name| read_fixture(name)),
    );
    let generic: Vec<_> =
        originals[..=CURRENT.len()].iter().map(|text| print_module(&load_module(text), true, false)).collect();
    originals.extend(generic);
    originals.push(compile_source("-emit-hlfir"));
    let originals: Vec<_> = originals.iter().map(|text| SplitText::new(text.as_bytes())).collect();

    let mutant_count = if crate::project::is_extended_run() { 10_000 } else { 2000 };
    let verdicts = (0..mutant_count).into_par_iter().map(|seed| {
        let mut rng = StdRng::seed_from_u64(seed);
        let text = mutate_text(originals.choose(&mut rng).unwrap(), &mut rng);
        catch_unwind(|| check_mutant(&text)).map_err(|_| {
            let path = format!("{}/mutant-{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, text).unwrap();
            path
        })
    });
    let verdicts: Vec<_> = verdicts.collect();
    let crashes: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).collect();
    assert!(crashes.is_empty(), "{crashes:#?}");
    let valid = verdicts.iter().filter(|&verdict| *verdict == Ok(true)).count();
    let valid_percentage = 100 * valid / verdicts.len();
    assert!(
        (10..90).contains(&valid_percentage),
        "{valid} mutants are valid, so valid or invalid input is undertested"
    );
}
