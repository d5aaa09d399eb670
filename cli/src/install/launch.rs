//! How a harness is to run the shim: the command, and which tools need the person's consent.

use std::path::PathBuf;

use waymark_protocol::{
    Harness, Result, StorePaths,
    catalogue::{Effect, Spec, ToolSelection},
    paths,
};

use crate::locate::{installed_program, on_path, path_text};

/// The name under which the shim is registered, and with which harnesses prefix its tools.
pub(super) const SERVER_NAME: &str = "waymark";

pub(super) struct Launch {
    pub(super) shim: String,
    /// `--store DIR`, unless it is the default.
    pub(super) store_args: Vec<String>,
    tool_list: String,
    offered: ToolSelection,
    all: ToolSelection,
    destructive: ToolSelection,
}

impl Launch {
    pub(super) fn new(store: &StorePaths, tools: &[String]) -> Result<Self> {
        let store_args = if *store == StorePaths::default_store()? {
            Vec::new()
        } else {
            vec!["--store".into(), path_text(store.dir())?]
        };
        let tool_list = tools.join(",");
        Ok(Self {
            shim: path_text(&installed_program("waymark-shim")?)?,
            store_args,
            offered: ToolSelection::parse(&tool_list)?,
            all: ToolSelection::parse("all")?,
            destructive: ToolSelection::parse(ToolSelection::DESTRUCTIVE)?,
            tool_list,
        })
    }

    /// A harness that cannot be told to ask is not offered the tools that need consent. The shim
    /// picks them by their effect, so that those of a later release stay out too.
    pub(super) fn server_args(&self, harness: Harness) -> Vec<String> {
        let mut args = self.store_args.clone();
        if !harness.facts().can_ask {
            args.push(format!("--tools={},-{}", self.tool_list, ToolSelection::DESTRUCTIVE));
        }
        args
    }

    /// Whether a program, as a person has written it in a settings file, is this very shim.
    pub(super) fn is_shim(&self, program: &str) -> bool {
        let real = |path: PathBuf| dunce::canonicalize(path).ok();
        program_at(program)
            .and_then(real)
            .is_some_and(|found| Some(found) == real(self.shim.clone().into()))
    }

    pub(super) fn hook_words(&self, harness: Harness) -> Vec<String> {
        let command = [self.shim.clone(), "hook".into(), harness.name().into()];
        command.into_iter().chain(self.store_args.clone()).collect()
    }

    /// What a person types to connect the harness to this store.
    pub(super) fn install_command(&self, harness: Harness) -> String {
        command_line(
            ["waymark".into(), "install".into(), harness.name().into()]
                .iter()
                .chain(&self.store_args),
        )
    }

    /// The offered tools that only read or add.
    pub(super) fn allowed(&self) -> impl Iterator<Item = &'static str> {
        names(&self.offered, only_reads_or_adds)
    }

    /// The tools that approve, reject or delete. Those of every set are listed, since a set can be
    /// turned on without a new install.
    pub(super) fn needing_consent(&self) -> impl Iterator<Item = &'static str> {
        self.destructive.tools().iter().map(|tool| tool.name)
    }

    /// Every tool that does more than read or add, for harnesses that would otherwise just run them.
    pub(super) fn not_allowed(&self) -> impl Iterator<Item = &'static str> {
        names(&self.all, |effect| !only_reads_or_adds(effect))
    }
}

/// The words as one line for the shell that runs a harness's hooks.
pub(super) fn command_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = if cfg!(windows) { quote_for_windows } else { quote_for_posix };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A path that a person has written, with the home folder filled in. `None` if it has another variable.
pub(super) fn expanded(path: &str) -> Option<PathBuf> {
    let homes = ["$HOME", "${HOME}", "%USERPROFILE%", "${userHome}", "{env:HOME}"];
    let below_home = homes.iter().find_map(|home| path.strip_prefix(home));
    let path = below_home.map_or(path.to_owned(), |rest| format!("~{rest}"));
    if path.contains(['$', '%', '`']) { None } else { paths::expand_home(path.as_ref()).ok() }
}

/// The file that such a path, or a name on the `PATH`, stands for.
pub(super) fn program_at(program: &str) -> Option<PathBuf> {
    expanded(program)
        .and_then(|path| if path.is_absolute() { Some(path) } else { on_path(program).next() })
}

/// The name of the program at a path of any platform, without its ending.
pub(super) fn program_name(path: &str) -> &str {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    file.trim_end_matches(".exe").trim_end_matches(".cmd")
}

fn quote_for_posix(word: &str) -> String {
    // Only a NUL cannot be quoted, and `path_text` lets none through.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// A hook may be run by Git Bash, cmd or PowerShell. PowerShell takes a line that opens with a
/// quotation mark for a string, so each folder's name is quoted by itself, which all three accept.
fn quote_for_windows(word: &str) -> String {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c));
    let quote = |name: &str| if is_plain(name) { name.to_owned() } else { format!("\"{name}\"") };
    word.split(['/', '\\']).map(quote).collect::<Vec<_>>().join("/")
}

fn names(tools: &ToolSelection, wanted: fn(Effect) -> bool) -> impl Iterator<Item = &'static str> {
    tools.tools().iter().filter(move |tool| wanted(tool.effect)).map(|tool: &&Spec| tool.name)
}

fn only_reads_or_adds(effect: Effect) -> bool {
    matches!(effect, Effect::Read | Effect::Add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_with_a_space_is_one_word_that_opens_without_a_quote() {
        let quoted = quote_for_windows(r"C:\Users\Test User\.cargo\bin\waymark-shim.exe");
        assert_eq!(quoted, r#"C:/Users/"Test User"/.cargo/bin/waymark-shim.exe"#);
        assert_eq!(program_name(&shlex::split(&quoted).unwrap()[0]), "waymark-shim");
    }
}
