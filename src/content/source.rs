//! Reads a world's text files within their limits, and hashes all that it reads.

use std::io;

use include_dir::{Dir, DirEntry};
use sha2::{Digest, Sha256};

use super::problems::{Problems, Spot};
use crate::model::Folder;

/// The largest TOML file, script, migration or client script.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// The most that all those files may hold together.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The most files in one of a world's folders.
pub const MAX_FILES: usize = 10_000;

/// Hashes named parts, so that no two lists of parts give the same bytes.
#[derive(Default)]
pub struct Hash(Sha256);

impl Hash {
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        for part in [name.as_bytes(), bytes] {
            self.0.update((part.len() as u64).to_le_bytes());
            self.0.update(part);
        }
    }

    pub fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn of(bytes: &[u8]) -> String {
        Self(Sha256::new_with_prefix(bytes)).finish()
    }
}

pub struct Source<'a> {
    pub folder: &'a Folder,
    pub hash: Hash,
    bytes: usize,
    /// The kit's modules: how the paths of each one's files start, and the folder that has them.
    mounts: Vec<(String, Folder)>,
}

impl<'a> Source<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, hash: Hash::default(), bytes: 0, mounts: Vec::new() }
    }

    /// Lists what `folder` has under `prefix`, such as `kit/mail/scripts`, along with the world's own `scripts`.
    pub fn mount(&mut self, prefix: String, folder: Folder) {
        self.mounts.push((prefix, folder));
    }

    pub fn folder_of(&self, path: &str) -> &Folder {
        self.mounts.iter().find(|(prefix, _)| path.starts_with(prefix)).map_or(self.folder, |(_, folder)| folder)
    }

    pub fn read(&mut self, path: &str, problems: &mut Problems) -> Option<String> {
        if self.bytes > MAX_SOURCE_BYTES {
            return None;
        }
        let folder = self.folder_of(path);
        let text = folder.read_text(path, MAX_FILE_BYTES).map_err(|error| unreadable(path, &error, problems)).ok()?;
        self.bytes += text.len();
        if self.bytes > MAX_SOURCE_BYTES {
            let message = format!("the world's TOML files and scripts hold more than {MAX_SOURCE_BYTES} bytes in all");
            problems.add(&Spot::new(path, 1), message);
            return None;
        }
        self.hash.add(path, text.as_bytes());
        Some(text)
    }

    pub fn list(&self, folder: &str, extension: &str, problems: &mut Problems) -> Vec<String> {
        let listed = self.folder.list(folder, extension);
        let mut paths = listed.map_err(|error| unreadable(folder, &error, problems)).unwrap_or_default();
        // A studio's own client may live here, with its packages in subfolders.
        paths.retain(|path| folder != "client" || path.matches('/').count() == 1);
        if paths.len() > MAX_FILES {
            problems.add(&Spot::new(&paths[MAX_FILES], 1), format!("`{folder}` may hold at most {MAX_FILES} files"));
            paths.truncate(MAX_FILES);
        }
        // The world's own come last, so that it is they which are blamed for a name that both have.
        let mounted = self.mounts.iter().filter(|_| folder != "migrations").flat_map(|(prefix, files)| {
            let inner = format!("{prefix}{folder}");
            files.list(&inner, extension).map_err(|error| unreadable(&inner, &error, problems)).unwrap_or_default()
        });
        mounted.chain(paths).collect()
    }
}

pub fn unreadable(path: &str, error: &io::Error, problems: &mut Problems) {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "there is no such file".into() } else { error.to_string() };
    // A fault of encoding begins by naming its line.
    let line = cause.strip_prefix("line ").and_then(|rest| rest.split(' ').next()?.parse().ok());
    problems.add(&Spot::new(path, line.unwrap_or(1)), format!("cannot read `{path}`: {cause}"));
}

/// Every file of an embedded folder, at any depth, by its path.
pub fn embedded_files(folder: &'static Dir) -> Vec<(String, &'static [u8])> {
    let files = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => embedded_files(inner),
        DirEntry::File(file) => vec![(file.path().to_string_lossy().replace('\\', "/"), file.contents())],
    });
    files.collect()
}

/// `scripts/doors/gate.py` gives `gate`.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
