//! Reading and editing the files of one folder, and none outside it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use waymark_engine::store::FileStamp;
use waymark_project_files::TextFile;
use waymark_protocol::{Error, IoContext, Result, paths, text};

const MAX_FILE_BYTES: u64 = 64 << 20;
/// How often an edit starts over because someone else saved the file meanwhile.
const ATTEMPTS: usize = 5;

/// Orders the edits where a folder cannot be locked.
static EDITING: Mutex<()> = Mutex::new(());

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Folder {
    /// With every link resolved.
    root: PathBuf,
}

impl Folder {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        Ok(Self { root: paths::real_path(path)? })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Where `name` really is. A link may lead to another file of the folder, but not out of it, nor
    /// into git's own files.
    pub(crate) fn resolve(&self, name: &str) -> Result<PathBuf> {
        let path = paths::real_path(&self.root.join(name))?;
        let path = target_of_plain_link(&path).map_or(Ok(path), |to| paths::real_path(&to))?;
        let is_inside = path
            .strip_prefix(&self.root)
            .is_ok_and(|rest| rest.iter().all(|part| !part.eq_ignore_ascii_case(".git")));
        // A link that is left after resolving leads to nothing, so where it leads is unchecked.
        if is_inside && !path.is_symlink() {
            return Ok(path);
        }
        Err(Error::forbidden(format!(
            "{} does not lead to a file within {}",
            text::preview(name, 200),
            self.root.display()
        ))
        .hint("Waymark follows no link or `..` out of a folder; put the file itself there"))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.root.join(name).symlink_metadata().is_ok()
    }

    /// `None` if there is no such file. Bytes that cannot be decoded read as U+FFFD.
    pub(crate) fn read(&self, name: &str) -> Result<Option<TextFile>> {
        Ok(read(&self.resolve(name)?)?.map(|bytes| TextFile::from(&*text::decode(&bytes))))
    }

    /// The names of the files in a subfolder that end in `suffix`, without it, in order.
    pub(crate) fn stems(&self, subfolder: &str, suffix: &str) -> Vec<String> {
        let listing = self.resolve(subfolder).ok().and_then(|path| fs::read_dir(path).ok());
        let stem = |entry: fs::DirEntry| {
            Some(entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned())
        };
        let mut stems: Vec<String> =
            listing.into_iter().flatten().flatten().filter_map(stem).collect();
        stems.sort();
        stems
    }

    /// Changes a file, which starts empty if there is none, and returns once that is on disk. A reader
    /// or a crash sees all of the change or none. `change` may run more than once.
    pub(crate) fn edit<T>(
        &self,
        name: &str,
        mut change: impl FnMut(&mut TextFile) -> Result<T>,
    ) -> Result<T> {
        // The lock is on the folder, since the file is replaced. It also holds off another store's daemon.
        let lock = File::open(&self.root).and_then(|folder| folder.lock().map(|()| folder));
        let _fallback = lock.is_err().then(|| EDITING.lock());
        let path = self.resolve(name)?;
        for _ in 0..ATTEMPTS {
            let stamp = FileStamp::of(&path);
            let bytes = read(&path)?.unwrap_or_default();
            let parsed = TextFile::parse(&bytes);
            // A file that cannot be decoded is refused only if the change would touch it.
            let before = parsed.clone().unwrap_or_else(|_| TextFile::from(&*text::decode(&bytes)));
            let mut after = before.clone();
            let result = change(&mut after)?;
            if after == before {
                return Ok(result);
            }
            parsed.map_err(|error| Error {
                message: format!("{} was not changed: {error}", path.display()),
                ..error
            })?;
            if replace(&path, &after.to_bytes(), stamp).cannot("write", &path)? {
                return Ok(result);
            }
        }
        Err(Error::conflict(format!("another program keeps changing {}", path.display()))
            .hint("try again"))
    }
}

/// Where git cannot make links, as on Windows by default, a link is a file that holds only its
/// target. Writing to that would commit a link to nowhere.
fn target_of_plain_link(path: &Path) -> Option<PathBuf> {
    const LONGEST_TARGET: u64 = 200;
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= LONGEST_TARGET)?;
    let target = fs::read_to_string(path).ok().filter(|target| !target.contains('\n'))?;
    Some(path.parent()?.join(target)).filter(|target| target.is_file())
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let found = match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found.cannot("read", path)?,
    };
    if !found.is_file() || found.len() > MAX_FILE_BYTES {
        return Err(Error::invalid(format!(
            "{} is not a text file of at most 64 MiB",
            path.display()
        ))
        .hint("move it aside, or shorten it"));
    }
    fs::read(path).cannot("read", path).map(Some)
}

/// False if the file is no longer as `stamp` says.
fn replace(path: &Path, bytes: &[u8], stamp: Option<FileStamp>) -> io::Result<bool> {
    let permissions = fs::metadata(path).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // Always the same name, so that the next edit clears what a crash left.
    let draft = path.with_file_name(".waymark.tmp");
    let parent = path.parent().unwrap_or(path);
    if !parent.exists() {
        fs::create_dir(parent)?;
    }
    let _ = fs::remove_file(&draft);
    let write = || {
        let mut file = File::create_new(&draft)?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        drop(file);
        paths::replace_patiently(|| {
            if FileStamp::of(path) != stamp {
                return Ok(false);
            }
            fs::rename(&draft, path).map(|()| true)
        })
    };
    let written = write();
    let _ = match written {
        // Not every system can sync a folder.
        Ok(true) => File::open(parent).and_then(|folder| folder.sync_all()),
        _ => fs::remove_file(&draft),
    };
    written
}
