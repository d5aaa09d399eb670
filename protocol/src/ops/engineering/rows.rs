//! The facets of engineering memory. Each has a `text`, by which ordinary search finds its record.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    RecordId, Timestamp,
    json::Object,
    record::{Behaviour, FacetData},
    view::Checks,
};

/// A facet as results show it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Row<T> {
    /// The record's id, for `delete_memory`. Absent if the row is worked out rather than stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<RecordId>,
    #[serde(flatten)]
    pub fields: T,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Whether its text tries to instruct the reader. If so, it is never injected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub quarantined: bool,
    #[serde(flatten)]
    pub checks: Checks,
}

impl<T> Row<T> {
    /// A row that no record holds.
    pub fn derived(fields: T, time: Timestamp) -> Self {
        Self {
            id: None,
            fields,
            created_at: time,
            updated_at: time,
            quarantined: false,
            checks: Checks::default(),
        }
    }
}

/// Where a row's content comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Provenance {
    pub source: String,
    pub confidence: String,
    pub notes: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fact {
    pub category: String,
    pub fact_key: String,
    pub fact_value: String,
    pub source_path: String,
    /// 0 or 1.
    pub verified: u8,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    pub status: String,
    pub summary: String,
    pub completed: String,
    pub blockers: String,
    pub next_steps: String,
    pub verification: String,
    /// The turn summary that an automatic row was worked out from.
    pub source_turn_path: String,
    pub session_id: String,
    pub turn_id: String,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    #[default]
    Build,
    Flash,
    Monitor,
    Clean,
    Test,
    Reset,
}

/// A command that is stored and never run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ActionConfig {
    pub action: Action,
    pub command: Vec<String>,
    pub cwd: String,
    pub device_id: String,
    pub framework: String,
    pub config_path: String,
    pub timeout_ms: Option<u32>,
    pub risk: String,
    /// 0 or 1.
    pub verified: u8,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Interface {
    pub name: String,
    pub interface_type: String,
    pub uart_no: String,
    pub baud_rate: String,
    pub tx_pin: String,
    pub rx_pin: String,
    pub protocol: String,
    pub settings: Object,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pin {
    pub board: String,
    pub peripheral: String,
    pub signal: String,
    pub gpio: String,
    pub net_name: String,
    pub connector: String,
    pub direction: String,
    pub level: String,
    pub pull: String,
    /// 0 or 1.
    pub verified: u8,
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// A note with a title. The record's text is the title, a blank line and the body.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EngineeringNote {
    pub title: String,
    /// Its path for the file tools. If empty, one is made from its time and title.
    pub path: String,
}

/// A shared document that seems to be about the project. Its content is never read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resource {
    pub resource_path: String,
    pub resource_root: String,
    pub name: String,
    pub extension: String,
    pub resource_type: String,
    pub size_bytes: u64,
    pub mtime: Timestamp,
    pub matched_alias: String,
    pub match_score: u32,
    /// `scan` or `turn`.
    pub source: String,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// 0 or 1.
    pub exists_now: u8,
}

impl Default for Provenance {
    fn default() -> Self {
        Self { source: "manual".into(), confidence: "manual".into(), notes: String::new() }
    }
}

crate::json::named_as_in_json!(Action);

impl Fact {
    pub fn text(&self) -> String {
        let head = format!("{} {}: {}", self.category, self.fact_key, self.fact_value);
        describe(
            head,
            &[("see", &self.source_path), ("notes:", &self.provenance.notes)],
            self.verified,
        )
    }
}

impl Progress {
    pub fn text(&self) -> String {
        let details = [
            ("completed:", &self.completed),
            ("blockers:", &self.blockers),
            ("next:", &self.next_steps),
            ("verification:", &self.verification),
        ];
        describe(format!("Progress ({}): {}", self.status, self.summary), &details, 0)
    }
}

