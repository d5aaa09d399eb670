//! The records that one event leaves, and saving each of them once.

use std::{path::Path, sync::mpsc, time::Duration};

use waymark_protocol::{
    Error, Record, Result, Settings, Timestamp,
    capture::{
        self, Harness, Role, Turn,
        health::{self, FailureKind},
    },
    ids,
    ops::{
        Scope,
        hooks::{HookEvent, Moment, ToolCall},
    },
    paths,
    record::{Activity, FilesChanged, Origin, RecallActivity, ToolActivity, Trigger},
    redact, tags, text,
};

use super::injection::Injection;
use crate::{
    call::Call, citations, exclusion::Exclusion, gate::Changes, project::Project, store::Stamping,
};

pub(super) struct Capture {
    session: String,
    source: String,
    turn: Option<String>,
    at: Timestamp,
    /// The prompt, the answer or the tool call.
    happened: Option<Record>,
    recall: Option<Record>,
}

/// A prompt as it would be captured.
pub(super) fn as_prompt(text: &str, at: Timestamp) -> Option<Record> {
    Turn { harness: "", session: "", role: Role::User, text, at }.record()
}

impl Capture {
    pub(super) fn new(call: &Call, event: &HookEvent, at: Timestamp) -> Result<Self> {
        let session = call.caller.session.clone().ok_or_else(|| {
            Error::invalid("a hook event must name its session")
                .hint("send the Waymark-Session header")
        })?;
        let source = call.caller.harness.clone().unwrap_or_else(|| "hook".into());
        let mut capture =
            Self { session, source, turn: event.turn.clone(), at, happened: None, recall: None };
        let said = |role| {
            Turn {
                harness: &capture.source,
                session: &capture.session,
                role,
                text: &event.text,
                at,
            }
            .record()
        };
        capture.happened = match event.moment {
            Moment::Prompt => said(Role::User),
            Moment::Answer | Moment::Stop => said(Role::Assistant),
            Moment::Tool => event.tool.clone().map(|tool| capture.tool_record(call, tool)),
            Moment::Start | Moment::Resume | Moment::Compacted | Moment::Compacting => None,
        };
        Ok(capture)
    }

    pub(super) fn session(&self) -> &str {
        &self.session
    }

    pub(super) fn at(&self) -> Timestamp {
        self.at
    }

    pub(super) fn happened(&self) -> Option<&Record> {
        self.happened.as_ref()
    }

    /// The prompt or the answer, cleaned and redacted.
    pub(super) fn said(&self) -> Option<&Record> {
        self.happened().filter(|record| record.activity.is_none())
    }

    /// Logs what was injected. A compaction is logged in any case, for a daemon that restarts.
    pub(super) fn add_recall(
        &mut self,
        event: &HookEvent,
        trigger: Trigger,
        injection: &Injection,
    ) {
        let injected = injection.injected();
        if injected.is_empty() && trigger != Trigger::Compaction {
            return;
        }
        let query_hash = ids::sha256_hex(self.happened().map_or("", |record| &record.text));
        let text = format!("Injected {}", text::counted(injected.len(), "memory"));
        let identity = ["recall", &event.at.to_string(), &query_hash.clone()];
        let recall = RecallActivity {
            query_hash,
            memory_ids: injected.iter().map(|item| item.id.clone()).collect(),
            memory_count: injected.len(),
            trigger: Some(trigger),
            injected,
            ..RecallActivity::default()
        };
        self.recall = Some(self.activity_record(&identity, text, Activity::Recall(recall)));
    }

    /// Like [`Self::save`], but stops waiting after `patience`. The write goes on regardless.
    pub(super) fn save_within(self, call: &Call, patience: Option<Duration>) -> Result<()> {
        let Some(patience) = patience.filter(|_| self.has_work(call)) else {
            return self.save(call);
        };
        let (call, (finished, outcome)) = (call.fork()?, mpsc::channel());
        let runtime = tokio::runtime::Handle::try_current().map_err(Error::internal)?;
        runtime.spawn_blocking(move || finished.send(self.save(&call)));
        outcome.recv_timeout(patience).unwrap_or_else(|_| {
            Err(Error::unavailable("the store is slow to take writes").hint("run `waymark status`"))
        })
    }

    /// Saves what the store does not have yet, unless the caller is excluded from capture.
    pub(super) fn save(self, call: &Call) -> Result<()> {
        if !self.has_work(call) {
            return self.report_unreadable_settings(call);
        }
        let namespace = call.namespace(&Scope::default())?;
        let is_capture = self.happened.is_some();
        // A turn that names a file is not injected once that file is gone.
        let cited = self.said().map(|said| citations::take(call, &[], &said.text));
        call.write(|changes| {
            for mut record in [self.happened, self.recall].into_iter().flatten() {
                let Some(id) = unused_id(changes, &record, self.turn.as_deref())? else { continue };
                record.id = id;
                record.meta.origin = Some(Origin { turn: self.turn.clone(), ..call.origin() });
                record
                    .tags
                    .extend(namespace.iter().map(|name| format!("{}{name}", tags::NAMESPACE)));
                Project::assign(call.project.as_ref(), &mut record);
                if let Some(cited) = cited.as_ref().filter(|_| record.activity.is_none()) {
                    cited.attach(&mut record);
                }
                changes.put_foreign(record, Stamping::KeepTimes)?;
            }
            Ok(())
        })?;
        if let Some(harness) = Harness::named(&self.source).filter(|_| is_capture)
            && let Err(error) = health::note_capture(call.daemon.store.paths(), harness)
        {
            tracing::warn!(%error, "cannot note a capture");
        }
        Ok(())
    }

