//! The records that one event leaves.

use waymark_capture::{Role, Turn};
use waymark_engine::project::{Project, RepoPath};
use waymark_protocol::{
    Error, Record, Result, SessionId, Timestamp, ids,
    ops::hooks::{HookEvent, Moment, ToolCall},
    record::{
        Activity, FacetData, FilesChanged, Injected, Origin, RecallActivity, Remedy, ToolActivity,
        ToolStatus, Trigger,
    },
    tags, text,
};

use crate::{call::Call, citations, exclusion::Exclusion};

pub(super) struct Capture {
    session: SessionId,
    source: String,
    turn: Option<String>,
    at: Timestamp,
    /// The prompt, the answer or the tool call.
    happened: Option<Record>,
    recall: Option<Record>,
    remedies: Vec<Record>,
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
        let mut capture = Self {
            session,
            source,
            turn: event.turn.clone(),
            at,
            happened: None,
            recall: None,
            remedies: Vec::new(),
        };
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
            Moment::Start
            | Moment::Resume
            | Moment::Compacted
            | Moment::Compacting
            | Moment::SubagentStart => None,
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
        subagent: Option<String>,
        injected: Vec<Injected>,
    ) {
        let trigger = trigger(event);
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
            subagent,
            ..RecallActivity::default()
        };
        self.recall = Some(self.activity_record(&identity, text, Activity::Recall(recall)));
    }

    /// Each has one id in its project, so it is saved once, and stays forgotten if it is forgotten.
    pub(super) fn add_remedies(&mut self, call: &Call, remedies: Vec<Remedy>) -> Result<()> {
        let project = call.project.as_ref().map_or("", |project| &project.stamp.id);
        let namespace = call.settings.namespace.as_deref().unwrap_or_default();
        for remedy in remedies {
            let mut record = Record {
                id: ids::derived_id([
                    Remedy::NAME,
                    project,
                    namespace,
                    &remedy.error,
                    &remedy.worked,
                ])
                .into(),
                text: format!("`{}` failed, and then `{}` worked.", remedy.failed, remedy.worked),
                tags: vec![tags::ROLE_TOOL.to_owned(), tags::session(&self.session)],
                source: self.source.clone(),
                created_at: self.at,
                updated_at: self.at,
                ..Record::default()
            };
            record.set_facet(&remedy)?;
            self.remedies.push(record);
        }
        Ok(())
    }

    /// The records to save, in their project and namespace. None if the caller is excluded.
    pub(super) fn into_records(self, call: &Call) -> Result<Vec<Record>> {
        if !self.has_work(call) {
            return Ok(Vec::new());
        }
        let namespace = call.own_namespace()?;
        let mut records: Vec<Record> =
            [self.happened, self.recall].into_iter().flatten().chain(self.remedies).collect();
        let origin = call.origin();
        for record in &mut records {
            let is_of_the_turn = record.facet_name().is_none();
            record.meta.origin = Some(Origin {
                turn: if is_of_the_turn { self.turn.clone() } else { None },
                ..origin.clone()
            });
            record.tags.extend(namespace.iter().map(|name| format!("{}{name}", tags::NAMESPACE)));
            Project::assign(call.project.as_ref(), record);
            if record.activity.is_none() && is_of_the_turn {
                // A turn that names a file is not injected once that file is gone.
                citations::take(call, &[], &record.text).attach(record);
            }
        }
        Ok(records)
    }

    /// Whether there is anything to save that may be saved.
    pub(super) fn has_work(&self, call: &Call) -> bool {
        // Asked first, so that a session's start in an excluded folder is noted too.
        Exclusion::allows_capture(call) && (self.happened.is_some() || self.recall.is_some())
    }

    fn tool_record(&self, call: &Call, mut tool: ToolCall) -> Record {
        waymark_capture::reduce(&mut tool, call.settings.capture_tool_outputs);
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
        let was_redacted = previews
            .into_iter()
            .flatten()
            .any(|preview| preview.contains(waymark_redact::PLACEHOLDER));
        let mut record = self.activity_record(&identity, text, Activity::Tool(Box::new(activity)));
        record.add_tag(tags::ROLE_TOOL);
        record.tags.extend(was_redacted.then(|| tags::REDACTED.to_owned()));
        record
    }

    fn activity_record(&self, identity: &[&str], text: String, activity: Activity) -> Record {
        let session = tags::session(&self.session);
        let place = [session.as_str(), self.turn.as_deref().unwrap_or_default()];
        Record {
            id: ids::derived_id(place.iter().chain(identity)).into(),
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

/// A tool's relative path is from the folder that it ran in, even if the file is gone by now.
fn in_checkout(call: &Call, file: &str) -> String {
    RepoPath::stored(call.checkout.as_ref(), &call.caller.resolve(file).to_string_lossy())
}

fn trigger(event: &HookEvent) -> Trigger {
    match event.moment {
        Moment::Start | Moment::Resume => Trigger::SessionStart,
        Moment::Compacted | Moment::Compacting => Trigger::Compaction,
        Moment::SubagentStart => Trigger::SubagentStart,
        Moment::Tool
            if event.tool.as_ref().is_some_and(|tool| tool.status == ToolStatus::Success) =>
        {
            Trigger::File
        }
        Moment::Tool => Trigger::ToolFailure,
        Moment::Prompt | Moment::Answer | Moment::Stop => Trigger::Prompt,
    }
}
