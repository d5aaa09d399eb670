//! The folders that `capture_exclude` names. Where an entry can be read in two ways, both count.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use globset::{GlobBuilder, GlobMatcher};

use crate::paths;

const HOME_SPELLINGS: [&str; 7] =
    ["~", "$home", "${home}", "%userprofile%", "%home%", "$env:userprofile", "$env:home"];
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
const UNCLEAR: &str = "does not say which folder it means; give the full path";

#[derive(Debug, Default)]
pub struct ExcludedFolders(Vec<Pattern>);

#[derive(Debug)]
struct Pattern {
    /// The folder that it begins with. A relative entry has none, and matches at any depth.
    base: Option<PathBuf>,
    /// What follows the base, folded.
    rest: String,
    glob: Option<GlobMatcher>,
}

impl ExcludedFolders {
    /// On failure, says what is wrong with an entry.
    pub fn parse(entries: &[PathBuf]) -> Result<Self, String> {
        let mut patterns = Vec::new();
        for entry in entries.iter().map(|entry| entry.to_string_lossy()) {
            // People also list several folders in one string, as in `PATH`.
            let listed = entry.split(',').flat_map(std::env::split_paths);
            let listed = listed.filter(|part| part.as_os_str() != &*entry);
            patterns.extend(listed.flat_map(|part| Pattern::parse(&part.to_string_lossy())));
            patterns.push(Pattern::parse(&entry).map_err(|problem| {
                format!("the setting `capture_exclude` has {entry:?}, which {problem}")
            })?);
        }
        Ok(Self(patterns))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the folder is, or lies in, an excluded one. It need not exist.
    pub fn contains(&self, folder: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let real = folder.is_absolute().then(|| paths::real_path(folder).ok()).flatten();
        let spellings: Vec<String> =
            real.as_deref().into_iter().chain([folder]).map(fold).collect();
        self.0.iter().any(|pattern| pattern.matches_any(&spellings))
    }

    /// The folders below which the excluded ones can be looked for.
    pub fn bases(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().filter_map(|pattern| pattern.base.clone().or_else(|| paths::home().ok()))
    }
}

impl Pattern {
    fn parse(entry: &str) -> Result<Self, String> {
        let entry = entry.trim().trim_matches(['"', '\'']);
        let entry = entry.strip_prefix("file://").unwrap_or(entry);
        let entry = entry.replace("\\ ", " ").replace('\\', "/");
        let mut parts: Vec<&str> = entry.split('/').filter(|part| *part != ".").collect();
        // Whoever excludes all that is in a folder means the folder too.
        while parts.len() > 1 && parts.last().is_some_and(|last| ["", "*", "**"].contains(last)) {
            parts.pop();
        }
        let Some((first, later)) = parts.split_first() else { return Err(UNCLEAR.into()) };
        let (mut base, mut rest) = match *first {
            "" if entry.is_empty() => return Err(UNCLEAR.into()),
            home if HOME_SPELLINGS.contains(&home.to_lowercase().as_str()) => {
                (Some(paths::home().map_err(|error| error.message)?), later)
            }
            "" if cfg!(windows) && entry.starts_with("//") => (Some(r"\\".into()), later),
            "" => (Some(PathBuf::from("/")), later),
            drive if cfg!(windows) && drive.ends_with(':') => {
                (Some(format!("{drive}/").into()), later)
            }
            other if other == ".." || other.starts_with(['~', '!', '[']) => {
                return Err(UNCLEAR.into());
            }
            _ => (None, &parts[..]),
        };
        let is_variable = |part: &&str| part.contains('$') || part.matches('%').count() > 1;
        while let (Some(base), [part, later @ ..]) = (&mut base, rest) {
            let is_plain = !part.contains(WILDCARDS) && !is_variable(part);
            if !is_plain && !base.join(part).exists() {
                break;
            }
            base.push(part);
            rest = later;
        }
        if rest.iter().any(is_variable) {
            return Err("names a variable other than the home folder; write the path out".into());
        }
        let rest: Vec<&str> = rest.iter().copied().filter(|part| !part.is_empty()).collect();
        let rest = rest.join("/").to_lowercase();
        let glob = rest
            .contains(WILDCARDS)
            .then(|| GlobBuilder::new(&rest).literal_separator(true).build())
            .transpose()
            .map_err(|cause| format!("is not a pattern: {}", cause.kind()))?;
        Ok(Self { base, rest, glob: glob.map(|glob| glob.compile_matcher()) })
    }

    fn matches_any(&self, folders: &[String]) -> bool {
        let Some(base) = &self.base else {
            static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| paths::home().ok());
            let at_any_depth = |folder: &String| {
                let mut starts = folder.match_indices('/').map(|(slash, _)| slash + 1);
                starts.any(|start| self.matches_start_of(&folder[start..]))
            };
            return folders.iter().any(at_any_depth)
                || HOME.as_ref().is_some_and(|home| self.matches_below(home, folders));
        };
        self.matches_below(base, folders)
    }

    fn matches_below(&self, base: &Path, folders: &[String]) -> bool {
        // Each is a place, and the path from the base that leads to it.
        let mut places = vec![(base.to_path_buf(), String::new())];
        places.extend(paths::real_path(base).map(|real| (real, String::new())));
        // A harness gives the folder that a link leads to, not the link by which the person knows it.
        let links = fs::read_dir(base).into_iter().flatten().flatten();
        for link in links.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            // A link to a folder around the base would exclude far more than was meant.
            let target = paths::real_path(&link.path()).ok().filter(|to| !base.starts_with(to));
            places.extend(target.map(|target| (target, fold(link.file_name().as_ref()))));
        }
        places.iter().any(|(place, way)| {
            let place = fold(place);
            let mut below = folders.iter().filter_map(|folder| folder.strip_prefix(&place));
            below.any(|below| self.matches_start_of(&format!("{way}{below}")))
        })
    }

    /// Whether `rest` matches the first parts of a folded relative path.
    fn matches_start_of(&self, path: &str) -> bool {
        let mut starts = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.rest.is_empty()
            || starts.any(|start| {
                start == self.rest || self.glob.as_ref().is_some_and(|glob| glob.is_match(start))
            })
    }
}

/// In lower case, since many disks ignore case, and with a `/` after each part.
fn fold(path: &Path) -> String {
    let path = path.to_string_lossy().to_lowercase().replace('\\', "/");
    format!("{}/", path.trim_end_matches('/'))
}
