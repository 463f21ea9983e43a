//! Identifies the revision of the Fortran front end, and gives `accsim-cxx` its usual name in the target directory.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

/// The code that decides what flang compiles, including the MPI modules. Its hash is in the key of each cached result.
const FLANG_DIRECTORIES: [&str; 3] = ["src/frontend/directive", "src/frontend/flang", "src/runtime/mpi"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for directory in FLANG_DIRECTORIES {
        println!("cargo::rerun-if-changed={directory}");
        for entry in WalkDir::new(directory).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                fs::read(entry.path())?.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=ACCSIM_FLANG_REVISION={:x}", hasher.finish());

    // The name of a Cargo target cannot contain `+`.
    let output_directory = env::var("OUT_DIR")?;
    if let Some(build_directory) = Path::new(&output_directory).ancestors().find(|path| path.ends_with("build")) {
        let link = build_directory.with_file_name("accsim-c++");
        if !link.is_symlink() {
            symlink("accsim-cxx", link)?;
        }
    }
    Ok(())
}
