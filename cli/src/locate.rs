//! Finding programs and folders, and naming them in other programs' settings.

use std::path::{Path, PathBuf};

use waymark_protocol::{Error, Result, paths};

/// One of the three programs. A link to it on the `PATH` is preferred to its real path, which
/// package managers change with each version.
pub(crate) fn installed_program(name: &str) -> Result<PathBuf> {
    let real = paths::sibling_program(name)?;
    if !real.is_file() {
        return Err(Error::not_found(format!("{} is missing", real.display()))
            .hint("install waymark, waymarkd and waymark-shim into one folder"));
    }
    let link = on_path(name).find(|link| dunce::canonicalize(link).is_ok_and(|to| to == real));
    Ok(link.unwrap_or(real))
}

pub(crate) fn path_text(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        Error::invalid(format!("{path:?} cannot be written into a settings file"))
            .hint("use a path that is valid Unicode and holds no control character")
    })
}

pub(crate) fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all(program.to_owned()).into_iter().flatten().filter(|path| path.is_absolute())
}

/// The program and arguments in a variable such as `EDITOR`: `code --wait`, or a path with spaces.
pub(crate) fn command_words(line: &str) -> Vec<String> {
    let words = if Path::new(line).is_file() { None } else { shlex::split(line) };
    words.unwrap_or_else(|| vec![line.to_owned()])
}

/// The path as a person would type it, with `~` for the home folder.
pub(crate) fn shown(path: &Path) -> String {
    let in_home = paths::home()
        .ok()
        .and_then(|home| Some(Path::new("~").join(path.strip_prefix(home).ok()?)));
    in_home.as_deref().unwrap_or(path).display().to_string()
}
