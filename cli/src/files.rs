//! Reading a file whole, and replacing it atomically.

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

use waymark_protocol::{Error, IoContext, Result, paths, text};

/// A file's content; `None` where there is no file.
pub(crate) type Bytes = Option<Vec<u8>>;

pub(crate) fn read(path: &Path) -> Result<Bytes> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause)),
    }
}

/// The text of a file in UTF-8 or marked UTF-16. `None` for any other, which decoding would damage.
pub(crate) fn decode_strictly(bytes: &[u8]) -> Option<String> {
    let is_utf16 = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    (is_utf16 || str::from_utf8(bytes).is_ok()).then(|| text::decode(bytes).into_owned())
}

/// The file keeps its permissions and, if it is a link, stays one. A new file is private.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, true)
}

/// The file becomes private, whatever permissions it had.
pub(crate) fn replace_privately(path: &Path, content: impl Read) -> Result<()> {
    write(path, content, false)
}

#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
fn write(path: &Path, mut content: impl Read, keeps_mode: bool) -> Result<()> {
    // The link is read first because its target may not exist yet.
    let linked = fs::read_link(path).ok().map(|to| path.with_file_name("").join(to));
    let real = paths::real_path(linked.as_deref().unwrap_or(path))?;
    paths::create_private_dir(real.parent().unwrap_or(&real))?;
    let mut options = atomic_write_file::OpenOptions::new();
    #[cfg(unix)]
    {
        use atomic_write_file::unix::OpenOptionsExt as _;
        use std::os::unix::fs::OpenOptionsExt as _;
        options.mode(0o600).preserve_mode(keeps_mode);
    }
    let mut file = options.open(&real).cannot("write", path)?;
    io::copy(&mut content, &mut file).and_then(|_| file.commit()).cannot("write", path)
}

/// Removes a folder that may not exist, with all that it holds.
pub(crate) fn remove_folder(dir: &Path) -> Result<()> {
    if dir.exists() { fs::remove_dir_all(dir).cannot("remove", dir) } else { Ok(()) }
}
