//! A Waymark of its own: a home folder, a store and one project.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use waymark_protocol::{StorePaths, Timestamp, control::DaemonStatus, model, tags};

use crate::{Bench, agent::Event, data::Document, mcp::Server};

const PROJECT: &str = "bench";

pub struct Waymark {
    home: tempfile::TempDir,
    programs: PathBuf,
    pub paths: StorePaths,
    has_deadline: bool,
}

impl Waymark {
    pub fn new(bench: &Bench, documents: &[Document]) -> Result<Self> {
        let home = bench.folder()?;
        // Without a repository of its own, the folder would be part of the one this was built in.
        let git = home.path().join(PROJECT).join(".git");
        fs::create_dir_all(&git)?;
        fs::write(git.join("HEAD"), "ref: refs/heads/main\n")?;
        let paths = StorePaths::at(&home.path().join(".waymark"))?;
        paths.create()?;
        write_records(&paths.log(), documents)?;
        Ok(Self { home, programs: bench.programs.clone(), paths, has_deadline: true })
    }

    /// For measuring what is said, which must not depend on how busy the machine is.
    pub fn without_deadline(mut self) -> Self {
        self.has_deadline = false;
        self
    }

    pub fn project(&self) -> PathBuf {
        self.home.path().join(PROJECT)
    }

    /// Stops the daemon's clock at this time. It needs [`Self::without_deadline`].
    pub fn set_clock(&self, time: Timestamp) -> Result<()> {
        let new = self.home.path().join("clock.new");
        fs::write(&new, time.to_string())?;
        Ok(fs::rename(new, self.home.path().join("clock"))?)
    }

    pub fn shim(&self) -> Result<Server> {
        Server::start(&mut self.command("waymark-shim"))
    }

    pub fn prompt_hook(&self, prompt: &str) -> Result<String> {
        Event::UserPromptSubmit { prompt }.send_in_new_session(self.hook())
    }

    pub fn cli(&self) -> Command {
        self.command("waymark")
    }

    /// Starts the daemon if it is not running.
    pub fn start(&self) -> Result<DaemonStatus> {
        Ok(serde_json::from_slice(&succeed(self.cli().args(["daemon", "start", "--json"]))?)?)
    }

    pub fn daemon_pid(&self) -> Result<u32> {
        self.start()?.pid.context("the daemon has no process id")
    }

    pub fn stop(&self) -> Result<()> {
        succeed(self.cli().args(["daemon", "stop"])).map(drop)
    }

    /// Installs the model, and gives the folder that holds it.
    pub fn fetch_model(&self, from: Option<&Path>) -> Result<PathBuf> {
        let mut command = self.cli();
        // A download needs the caller's proxy and certificates.
        command
            .envs(std::env::vars_os())
            .arg("--store")
            .arg(self.paths.dir())
            .args(["model", "install"]);
        if let Some(from) = from {
            command.arg("--from").arg(std::path::absolute(from)?);
        }
        succeed(&mut command)?;
        Ok(model::folder(&self.paths))
    }

    /// Installs the model and waits until every record has its vector.
    pub fn embed_all(&self, model: &Path) -> Result<()> {
        self.fetch_model(Some(model))?;
        self.settle()
    }

    /// Opens the project, and waits until the daemon has nothing left to do.
    pub fn settle(&self) -> Result<()> {
        Event::START.send_in_new_session(self.hook())?;
        let is_busy = |status: DaemonStatus| {
            [status.pending_embeddings, status.pending_history].iter().any(|count| *count > Some(0))
        };
        while is_busy(self.start()?) {
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    pub fn git(&self) -> Command {
        self.isolated("git".into())
    }

    pub fn hook(&self) -> Command {
        let mut command = self.command("waymark-shim");
        command.args(["hook", "claude-code"]);
        command
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.isolated(self.programs.join(program));
        if !self.has_deadline {
            command.env("WAYMARK_TEST_HOOK_MILLIS", "60000");
            command.env("WAYMARK_TEST_CLOCK", self.home.path().join("clock"));
        }
        command
    }

    fn isolated(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.home.path()).env("USERPROFILE", self.home.path());
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.current_dir(self.project());
        command
    }
}

impl Drop for Waymark {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

pub fn search(shim: &mut Server, query: &str) -> Result<String> {
    shim.call("search_memory", json!({"query": query, "limit": 10}))
}

/// Writes the documents as Pathmark records of the one project.
pub fn write_records(file: &Path, documents: &[Document]) -> Result<()> {
    let mut writer = BufWriter::new(File::create(file)?);
    for document in documents {
        writeln!(writer, "{}", line_of(document))?;
    }
    Ok(writer.into_inner()?.sync_all()?)
}

pub fn line_of(document: &Document) -> String {
    let mut labels = vec![format!("{}{PROJECT}", tags::PROJECT)];
    if let Some(session) = &document.session {
        labels.extend([tags::session(session), tags::ROLE_USER.into()]);
    }
    let record = json!({
        "id": document.id,
        "kind": if document.is_conclusion { "conclusion" } else { "memory" },
        "text": document.text,
        "tags": labels,
        "source": "benchmark",
        "createdAt": document.created_at,
        "updatedAt": document.created_at,
    });
    record.to_string()
}

/// What a program printed, if it succeeded.
pub fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
