//! Two memory servers from npm, run on the same records and queries.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::json;

use crate::{Bench, agent::Event, data::Document, mcp::Server, waymark::succeed};

const PROJECT: &str = "bench";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    ServerMemory,
    ProjectMemory,
}

pub struct Peer {
    kind: Kind,
    pub name: &'static str,
    script: PathBuf,
}

/// A peer with a store of its own.
pub struct Seeded<'a> {
    peer: &'a Peer,
    folder: tempfile::TempDir,
}

/// Installs both without their optional parts, so project-memory-mcp has no embedding model.
pub fn install(folder: &Path) -> Result<Vec<Peer>> {
    let packages =
        ["@modelcontextprotocol/server-memory@2026.8.31", "@kaaustubh/project-memory-mcp@1.11.1"];
    let mut npm = Command::new("npm");
    npm.args(["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--prefix"])
        .arg(folder);
    succeed(npm.args(packages)).context("cannot install the peers; --no-peers leaves them out")?;
    let peer =
        |kind, name, script| Peer { kind, name, script: folder.join("node_modules").join(script) };
    Ok(vec![
        peer(
            Kind::ServerMemory,
            "server-memory",
            "@modelcontextprotocol/server-memory/dist/index.js",
        ),
        peer(Kind::ProjectMemory, "project-memory-mcp", "@kaaustubh/project-memory-mcp/index.js"),
    ])
}

impl Peer {
    pub fn has_prompt_hook(&self) -> bool {
        self.kind == Kind::ProjectMemory
    }

    pub fn seed(&self, bench: &Bench, documents: &[Document]) -> Result<Seeded<'_>> {
        let folder = bench.folder()?;
        let project = folder.path().join(PROJECT);
        fs::create_dir(&project)?;
        fs::write(project.join("AGENTS.md"), "# Bench\n")?;
        let line = |Document { id, text, .. }: &Document| match self.kind {
            Kind::ServerMemory => {
                json!({"type": "entity", "name": id, "entityType": "note", "observations": [text]})
            }
            Kind::ProjectMemory => {
                json!({"id": id, "date": "2024-01-01", "status": "resolved", "symptom": text})
            }
        };
        let lines: String =
            documents.iter().map(|document| line(document).to_string() + "\n").collect();
        fs::write(project.join("issues.jsonl"), lines)?;
        Ok(Seeded { peer: self, folder })
    }
}

impl Seeded<'_> {
    pub fn start(&self) -> Result<Server> {
        Server::start(&mut self.command())
    }

    pub fn search(&self, server: &mut Server, query: &str) -> Result<String> {
        match self.peer.kind {
            Kind::ServerMemory => server.call("search_nodes", json!({"query": query})),
            Kind::ProjectMemory => server.call("search_issues", json!({"query": query})),
        }
    }

    pub fn save(
        &self,
        server: &mut Server,
        Document { id, text, .. }: &Document,
    ) -> Result<String> {
        match self.peer.kind {
            Kind::ServerMemory => {
                let entity = json!({"name": id, "entityType": "note", "observations": [text]});
                server.call("create_entities", json!({"entities": [entity]}))
            }
            Kind::ProjectMemory => {
                server.call("log_issue", json!({"project": PROJECT, "symptom": text}))
            }
        }
    }

    pub fn prompt_hook(&self, prompt: &str) -> Result<String> {
        let mut command = self.command();
        command.arg("recall");
        Event::UserPromptSubmit { prompt }.send_in_new_session(command)
    }

    fn command(&self) -> Command {
        let (root, project) = (self.folder.path(), self.folder.path().join(PROJECT));
        let mut command = Command::new("node");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", root).env("PROJECT_MEMORY_ROOT", root);
        command.env("MEMORY_FILE_PATH", project.join("issues.jsonl"));
        command.arg(&self.peer.script).current_dir(project);
        command
    }
}
