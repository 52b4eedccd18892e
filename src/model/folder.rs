//! The one place that reads a world's files, from disk or from the binary.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use encoding_rs::{Encoding, UTF_8};
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

/// A tree of files, named by paths with `/` between folders.
#[derive(Clone, Debug)]
pub enum Folder {
    Disk(PathBuf),
    Memory(Arc<BTreeMap<String, Vec<u8>>>),
}

impl Folder {
    pub fn of<P: Into<String>, B: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        Self::Memory(Arc::new(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect()))
    }

    /// A file's bytes. A name matches by [`fold_name`], as it does where the world may have been made.
    pub fn read(&self, path: &str, max_bytes: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Disk(root) => {
                let path = locate(root, path);
                // Opening a pipe would wait for ever.
                if !fs::metadata(&path)?.is_file() {
                    return Err(io::Error::other("it is not a file"));
                }
                fs::File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
            }
            Self::Memory(files) => {
                let folded = fold_name(path);
                let twin = || files.iter().find(|(name, _)| fold_name(name) == folded).map(|(_, bytes)| bytes);
                bytes.clone_from(files.get(path).or_else(twin).ok_or(io::ErrorKind::NotFound)?);
            }
        }
        if bytes.len() > max_bytes {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {max_bytes} bytes")));
        }
        Ok(bytes)
    }

    /// Whether there is such a file, which is not read.
    pub fn has(&self, path: &str) -> bool {
        self.read(path, 0).err().is_none_or(|error| error.kind() == io::ErrorKind::FileTooLarge)
    }

    /// A file's text, through [`decode_text`].
    pub fn read_text(&self, path: &str, max_bytes: usize) -> io::Result<String> {
        decode_text(self.read(path, max_bytes)?)
    }

    /// The files under `folder`, at any depth, that end in `.extension`, sorted. Hidden ones are passed over.
    pub fn list(&self, folder: &str, extension: &str) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        match self {
            Self::Disk(root) => walk(&locate(root, folder), folder, 0, &mut paths)?,
            Self::Memory(files) => {
                let inside = |path: &&String| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
                paths.extend(files.keys().filter(inside).cloned());
            }
        }
        paths.retain(|path| path.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(extension)));
        paths.sort();
        Ok(paths)
    }
}

/// What two names have in common if macOS or Windows takes them for one: Unicode's canonical caseless form.
pub fn fold_name(name: &str) -> String {
    UniCase::new(name.nfd().collect::<String>()).to_folded_case().nfd().collect()
}

/// The path on disk, with each part that is missing replaced by its twin under [`fold_name`].
pub fn locate(root: &Path, path: &str) -> PathBuf {
    let exact = root.join(path);
    if exact.exists() {
        return exact;
    }
    path.split('/').fold(root.to_owned(), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return exact;
        }
        let (entries, folded) = (fs::read_dir(&folder).into_iter().flatten().flatten(), fold_name(part));
        let twins = entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| fold_name(name) == folded));
        twins.map(|entry| entry.path()).min().unwrap_or(exact)
    })
}

/// Also ends a circle of links.
const MAX_FOLDER_DEPTH: usize = 16;

fn walk(folder: &Path, name: &str, depth: usize, paths: &mut Vec<String>) -> io::Result<()> {
    if depth > MAX_FOLDER_DEPTH {
        return Err(io::Error::other(format!("folders nest deeper than {MAX_FOLDER_DEPTH}")));
    }
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{name}/{}", entry.file_name().to_string_lossy());
        match entry.file_name().as_encoded_bytes() {
            [b'.', ..] => {}
            _ if entry.path().is_dir() => walk(&entry.path(), &path, depth + 1, paths)?,
            _ => paths.push(path),
        }
    }
    Ok(())
}

/// Text as editors save it: UTF-8 or marked UTF-16, with any line ending. Gives `\n` and no mark.
pub fn decode_text(bytes: Vec<u8>) -> io::Result<String> {
    let invalid = |message: String| io::Error::new(io::ErrorKind::InvalidData, message);
    let mut text = match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding != UTF_8 => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or_else(|| invalid("it is not valid UTF-16".into()))?
            .into_owned(),
        _ => String::from_utf8(bytes).map_err(|error| {
            let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = good.iter().filter(|byte| **byte == b'\n').count() + 1;
            invalid(format!("line {line} is not UTF-8; save the file as UTF-8"))
        })?,
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_however_it_was_saved() {
        assert_eq!(decode_text(b"\xEF\xBB\xBFa\r\nb\rc".to_vec()).unwrap(), "a\nb\nc");
        assert_eq!(decode_text(b"\xFF\xFEa\0\xE9\0".to_vec()).unwrap(), "aé");
        assert!(decode_text(b"\xFE\xFF\xD8\0\0a".to_vec()).is_err(), "half of a pair");
        assert!(decode_text(b"a\n\xE9".to_vec()).unwrap_err().to_string().starts_with("line 2 "));
    }

    #[test]
    fn names_match_in_any_letter_case() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("Templates/deep")).unwrap();
        for name in ["Templates/deep/Oak.TOML", "Templates/.oak.toml", "Templates/notes.txt"] {
            fs::write(root.path().join(name), "four").unwrap();
        }
        let folder = Folder::Disk(root.path().into());
        for (saved, asked) in [("FOR\u{ca}T", "for\u{ea}t"), ("e\u{301}te\u{301}", "\u{c9}t\u{e9}"), ("ΟΔΟΣ", "οδος")]
        {
            fs::write(root.path().join(saved), "four").unwrap();
            assert!(folder.read(asked, 4).is_ok() && Folder::of([(saved, "four")]).read(asked, 4).is_ok(), "{saved}");
        }
        assert!(folder.read("foret", 4).is_err());
        assert_eq!(folder.list("templates", "toml").unwrap(), ["templates/deep/Oak.TOML"]);
        assert_eq!(folder.read("templates/deep/oak.toml", 4).unwrap(), b"four");
        assert_eq!(folder.read("templates/notes.txt", 3).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
