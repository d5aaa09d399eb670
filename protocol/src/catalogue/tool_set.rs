//! Which tools a harness is offered.

use super::{Effect, Spec, ToolSet};
use crate::{Error, Operation, Result, Settings, ops::search::SearchMemory};

/// The tools named by a list such as `daily,beliefs,-delete_memory`.
#[derive(Debug, Clone)]
pub struct ToolSelection {
    tools: Vec<&'static Spec>,
    /// `daily` is short to save tokens, not to forbid, so the reads of `core` are answered too.
    unlisted: Vec<&'static Spec>,
    is_compact: bool,
}

impl ToolSelection {
    /// The entry that stands for every tool that approves, rejects or deletes.
    pub const DESTRUCTIVE: &str = "destructive";

    /// Each entry is a set, a tool, `all` or `destructive`; a leading `-` leaves it out. A list that
    /// only leaves things out starts from `daily`.
    pub fn parse(list: &str) -> Result<Self> {
        let entries = list.split([',', ' ']).filter(|entry| !entry.is_empty());
        let (excluded, mut included): (Vec<_>, Vec<_>) = entries.partition(|e| e.starts_with('-'));
        let excluded: Vec<_> = excluded.iter().map(|entry| &entry[1..]).collect();
        if included.is_empty() {
            included.push(ToolSet::Daily.name());
        }
        let is_known = |entry: &str| {
            ToolSet::ALL.iter().any(|set| set.name() == entry) || tools().any(|t| names(entry, t))
        };
        if let Some(unknown) = included.iter().chain(&excluded).find(|entry| !is_known(entry)) {
            let sets = ToolSet::ALL.map(ToolSet::name).join(", ");
            return Err(Error::invalid(format!("there is no tool or tool set called {unknown:?}"))
                .hint(format!("the sets are {sets} and all")));
        }
        let listed = |entries: &[&str], tool: &Spec| entries.iter().any(|entry| names(entry, tool));
        let (tools, mut unlisted): (Vec<_>, Vec<&Spec>) = tools()
            .filter(|tool| !listed(&excluded, tool))
            .partition(|tool| listed(&included, tool));
        let has_daily = included.contains(&ToolSet::Daily.name());
        unlisted.retain(|tool| {
            has_daily && tool.effect == Effect::Read && tool.sets.contains(&ToolSet::Core)
        });
        let promises_full_search =
            |entry: &&str| *entry != ToolSet::Daily.name() && names(entry, &SearchMemory::SPEC);
        let is_compact = !included.iter().any(promises_full_search);
        Ok(Self { tools, unlisted, is_compact })
    }

    /// Whether searches give short results. They do unless another set names the tool too.
    pub fn is_compact(&self) -> bool {
        self.is_compact
    }

    pub fn tools(&self) -> &[&'static Spec] {
        &self.tools
    }

    /// The tool, if it is offered. `None` if no tool has that name; an error, which says where to
    /// find it, if it exists but is not offered.
    pub fn get(&self, name: &str) -> Option<Result<&'static Spec>> {
        if let Some(tool) = self.tools.iter().chain(&self.unlisted).find(|tool| tool.name == name) {
            return Some(Ok(tool));
        }
        let set = tools().find(|tool| tool.name == name)?.sets.last()?.name();
        Some(Err(Error::forbidden(format!(
            "{name} is not offered here; it is in the `{set}` tool set"
        ))
        .hint(format!(
            "ask the person to add it to --tools or WAYMARK_TOOLS, or to run `waymark call {name}`"
        ))))
    }
}

impl Settings {
    /// Whether the `tools` setting offers this tool.
    pub fn offers(&self, tool: &str) -> bool {
        let offered = ToolSelection::parse(&self.tools.join(","));
        offered.is_ok_and(|offered| offered.tools.iter().any(|spec| spec.name == tool))
    }
}

fn tools() -> impl Iterator<Item = &'static Spec> {
    super::all().filter(|spec| !spec.sets.is_empty())
}

fn names(entry: &str, tool: &Spec) -> bool {
    match entry {
        "all" => true,
        ToolSelection::DESTRUCTIVE => matches!(tool.effect, Effect::Decide | Effect::Delete),
        _ => entry == tool.name || tool.sets.iter().any(|set| set.name() == entry),
    }
}