    /// Nothing is captured while the settings cannot be read, and that must not go unnoticed.
    fn report_unreadable_settings(&self, call: &Call) -> Result<()> {
        let (config, store) = (call.daemon.config.current(), call.daemon.store.paths());
        let may_be_why =
            self.happened.is_some() && !config.settings.capture && !config.problems.is_empty();
        match Harness::named(&self.source)
            .filter(|_| may_be_why)
            .map(|harness| (harness, Settings::read(&store.config())))
        {
            Some((harness, Err(error))) => {
                health::note_failure(store, harness, FailureKind::Lost, &error, Timestamp::now())
            }
            _ => Ok(()),
        }
    }

    /// Whether there is anything to save that may be saved.
    pub(super) fn has_work(&self, call: &Call) -> bool {
        // Asked first, so that a session's start in an excluded folder is noted too.
        Exclusion::allows_capture(call) && (self.happened.is_some() || self.recall.is_some())
    }

    fn tool_record(&self, call: &Call, mut tool: ToolCall) -> Record {
        tool.reduce(call.settings.capture_tool_outputs);
        let hashes = tool.hashes.unwrap_or_default();
        let changed_files: Vec<String> =
            tool.changed_files.iter().map(|file| in_checkout(call, file)).collect();
        let subject =
            if tool.command.is_empty() { changed_files.join(" ") } else { tool.command.clone() };
        let text = text::preview(&format!("Tool {} {subject}", tool.name), 200);
        let identity = [
            "tool",
            &tool.call_id.clone(),
            &tool.name.clone(),
            &hashes.input.clone().unwrap_or_default(),
        ];
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        let activity = ToolActivity {
            tool_name: tool.name,
            status: tool.status,
            files_changed: tool.files_changed.map_or(FilesChanged::Unknown, FilesChanged::Known),
            call_id: given(tool.call_id),
            command_preview: given(tool.command),
            command_hash: hashes.command,
            input_preview: given(tool.input),
            input_hash: hashes.input,
            output_preview: given(tool.output),
            output_hash: hashes.output,
            exit_code: tool.exit_code,
            duration_ms: tool.duration_ms,
            changed_files,
            ..ToolActivity::default()
        };
        let previews =
            [&activity.command_preview, &activity.input_preview, &activity.output_preview];
        let was_redacted =
            previews.into_iter().flatten().any(|preview| preview.contains(redact::PLACEHOLDER));
        let mut record = self.activity_record(&identity, text, Activity::Tool(Box::new(activity)));
        record.add_tag(tags::ROLE_TOOL);
        record.tags.extend(was_redacted.then(|| tags::REDACTED.to_owned()));
        record
    }

    fn activity_record(&self, identity: &[&str], text: String, activity: Activity) -> Record {
        let session = tags::session(&self.session);
        let place = [session.as_str(), self.turn.as_deref().unwrap_or_default()];
        Record {
            id: ids::derived_id(place.iter().chain(identity)),
            text,
            tags: vec![tags::ACTIVITY.to_owned(), session],
            source: self.source.clone(),
            created_at: self.at,
            updated_at: self.at,
            activity: Some(activity),
            ..Record::default()
        }
    }
}

/// `None` if the record is there already, or was and has been removed. A text that was said in other
/// turns of the session gets the next id in line.
fn unused_id(
    changes: &Changes<'_, '_>,
    record: &Record,
    turn: Option<&str>,
) -> Result<Option<String>> {
    let mut times_before = 0;
    loop {
        let id = capture::repeat_id(&record.id, times_before);
        let Some(saved) = changes.get(&id)? else { return Ok(Some(id)) };
        let its_turn = saved.meta.origin.and_then(|origin| origin.turn);
        if its_turn.as_deref().zip(turn).is_none_or(|(its, ours)| its == ours) {
            return Ok(None);
        }
        times_before += 1;
    }
}

/// The path from the top of the checkout, with `/` between its parts. One outside stays absolute.
fn in_checkout(call: &Call, file: &str) -> String {
    let path = call.caller.folder.clone().unwrap_or_default().join(file);
    let path = paths::real_path(&path).unwrap_or(path);
    match call.checkout.as_ref().and_then(|checkout| path.strip_prefix(&checkout.root).ok()) {
        Some(inside) => {
            inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        }
        None => path.to_string_lossy().into_owned(),
    }
}
