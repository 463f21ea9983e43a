//! The headers that take precedence over the system's, and the parts of the libraries that are written in C or C++.

use std::borrow::Cow;

use crate::runtime::mpi;

/// The path and the text of each header.
pub fn list_headers() -> [(&'static str, Cow<'static, str>); 12] {
    [
        ("bits/c++config.h", include_str!("include/bits/c++config.h").into()),
        ("cuComplex.h", include_str!("include/cuComplex.h").into()),
        ("cublas_v2.h", include_str!("include/cublas_v2.h").into()),
        ("cuda_profiler_api.h", include_str!("include/cuda_runtime_api.h").into()),
        ("cuda_runtime.h", include_str!("include/cuda_runtime_api.h").into()),
        ("cuda_runtime_api.h", include_str!("include/cuda_runtime_api.h").into()),
        ("cufft.h", include_str!("include/cufft.h").into()),
        ("nvToolsExt.h", include_str!("include/nvToolsExt.h").into()),
        ("nvtx3/nvToolsExt.h", include_str!("include/nvToolsExt.h").into()),
        ("mpi.h", mpi::generate_c_header().into()),
        ("omp.h", include_str!("include/omp.h").into()),
        ("openacc.h", include_str!("include/openacc.h").into()),
    ]
}

/// A source file that is linked to a program that needs one of its symbols. All its definitions are weak.
pub struct Library {
    pub name: &'static str,
    pub text: &'static str,
    /// Separated by spaces. Each is the start of a C name, or any part of a mangled C++ name.
    symbol_patterns: &'static str,
}

macro_rules! libraries {
    ($($name:literal: $patterns:literal,)*) => {
        &[$(Library { name: $name, text: include_str!(concat!("library/", $name)), symbol_patterns: $patterns }),*]
    };
}

pub const LIBRARIES: &[Library] = libraries! {
    "containers.cpp": "_Rb_tree_ _List_node_base _Prime_rehash_policy _Hash_bytes",
    "exceptions.cpp": "__accsim_get_ __accsim_select_ _Unwind_ __cxa_allocate_ __cxa_bad_ __cxa_rethrow __cxa_throw \
        __dynamic_cast __cxxabiv1 _ZTI St9exception St7nothrow uncaught_exception bad_alloc bad_array_new bad_cast",
    "fstream.cpp": "__basic_file",
    "getopt.c": "getopt __posix_getopt optarg optind opterr optopt",
    "iostream.cpp": "_ZSt3cin _ZSt4cout _ZSt4cerr _ZSt4clog",
    "istream.cpp": "_ZNSi _ZStrs _ZSt7getline __istream_extract __copy_streambufs",
    "locale.cpp": "St6locale St8ios_baseC St8ios_base15sync St5ctypeIc __throw_ios_failure",
    "stdexcept.cpp": "__throw_ _error St16invalid_argument St12out_of_range bad_function_call",
    "system.cpp": "__libc_single_threaded _clock3now St13random_device bad_weak_ptr _Sp_make_shared_tag",
};

impl Library {
    pub fn may_define(&self, symbol: &str) -> bool {
        let mut patterns = self.symbol_patterns.split_ascii_whitespace();
        patterns.any(
            |pattern| if symbol.starts_with("_Z") { symbol.contains(pattern) } else { symbol.starts_with(pattern) },
        )
    }
}
