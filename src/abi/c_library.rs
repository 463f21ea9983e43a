//! The symbols and constants of the C and C++ libraries that lowering and the runtime share.

/// The routine that unwinds the stack to the next call that catches. It takes a description of the exception.
pub const UNWIND_ROUTINE: &str = "__accsim_unwind";

/// The addresses of the `FILE` objects of standard input, output and error. They belong to no allocation.
pub const STANDARD_STREAMS: [u64; 3] = [16, 17, 18];

/// The value of the libraries' variable `symbol`, which no input defines.
pub fn find_variable_value(symbol: &str) -> Option<u64> {
    Some(match symbol {
        "stdin" => STANDARD_STREAMS[0],
        "stdout" => STANDARD_STREAMS[1],
        "stderr" => STANDARD_STREAMS[2],
        "__dso_handle" => 0,
        "__libc_single_threaded" => 1,
        _ => return None,
    })
}

/// Whether `symbol` is a function of the C library that CUDA's device library lacks.
pub fn is_host_function(symbol: &str) -> bool {
    const NAMES: &str = "rand rand_r srand random srandom drand48 erand48 lrand48 srand48 fopen fclose fflush fprintf fputs \
        fread fwrite sprintf snprintf time gettimeofday clock_gettime qsort getenv exit";
    NAMES.split(' ').any(|name| name == symbol)
}

/// If `symbol` is a function of `<complex.h>` that has complex parameters, the number of words in its result.
pub fn find_complex_result_count(symbol: &str) -> Option<usize> {
    const STEMS: [&str; 18] = [
        "abs", "arg", "acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "exp", "log", "pow", "sin",
        "sinh", "sqrt", "tan", "tanh",
    ];
    let name = symbol.strip_prefix('c')?;
    let index = STEMS
        .iter()
        .position(|&stem| name.strip_prefix(stem).is_some_and(|suffix| ["", "f", "l"].contains(&suffix)))?;
    Some(if index < 2 { 1 } else { 2 })
}
