//! Moving memory between files and the store.

use std::{
    fs::File,
    io::{IsTerminal, stdin},
    path::PathBuf,
};

use waymark_protocol::{
    Error, IoContext, Result, ops::transfer::ExportMemory, paths, tags, text::counted,
};

use super::{KindFlag, ScopeFlags};
use crate::{
    context::Context,
    import::ingest::{Source, ingest},
    transfer::{self, Import, Options},
};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Write records to a file that Waymark and Pathmark can import
    Export {
        /// The file to write, or a folder to write it in
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        scope: ScopeFlags,
        /// Only rules, or only all else
        #[arg(long)]
        kind: Option<KindFlag>,
        /// Also deleted, expired and purged records, so that `import --merge` can carry the deletes
        #[arg(long)]
        include_deleted: bool,
        /// Encrypt it with the passphrase in WAYMARK_EXPORT_KEY
        #[arg(long)]
        encrypted: bool,
    },
    /// Bring in an export, a backup or a memory.jsonl
    ///
    /// It makes a backup first, and takes all of the file or nothing.
    Import {
        /// The file; an encrypted one needs WAYMARK_EXPORT_KEY
        file: PathBuf,
        /// Also take later states of records that are here: edits, approvals and deletes
        #[arg(long)]
        merge: bool,
        /// The namespace for records that have none
        #[arg(long, value_name = "NAME")]
        namespace: Option<String>,
        /// Only say what would happen
        #[arg(long)]
        dry_run: bool,
    },
    /// Save a conversation as a session of this project
    ///
    /// It takes a JSON array, an object with `messages`, or one message a line. A message has `role`,
    /// `text` or `content`, and may have `sessionId` and `createdAt`. It also takes a transcript file
    /// of Claude Code, Codex or Gemini CLI, and the output of `opencode export`. A rerun adds nothing.
    Ingest {
        /// The file [default: standard input]
        file: Option<PathBuf>,
        /// The program that had the conversation
        #[arg(long, value_name = "NAME", default_value = "ingest", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        client: String,
        #[command(flatten)]
        scope: ScopeFlags,
        /// Only say what would happen
        #[arg(long)]
        dry_run: bool,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Export { output, scope, kind, include_deleted, encrypted } => {
                let scope = scope.into();
                let kind = kind.map(Into::into);
                let request =
                    ExportMemory { destination: output, scope, kind, include_deleted, encrypted };
                context.print_for_scripts(&transfer::export(context, &request)?, |exported| {
                    format!(
                        "Wrote {} to {}",
                        counted(exported.record_count, "record"),
                        exported.file.display()
                    )
                })
            }
            Self::Import { file, merge, namespace, dry_run } => {
                let mut import = Import::begin(
                    context,
                    Options { dry_run, merge, namespace, ..Options::default() },
                )?;
                transfer::import_file(&mut import, &paths::expand_home(&file)?)?;
                context.print_for_scripts(&import.finish()?, transfer::describe)
            }
            Self::Ingest { file, client, scope, dry_run } => {
                let namespace = scope.namespace.or(context.settings().namespace);
                // It only adds, and may run after every conversation, so it makes no backup.
                let options =
                    Options { dry_run, namespace, skip_backup: true, ..Options::default() };
                let mut import = Import::begin(context, options)?;
                let mut tags = scope.tags;
                tags.retain(|tag| !tags::is_reserved(&tag.trim().to_lowercase()));
                let source = Source { client: &client, tags: &tags };
                match file.filter(|file| file != "-") {
                    Some(path) => {
                        let file = File::open(&path).cannot("read", &path)?;
                        import
                            .progress()
                            .set_length(file.metadata().map_or(0, |found| found.len()));
                        ingest(context, &mut import, source, file, &path)?;
                    }
                    None if stdin().is_terminal() => {
                        return Err(Error::invalid("there is nothing to ingest")
                            .hint("name a file, or pipe the messages in"));
                    }
                    None => {
                        ingest(context, &mut import, source, stdin(), "standard input".as_ref())?
                    }
                }
                context.print_for_scripts(&import.finish()?, transfer::describe)
            }
        }
    }
}
