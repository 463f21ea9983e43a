//! A persistent cache of compiler outputs, keyed by a hash of all their inputs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::link::compression;

const DAY: Duration = Duration::from_hours(24);
/// The time from an entry's last use, which is its modification time, to its eviction.
const ENTRY_LIFETIME: Duration = DAY.saturating_mul(30);
/// An empty file whose modification time is that of the last eviction pass.
const PRUNE_TIMESTAMP_FILE: &str = ".pruned";

/// A hash of a list of byte strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CacheKey(blake3::Hash);

impl CacheKey {
    pub fn new() -> Self {
        Self(blake3::hash(env!("CARGO_PKG_VERSION").as_bytes()))
    }

    #[must_use]
    pub fn with_bytes(self, part: impl AsRef<[u8]>) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), part.as_ref()))
    }

    #[must_use]
    pub fn with_path(self, path: &Path) -> Self {
        self.with_bytes(path.as_os_str().as_encoded_bytes())
    }

    /// Identifies the file `path` by its size and modification time, which is cheaper than hashing its contents.
    #[must_use]
    pub fn with_metadata(self, path: &Path) -> Self {
        let size_and_time = fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        self.with_path(path).with_bytes(format!("{size_and_time:?}"))
    }

    /// Like [`Self::with_metadata`], and also detects a change that preserves the size and the modification time.
    #[must_use]
    pub fn with_change_time(self, path: &Path) -> Self {
        let change_time = fs::metadata(path).ok().map(|metadata| (metadata.ctime(), metadata.ctime_nsec()));
        self.with_metadata(path).with_bytes(format!("{change_time:?}"))
    }
}

impl AsRef<[u8]> for CacheKey {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// The cache directory, or `None` if caching is disabled.
///
/// An entry is a file with a value and its checksum. It is created by an atomic rename, so processes can share a cache.
pub struct CompileCache<'a>(pub Option<&'a Path>);

impl CompileCache<'_> {
    fn get_entry_path(&self, key: CacheKey) -> Option<PathBuf> {
        Some(self.0?.join(key.0.to_hex().as_str()))
    }

    /// A corrupt entry is a cache miss.
    pub fn get(&self, key: CacheKey) -> Option<Vec<u8>> {
        let entry = self.get_entry_path(key)?;
        let mut value = fs::read(&entry).ok()?;
        if !is_modified_within(&entry, DAY) {
            let _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
        }
        let checksum = value.split_off(value.len().checked_sub(blake3::OUT_LEN)?);
        (key.with_bytes(&value).as_ref() == checksum).then(|| compression::decompress_text(&value))?
    }

    /// Ignores write errors, which only cause later cache misses.
    pub fn insert(&self, key: CacheKey, value: &[u8]) {
        let Some(directory) = self.0 else { return };
        let Some(entry) = self.get_entry_path(key) else { return };
        let _ = (|| -> io::Result<()> {
            fs::create_dir_all(directory)?;
            let mut file = tempfile::NamedTempFile::new_in(directory)?;
            let value = compression::compress_text(value);
            file.write_all(&value)?;
            file.write_all(key.with_bytes(value).as_ref())?;
            file.persist(entry)?;
            evict_expired_entries(directory)
        })();
    }
}

fn is_modified_within(file: &Path, age: Duration) -> bool {
    fs::metadata(file)
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|time| time.elapsed().unwrap_or_default() < age)
}

/// Removes the expired entries, at most once a day. Other files in `directory` are preserved.
fn evict_expired_entries(directory: &Path) -> io::Result<()> {
    if is_modified_within(&directory.join(PRUNE_TIMESTAMP_FILE), DAY) {
        return Ok(());
    }
    File::create(directory.join(PRUNE_TIMESTAMP_FILE))?.set_modified(SystemTime::now())?;
    for file in fs::read_dir(directory)?.flatten() {
        if blake3::Hash::from_hex(file.file_name().as_encoded_bytes()).is_ok()
            && !is_modified_within(&file.path(), ENTRY_LIFETIME)
        {
            let _ = fs::remove_file(file.path());
        }
    }
    Ok(())
}
