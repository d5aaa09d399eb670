//! The names of this copy of the store: one for its folder on a remote, and one for its revisions.

use std::{fs, path::PathBuf, time::SystemTime};

use waymark_protocol::{Result, StorePaths, ids, paths::write_private};

/// Random, but mixed with the system's id and the path so that a copied store gets another.
pub(super) fn id(paths: &StorePaths) -> Result<String> {
    let file = seed_file(paths);
    let mut seed = fs::read_to_string(&file).unwrap_or_default();
    if seed.trim().is_empty() {
        seed = ids::random_hex(16)?;
        write_private(&file, &seed)?;
    }
    let system = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    Ok(ids::derived_id([seed.trim(), system.trim(), &paths.dir().to_string_lossy()])[..12].into())
}

/// A revision claims to know all earlier ones under its name, which is untrue once the store has gone
/// back in time. So the name follows from when the seed's file last changed, which a restore from a
/// backup does not preserve. A needless change of name costs only a few bytes.
pub(super) fn signer(paths: &StorePaths, machine: &str) -> String {
    let changed = fs::metadata(seed_file(paths)).map(|about| {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            format!("{}.{}", about.ctime(), about.ctime_nsec())
        }
        #[cfg(not(unix))]
        format!("{:?} {:?}", about.created().ok(), about.modified().ok())
    });
    ids::derived_id([machine, &changed.unwrap_or_default()])[..12].into()
}

/// Gives the store a new [`signer`].
pub(super) fn renew_signer(paths: &StorePaths) {
    let file = fs::File::options().write(true).open(seed_file(paths));
    if let Err(error) = file.and_then(|file| file.set_modified(SystemTime::now())) {
        tracing::warn!(%error, "machine-id could not be touched");
    }
}

fn seed_file(paths: &StorePaths) -> PathBuf {
    paths.dir().join("machine-id")
}
