//! Patched copies of the source files that flang would reject. Lines and columns are preserved.
//!
//! flang accepts only line feeds as line endings. It searches only its own directory for intrinsic modules, despite
//! `-fintrinsic-modules-path`, so `use, intrinsic :: openacc` must become `use :: openacc`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::lexer;

/// Copies of a source file and of its include candidates, each at its absolute path below `root`.
pub struct PatchedSourceTree {
    root: PathBuf,
    pub source: PathBuf,
}

impl PatchedSourceTree {
    /// `files` starts with the source file. `directories` are those that flang searches.
    pub fn write_copies(root: PathBuf, files: &[(PathBuf, Vec<u8>)], directories: &[PathBuf]) -> io::Result<Self> {
        let mut patched_tree = Self { root, source: PathBuf::new() };
        directories
            .iter()
            .filter_map(|directory| patched_tree.get_directory_copy(directory).ok())
            .try_for_each(fs::create_dir_all)?;
        for (path, text) in files.iter().rev() {
            let directory = patched_tree.get_directory_copy(path.parent().unwrap_or(path))?;
            patched_tree.source = directory.join(path.file_name().unwrap_or_default());
            fs::create_dir_all(directory).and_then(|()| fs::write(&patched_tree.source, text))?;
        }
        Ok(patched_tree)
    }

    /// The path of the copy of the directory `original`.
    pub fn get_directory_copy(&self, original: &Path) -> io::Result<PathBuf> {
        Ok(self.root.join(fs::canonicalize(original)?.iter().skip(1).collect::<PathBuf>()))
    }

    /// Replaces the paths of the copies in flang's output `text` by those of the originals.
    pub fn restore_original_paths(&self, text: &[u8], source: &Path) -> Vec<u8> {
        let [copy, source, root] = [&self.source, source, &self.root].map(|path| path.as_os_str().as_encoded_bytes());
        text.replace(copy, source).replace(root, "")
    }
}

/// Makes `__FILE__` in `text` expand to `original`, with `?` for each byte that `#line` cannot represent.
pub fn insert_line_directive(text: &mut Vec<u8>, original: &Path) {
    let name =
        original.as_os_str().as_encoded_bytes().iter().map(|&byte| if b"\"\n\r".contains(&byte) { b'?' } else { byte });
    let start = text.len() - text.trim_prefix("\u{feff}".as_bytes()).len();
    text.splice(start..start, b"#line 1 \"".iter().copied().chain(name).chain(*b"\"\n"));
}

/// Replaces each `, intrinsic` before `:: openacc` by blanks. Returns whether `text` changed.
pub fn remove_intrinsic_specifiers(text: &mut [u8], is_fixed_form: bool) -> bool {
    if !text.to_ascii_lowercase().contains_str("openacc") {
        return false;
    }
    let (code, offsets): (Vec<u8>, Vec<usize>) = lexer::scan_source_code(text, is_fixed_form).into_iter().unzip();
    let uses: Vec<_> = code.find_iter(";use,intrinsic::openacc").collect();
    for start in &uses {
        for &offset in &offsets[start + ";use".len()..][..",intrinsic".len()] {
            text[offset] = b' ';
        }
    }
    !uses.is_empty()
}

/// Replaces the sentinel of each `!@cuf use cudafor` line by blanks. Returns whether `text` changed.
pub fn enable_cudafor_imports(text: &mut [u8]) -> bool {
    const SENTINEL: &[u8] = b"!@cuf";
    let mut is_changed = false;
    for line in text.split_mut(|&byte| byte == b'\n') {
        let lowercase = line.to_ascii_lowercase();
        let words = lowercase.fields_with(|character| character.is_whitespace() || character == ',');
        if words.take(3).eq([SENTINEL, b"use", b"cudafor"]) {
            let indent = line.len() - line.trim_ascii_start().len();
            line[indent..][..SENTINEL.len()].fill(b' ');
            is_changed = true;
        }
    }
    is_changed
}

#[cfg(test)]
mod tests {
    use super::{enable_cudafor_imports, remove_intrinsic_specifiers};

    #[test]
    fn only_imports_of_cudafor_lose_their_sentinel() {
        let unchanged = "!@cuf use kernels\n!@cuf attributes(device) :: a\n! !@cuf use cudafor";
        let mut text = format!(" !@CUF use cudafor, only: dim3\n{unchanged}").into_bytes();
        assert!(enable_cudafor_imports(&mut text));
        assert_eq!(String::from_utf8(text).unwrap(), format!("       use cudafor, only: dim3\n{unchanged}"));
    }

    /// In `marked`, capital letters and `~`, which represents a comma, are the characters expected to become blanks.
    fn assert_blanks_marked_text(is_fixed_form: bool, marked: &str) {
        let mut text = marked.replace('~', ",").into_bytes();
        let expected = marked.replace(|character: char| character == '~' || character.is_ascii_uppercase(), " ");
        assert_eq!(remove_intrinsic_specifiers(&mut text, is_fixed_form), expected != marked, "{marked}");
        assert_eq!(String::from_utf8(text).unwrap(), expected);
    }

    #[test]
    fn only_the_intrinsic_specifier_of_openacc_is_removed() {
        for marked in [
            "module m\r\n  use ~ INTRINSIC::openacc, only: x\n",
            "\u{feff}use~INTRINSIC::openacc; use~INTRINSIC::openacc",
            "use & ! it's, intrinsic\n\n  ! so\n  ~ INTR&\n &INSIC :: &\n openacc",
            "!$ use~ &\n!$& INTRINSIC :: openacc",
            "use, intrinsic :: iso_c_binding\nuse, non_intrinsic :: openacc",
            "s = \"it's;use,intrinsic::openacc\" ! ;use,intrinsic::openacc",
            "s = 'a&\n&;use,intrinsic::openacc'",
        ] {
            assert_blanks_marked_text(false, marked);
        }
        for marked in [
            "      use~\nc it's\n     1 INTRIN SIC\n     !:: openacc",
            "\tuse~\n\t1INTRINSIC :: openacc",
            "c$    use~ INTRINSIC :: openacc",
            "c     use, intrinsic :: openacc",
            &format!("{:72}00000010\n     +INTRINSIC :: openacc", "      use~"),
        ] {
            assert_blanks_marked_text(true, marked);
        }
    }
}
