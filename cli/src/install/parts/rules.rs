//! Which tools Claude Code and opencode run without asking. A rule of the person's own stands.

use serde_json::{Value, json};
use waymark_protocol::{catalogue, harness::OWN_TOOLS};

use crate::install::{
    document::{Table, list_at, lookup, table_at},
    launch::Launch,
};

const OPENCODE_PREFIX: &str = "waymark_";

/// Claude Code asks before any tool that no rule names. `ask` also outranks a broader `allow`.
pub(super) fn add_to_claude(settings: &mut Table, launch: &Launch) -> Result<(), String> {
    let permissions = table_at(settings, "permissions")?;
    let allowed = launch.allowed().map(|tool| (tool, "allow"));
    for (tool, list) in allowed.chain(launch.needing_consent().map(|tool| (tool, "ask"))) {
        let rule = Value::from(format!("{OWN_TOOLS}{tool}"));
        let holds_rule = |list: &&str| {
            lookup(permissions, &[list])
                .and_then(Value::as_array)
                .is_some_and(|rules| rules.contains(&rule))
        };
        if ![list, "ask", "deny"].iter().any(holds_rule) {
            list_at(permissions, list)?.push(rule);
        }
    }
    Ok(())
}

pub(super) fn remove_from_claude(settings: &mut Table) {
    for list in ["allow", "ask"] {
        if let Some(Value::Array(rules)) =
            settings.get_mut("permissions").and_then(|p| p.get_mut(list))
        {
            rules.retain(|rule| !rule.as_str().is_some_and(|rule| names_a_tool(rule, OWN_TOOLS)));
        }
    }
}

/// opencode runs any tool that no rule names, and follows the last rule that matches.
pub(super) fn add_to_opencode(settings: &mut Table, launch: &Launch) -> Result<(), String> {
    if let Some(for_all) = settings.get_mut("permission").filter(|rules| rules.is_string()) {
        *for_all = json!({"*": for_all});
    }
    let rules = table_at(settings, "permission")?;
    if rules.contains_key("waymark_*") && rules["waymark_*"] != "allow" {
        return Ok(());
    }
    let allowed = launch.allowed().map(|tool| (tool, "allow"));
    for (tool, action) in allowed.chain(launch.not_allowed().map(|tool| (tool, "ask"))) {
        rules.entry(format!("{OPENCODE_PREFIX}{tool}")).or_insert(action.into());
    }
    Ok(())
}

pub(super) fn remove_from_opencode(settings: &mut Table) {
    if let Some(Value::Object(rules)) = settings.get_mut("permission") {
        rules.retain(|rule, action| *action == "deny" || !names_a_tool(rule, OPENCODE_PREFIX));
    }
}

fn names_a_tool(rule: &str, prefix: &str) -> bool {
    rule.strip_prefix(prefix).is_some_and(|tool| catalogue::find(tool).is_ok())
}
