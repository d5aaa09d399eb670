//! What stands behind the checkpoint tools.

use std::sync::Arc;

use waymark_engine::semantic;
use waymark_protocol::{
    Result, Timestamp,
    catalogue::{self, ToolSet},
    model,
    ops::checkpoints::{
        CodexDiagnostics, CoverageState, Diagnostics, EffectiveConfig, VectorCoverage,
    },
};

use super::project_path;
use crate::{call::Call, daemon::Daemon};

struct StartedAt(Timestamp);

impl Default for StartedAt {
    fn default() -> Self {
        Self(Timestamp::now())
    }
}

pub(in crate::features) fn start(daemon: &Arc<Daemon>) {
    daemon.state::<StartedAt>();
}

pub(super) fn diagnose(call: &Call, _: CodexDiagnostics) -> Result<Diagnostics> {
    // This read is also what shows that the storage is reachable.
    let pending = call.read(|snapshot| Ok(semantic::pending(snapshot)))?;
    let has_model = model::is_installed(call.daemon.store.paths());
    let tools = catalogue::all().filter(|spec| spec.sets.contains(&ToolSet::Checkpoints));
    Ok(Diagnostics {
        adapter: "codex".into(),
        adapter_version: "1".into(),
        pid: std::process::id(),
        started_at: call.daemon.state::<StartedAt>().0.seconds(),
        project_path: project_path(call),
        capabilities: tools.map(|spec| spec.name.to_owned()).collect(),
        storage: "reachable".into(),
        automatic_capture: false,
        memory_reinforcement: false,
        connection_scope:
            "This describes the daemon behind this connection, not what a harness has registered."
                .into(),
        effective_config: EffectiveConfig {
            storage_backend: "jsonl".into(),
            embedding_model: has_model.then(|| model::REPOSITORY.into()),
            embedding_backend: has_model.then(|| "rten".into()),
            dormant_mode: "off".into(),
        },
        ann: VectorCoverage {
            enabled: has_model,
            basis: "searchable records that have no vector yet; the daemon fills them in by itself"
                .into(),
            state: match pending {
                _ if !has_model => CoverageState::Disabled,
                0 => CoverageState::CoverageMatches,
                _ => CoverageState::CoverageMismatch,
            },
            missing_vectors: has_model.then_some(pending),
        },
    })
}
