//! The commands, a module for each group.

mod advice;
mod answers;
mod call;
mod config;
mod daemon;
mod days;
mod doctor;
mod edit;
mod editor;
mod errors;
mod forget;
pub(crate) mod help;
mod ids;
mod inspect;
mod label;
mod list;
mod project;
mod remember;
mod review;
mod search;
mod sessions;
mod show;
mod transfer;
mod upkeep;
mod why;

use std::io::{Read, stdin};

use waymark_protocol::{
    Channel, IoContext, Kind, Result, limits,
    ops::{Scope, daily::Selection},
    text,
};

use crate::context::Context;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Install(crate::install::Command),
    #[command(flatten)]
    Remember(remember::Command),
    List(list::List),
    Show(show::Show),
    Edit(edit::Edit),
    #[command(flatten)]
    Forget(forget::Command),
    Why(why::Why),
    Sessions(sessions::Sessions),
    /// Print or change settings
    #[command(subcommand)]
    Config(config::Command),
    #[command(flatten)]
    Search(search::Command),
    #[command(flatten)]
    Answers(answers::Command),
    Review(review::Review),
    /// Add or remove the model that lets searches go by meaning
    #[command(subcommand)]
    Model(crate::model::Command),
    /// Link or split projects, use their files, or show a standup
    #[command(subcommand)]
    Project(project::Command),
    /// Count the records and report anything wrong with the store
    Doctor,
    #[command(flatten)]
    Upkeep(upkeep::Command),
    #[command(flatten)]
    Transfer(transfer::Command),
    ImportNative(crate::import::Command),
    Sync(crate::sync::Command),
    /// Start, stop or look at the background process
    #[command(subcommand)]
    Daemon(daemon::Command),
    Inspect(inspect::Inspect),
    Call(call::Call),
    /// Print a shell's completion script
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder, for packaging
    #[command(hide = true)]
    Man {
        dir: std::path::PathBuf,
    },
}

impl Command {
    pub(crate) fn run(self, context: &mut Context) -> Result<()> {
        // Whoever calls an operation by its name wants to hear of it in its terms.
        let is_operation = matches!(self, Self::Call(_));
        let result = self.dispatch(context);
        if is_operation { result } else { result.map_err(errors::in_own_terms) }
    }

    fn dispatch(self, context: &mut Context) -> Result<()> {
        match self {
            Self::Install(command) => {
                // A take-over carries the person's own approvals across, whoever starts it.
                if context.caller.channel == Channel::Shell {
                    context.caller.channel = Channel::Cli;
                }
                command.run(context)
            }
            Self::Remember(command) => command.run(context),
            Self::List(list) => list.run(context),
            Self::Show(show) => show.run(context),
            Self::Edit(edit) => edit.run(context),
            Self::Forget(command) => command.run(context),
            Self::Why(why) => why.run(context),
            Self::Sessions(sessions) => sessions.run(context),
            Self::Config(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::Answers(command) => command.run(context),
            Self::Review(review) => review.run(context),
            Self::Model(command) => command.run(context),
            Self::Project(command) => command.run(context),
            Self::Doctor => doctor::run(context),
            Self::Upkeep(command) => command.run(context),
            Self::Transfer(command) => command.run(context),
            Self::ImportNative(command) => command.run(context),
            Self::Sync(command) => command.run(context),
            Self::Daemon(command) => command.run(context),
            Self::Inspect(inspect) => inspect.run(context),
            Self::Call(call) => call.run(context),
            Self::Man { dir } => {
                clap_mangen::generate_to(crate::command_line(), &dir).cannot("write to", &dir)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::command_line(), "waymark", &mut script);
                crate::output::text(&String::from_utf8_lossy(&script))
            }
        }
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct ScopeFlags {
    /// A tag; repeat it for several
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// The namespace [default: the `namespace` setting]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
}

impl From<ScopeFlags> for Scope {
    fn from(ScopeFlags { tags, namespace }: ScopeFlags) -> Self {
        Self { tags: Some(tags).filter(|tags| !tags.is_empty()), namespace }
    }
}

#[derive(Debug, clap::Args)]
struct SelectionFlags {
    /// Of every project
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    days: days::Days,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl SelectionFlags {
    fn into_selection(self) -> Result<Selection> {
        let (from, before) = self.days.limits()?;
        Ok(Selection { all_projects: self.all, from, before, scope: self.scope.into() })
    }
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum KindFlag {
    Memory,
    #[value(alias = "conclusion")]
    Rule,
}

impl From<KindFlag> for Kind {
    fn from(flag: KindFlag) -> Self {
        match flag {
            KindFlag::Memory => Self::Memory,
            KindFlag::Rule => Self::Conclusion,
        }
    }
}

/// All of standard input as text, up to the size of one request.
fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let most = limits::REQUEST_BYTES as u64 + 1;
    stdin().take(most).read_to_end(&mut bytes).cannot("read", "standard input".as_ref())?;
    if bytes.len() > limits::REQUEST_BYTES {
        return Err(limits::request_too_large());
    }
    Ok(text::decode(&bytes).replace("\r\n", "\n"))
}
