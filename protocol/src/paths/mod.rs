//! Resolving paths: the home folder, variables, links, and the other programs.

mod files;
mod store;

use std::{
    env,
    path::{Component, Path, PathBuf},
};

use crate::{Error, IoContext, Result};

pub use self::{files::*, store::StorePaths};

pub fn home() -> Result<PathBuf> {
    env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
        Error::invalid("cannot tell where the home folder is")
            .hint("set HOME, or name the store with --store")
    })
}

/// The absolute path that an environment variable names.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(expand_home(env::var_os(name)?.as_ref()).ok()?).ok()
}

/// The path that an environment variable names, or else `default` in the home folder.
pub fn variable_or(name: &str, default: &str) -> Result<PathBuf> {
    variable(name).map_or_else(|| Ok(home()?.join(default)), Ok)
}

/// The path with a leading `~` replaced by the home folder.
pub fn expand_home(path: &Path) -> Result<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Ok(home()?.join(rest)),
        Err(_) => Ok(path.to_path_buf()),
    }
}

/// The absolute path with `~`, `..` and symbolic links resolved, whether or not it exists yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(expand_home(path)?).cannot("resolve", path)?;
    let mut real = PathBuf::new();
    let mut rest = absolute.as_path();
    // All that exists is resolved at once, and only the rest name by name.
    if let Some(existing) = absolute.ancestors().find(|ancestor| ancestor.exists())
        && let (Ok(resolved), Ok(missing)) =
            (dunce::canonicalize(existing), absolute.strip_prefix(existing))
    {
        (real, rest) = (resolved, missing);
    }
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => {
                real.push(name);
                if real.exists() {
                    real = dunce::canonicalize(&real).unwrap_or(real);
                }
            }
            root => real.push(root),
        }
    }
    Ok(real)
}

/// Another of the three programs, which are installed side by side.
pub fn sibling_program(name: &str) -> Result<PathBuf> {
    let this = env::current_exe().cannot("locate", Path::new("this program"))?;
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let beside = dunce::canonicalize(&this).unwrap_or(this).with_file_name(&file);
    // A package manager's upgrade removes the folder of a running program, and keeps the link to it.
    let linked = env::args_os().next().map(|link| Path::new(&link).with_file_name(&file));
    let linked = linked.filter(|link| !beside.exists() && link.is_absolute() && link.exists());
    Ok(linked.unwrap_or(beside))
}
