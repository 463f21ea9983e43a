//! The contents of the files on which the compilation of one source file depends.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::cache::CacheKey;

/// A snapshot of a source file and of its include candidates.
pub struct InputSnapshot {
    /// Each included file, and each path at which a new file could shadow one.
    pub candidates: BTreeSet<PathBuf>,
    /// The source file, and then the candidates that exist.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The hash of the paths and contents of `files`.
    pub key: CacheKey,
}

impl InputSnapshot {
    pub fn read_files(source: &Path, source_text: &[u8], candidates: BTreeSet<PathBuf>) -> Self {
        let mut files = vec![(source.to_owned(), source_text.to_vec())];
        for path in candidates.iter().filter(|path| path.is_file()) {
            files.extend(fs::read(path).map(|text| (path.clone(), text)));
        }
        let key = files.iter().fold(CacheKey::new(), |key, (path, text)| key.with_path(path).with_bytes(text));
        Self { candidates, files, key }
    }

    /// Whether the files still have the contents of this snapshot.
    pub fn is_current(&self) -> bool {
        let source = &self.files[0].0;
        fs::read(source).is_ok_and(|text| Self::read_files(source, &text, self.candidates.clone()).key == self.key)
    }

    /// `key`, and then the NUL-terminated `candidates`.
    pub fn encode_manifest(&self) -> Vec<u8> {
        let mut manifest = self.key.as_ref().to_vec();
        for path in &self.candidates {
            manifest.extend(path.as_os_str().as_bytes());
            manifest.push(0);
        }
        manifest
    }
}

pub fn decode_candidates(manifest: &[u8]) -> BTreeSet<PathBuf> {
    let paths = manifest.get(blake3::OUT_LEN..).unwrap_or_default().split(|&byte| byte == 0);
    paths.filter(|path| !path.is_empty()).map(decode_path).collect()
}

pub fn decode_path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
