//! Settings: `config.toml` in the store, which a caller's environment may override for that caller.

mod excluded_folders;
mod table;
mod value;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::{
    excluded_folders::ExcludedFolders,
    table::{ContextMode, Provider, SETTINGS, Settings},
    value::parse_switch,
};
use crate::{Error, Result};

/// Describes one setting.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    /// Its key in `config.toml`.
    pub name: &'static str,
    pub reach: Reach,
    /// Environment variables of other systems that set it too, below `WAYMARK_<NAME>`.
    pub also: &'static [&'static str],
    doc: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A caller's environment overrides it for that caller.
    Caller,
    /// A client setting whose value is never shown and never sent to the daemon.
    Secret,
    /// Only `config.toml` sets it.
    Store,
}

/// Settings by name, as text, from one caller's environment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overrides(BTreeMap<String, String>);

impl Setting {
    pub fn named(name: &str) -> Option<&'static Self> {
        SETTINGS.iter().find(|setting| setting.name == name)
    }

    pub fn description(&self) -> String {
        crate::text::one_line(self.doc)
    }

    /// The environment variables that set it, the strongest first.
    pub fn variables(&self) -> Vec<String> {
        let mut variables = vec![format!("WAYMARK_{}", self.name.to_uppercase())];
        let renamed = self.also.iter().filter_map(|name| name.strip_prefix("PATHMARK_"));
        variables.extend(renamed.map(|name| format!("WAYMARK_{name}")));
        variables.dedup();
        variables.extend(self.also.iter().map(|name| (*name).to_owned()));
        variables
    }
}

impl Overrides {
    pub fn from_env() -> Self {
        let environment: BTreeMap<String, String> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(_, value)| !value.trim().is_empty())
            .collect();
        let found = SETTINGS.iter().filter_map(|setting| {
            let value = setting.variables().iter().find_map(|name| environment.get(name))?;
            Some((setting.name.to_owned(), value.clone()))
        });
        Self(found.collect())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The overrides with each secret replaced by the word `set`.
    pub(crate) fn for_daemon(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(|(name, value)| match Setting::named(name) {
            Some(setting) if setting.reach == Reach::Secret => (name, "set"),
            _ => (name, value),
        })
    }
}

impl Settings {
    /// Reads `config.toml`. A key that is unknown or has a wrong value keeps its default and is
    /// listed beside the result; a file that cannot be read at all is an error. Either pauses capture.
    pub fn read(path: &Path) -> Result<(Self, Vec<Error>)> {
        let correct = format!("correct {}; capture is paused until then", path.display());
        let text = match std::fs::read(path) {
            Ok(bytes) => crate::text::decode(&bytes).into_owned(),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                String::new()
            }
            Err(cause) => return Err(Error::io("read", path, &cause).hint(correct)),
        };
        let document = toml_edit::Document::parse(text.as_str()).map_err(|cause| {
            // The parser's own rendering quotes the line, which may hold a key.
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            Error::invalid(format!("config.toml, line {line}: {}", cause.message())).hint(&correct)
        })?;
        let mut settings = Self::default();
        let mut problems = Vec::new();
        for (name, item) in document.iter() {
            let set = match name {
                "capture_exclude" if !value::is_text(item) => {
                    Err(format!("the setting `{name}` must be a list of folders in quotes"))
                }
                _ => settings.set_checked(name, &value::text_of(item)),
            };
            if let Err(problem) = set {
                problems.push(Error::invalid(format!("config.toml: {problem}")).hint(&correct));
            }
        }
        Ok((settings, problems))
    }

    /// The settings in force for a client: the store's file under its own environment. Faults in
    /// either are left for the daemon to report.
    pub fn for_client(paths: &crate::StorePaths, overrides: &Overrides) -> Self {
        let mut settings = Self::read(&paths.config()).map(|(read, _)| read).unwrap_or_default();
        settings.apply(overrides);
        settings
    }

    /// Applies a caller's overrides and lists those with a wrong value. Settings that are the
    /// store's alone, and names from a later release, are passed over.
    pub fn apply(&mut self, overrides: &Overrides) -> Vec<Error> {
        let mut problems = Vec::new();
        for (name, value) in overrides.iter() {
            let Some(setting) = Setting::named(name).filter(|s| s.reach != Reach::Store) else {
                continue;
            };
            if let Err(problem) = self.set_checked(name, value) {
                let variables = setting.variables().join(" or ");
                problems
                    .push(Error::invalid(problem).hint(format!("correct or unset {variables}")));
            }
        }
        problems
    }

    /// Like [`Self::set`], but exclusions are checked and add up, so that a caller's own never lift
    /// the store's.
    pub fn set_checked(&mut self, name: &str, text: &str) -> Result<(), String> {
        if name != "capture_exclude" {
            return self.set(name, text);
        }
        let added: Vec<PathBuf> = value::SettingValue::read(text)?;
        ExcludedFolders::parse(&added)?;
        self.capture_exclude.extend(added);
        Ok(())
    }
}