impl ActionConfig {
    pub fn text(&self) -> String {
        let word =
            |word: &String| match word.contains(char::is_whitespace) && self.command.len() > 1 {
                true => format!("\"{}\"", word.replace('"', "\\\"")),
                false => word.clone(),
            };
        let command: Vec<String> = self.command.iter().map(word).collect();
        let details = [
            ("in", &self.cwd),
            ("device", &self.device_id),
            ("framework", &self.framework),
            ("config", &self.config_path),
            ("risk:", &self.risk),
            ("notes:", &self.provenance.notes),
        ];
        describe(
            format!("{} command: {}", self.action.name(), command.join(" ")),
            &details,
            self.verified,
        )
    }
}

impl Interface {
    pub fn text(&self) -> String {
        let settings = if self.settings.is_empty() {
            None
        } else {
            serde_json::to_string(&self.settings).ok()
        };
        let details = [
            ("type", &self.interface_type),
            ("UART", &self.uart_no),
            ("baud", &self.baud_rate),
            ("TX", &self.tx_pin),
            ("RX", &self.rx_pin),
            ("protocol", &self.protocol),
            ("settings", &settings.unwrap_or_default()),
            ("notes:", &self.provenance.notes),
        ];
        describe(format!("Interface {}", self.name), &details, 0)
    }
}

impl Pin {
    pub fn text(&self) -> String {
        let details = [
            ("on", &self.gpio),
            ("board", &self.board),
            ("net", &self.net_name),
            ("connector", &self.connector),
            ("direction", &self.direction),
            ("level", &self.level),
            ("pull", &self.pull),
            ("notes:", &self.provenance.notes),
        ];
        describe(format!("Pin {} {}", self.peripheral, self.signal), &details, self.verified)
    }
}

impl EngineeringNote {
    pub fn text(&self, body: &str) -> String {
        format!("{}\n\n{}", self.title, body.trim())
    }
}

impl Resource {
    pub fn text(&self) -> String {
        format!("{} ({})", self.resource_path, self.resource_type)
    }
}

impl FacetData for Fact {
    const NAME: &'static str = "fact";
    const BEHAVIOUR: Behaviour = Behaviour::row("upsert_project_fact");

    fn key(&self) -> Option<String> {
        key(&[&self.category, &self.fact_key])
    }
}

impl FacetData for Progress {
    const NAME: &'static str = "progress";
    const BEHAVIOUR: Behaviour =
        Behaviour { is_upserted: false, ..Behaviour::row("update_project_progress") };
}

impl FacetData for ActionConfig {
    const NAME: &'static str = "action";
    const BEHAVIOUR: Behaviour = Behaviour::row("upsert_project_action_config");

    fn key(&self) -> Option<String> {
        key(&[self.action.name(), &self.device_id, &self.cwd])
    }
}

impl FacetData for Interface {
    const NAME: &'static str = "interface";
    const BEHAVIOUR: Behaviour = Behaviour::row("upsert_project_interface");

    fn key(&self) -> Option<String> {
        key(&[&self.name])
    }
}

impl FacetData for Pin {
    const NAME: &'static str = "pin";
    const BEHAVIOUR: Behaviour = Behaviour::row("upsert_project_pin");

    /// Without the GPIO, so that moving a signal changes its row.
    fn key(&self) -> Option<String> {
        key(&[&self.board, &self.peripheral, &self.signal])
    }
}

impl FacetData for EngineeringNote {
    const NAME: &'static str = "engineering-note";
    const BEHAVIOUR: Behaviour = Behaviour::PLAIN;

    fn key(&self) -> Option<String> {
        Some(self.path.clone()).filter(|path| !path.is_empty())
    }
}

impl FacetData for Resource {
    const NAME: &'static str = "resource";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("refresh_project_resources");

    fn key(&self) -> Option<String> {
        key(&[&self.resource_path])
    }
}

/// A digest, so that redaction never changes a key after it was looked up.
fn key(parts: &[&str]) -> Option<String> {
    Some(crate::ids::derived_id(parts)[..16].to_owned())
}

fn describe(mut text: String, details: &[(&str, &String)], verified: u8) -> String {
    for (label, value) in details.iter().filter(|(_, value)| !value.is_empty()) {
        text.push_str(&format!("; {label} {value}"));
    }
    if verified != 0 {
        text.push_str(" (verified)");
    }
    text
}
