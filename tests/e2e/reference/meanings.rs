//! What arguments mean, where their declarations do not say. A doc comment on an argument goes into the
//! tool list, which agents pay for in every session. These go only into the reference.

use serde_json::Value;
use waymark_protocol::catalogue::{self, Spec};

/// Operations, an argument and its meaning. A row that names no operation is for all that have no other.
#[rustfmt::skip]
const MEANINGS: &[(&str, &str, &str)] = &[
    ("", "tags", "Only records that have all of these tags."),
    ("", "namespace", "The namespace to look in. Default: the `namespace` setting, else all."),
    ("", "kind", "Only rules (`conclusion`), or only all else (`memory`)."),
    ("", "id", "The record's id."),
    ("", "offset", "How many to skip."),
    ("", "cwd", "An absolute folder of the project. Default: the caller's."),
    ("", "project", "A project's name, id or absolute folder. Default: the caller's."),
    ("", "query", "The words to look for."),
    ("", "question", "The question, in plain words."),
    ("", "beliefId", "The belief's id."),
    ("", "codename", "The initiative's name."),
    ("", "source", "Where it comes from. Default: the way it came in, such as `mcp`."),
    ("", "expiresAt", "When it stops being true, in ISO 8601."),
    ("", "confirm", "Do it. Without this it only previews."),
    ("", "decidedBy", "Who decided. Default: the caller's harness."),
    ("", "note", "The reason, which is kept with it."),
    ("", "verified", "Whether someone has checked the value."),
    ("", "confidence", "How sure it is, in a word. Default: `observed`."),
    ("", "notes", "Anything else worth knowing about it."),
    ("", "cause", "Why it happened."),
    ("", "fix", "What mended it."),
    ("remember declare_conclusion create_conclusion remember_belief log_issue add_engineering_memory_note", "tags", "Tags to give it."),
    ("remember declare_conclusion create_conclusion remember_belief", "namespace", "The namespace to save it in. Default: the `namespace` setting."),
    ("update_memory supersede_memory approve_conclusion", "tags", "Tags in place of those that it has."),
    ("update_memory supersede_memory approve_conclusion", "namespace", "Another namespace to move it to."),
    ("remember declare_conclusion create_conclusion remember_preference append_decision append_learning", "text", "What to remember: one point that can be understood on its own."),
    ("update_memory supersede_memory correct_memory", "text", "The new wording."),
    ("update_memory", "source", "Where it comes from, in place of what it says now."),
    ("supersede_memory", "kind", "`conclusion` proposes the replacement as a rule. That of a rule always is."),
    ("supersede_memory", "files", "Code that the replacement is about. Default: what the old record cites."),
    ("delete_memory restore_memory show_memory", "id", "The id of a record or a commit."),
    ("search_memory recall_memory get_context", "query", "The words to look for. Without any, the newest are listed."),
    ("search_memory recall_memory get_context ask_memory chat", "limit", "The most records. Default: the `max_search_results` setting."),
    ("recall_memory", "explain", "Explain each score."),
    ("list_conclusions list_pending_conclusions list_project_resources", "limit", "The most to list. Default: 50."),
    ("session_trace list_open_issues review_queue list_project_facts list_project_action_configs list_project_interfaces", "limit", "The most to list. Default: 100."),
    ("evidence_list search_codex list_project_progress", "limit", "The most to list. Default: 20."),
    ("list_engineering_memory_files list_memory_projects list_project_pin_map list_troubleshooting_memory_cases", "limit", "The most to list. Default: 200."),
    ("search_engineering_memory search_project_memory", "max_results", "The most to list. Default: 20."),
    ("search_troubleshooting_memory", "max_results", "The most to list. Default: 3."),
    ("search_issues", "limit", "The most to list. Default: 10, or 100 without a query."),
    ("get_memory_snapshot", "charLimit", "The most characters. Default: the `snapshot_chars` setting."),
    ("remember_preference", "project", "The project that it is for: its name, id or absolute folder."),
    ("consolidate_memory", "days", "How far back to look; 0 for no limit. Default: 90."),
    ("consolidate_memory", "evidenceLimit", "How many turns to take. Default: 24."),
    ("consolidate_memory", "maxProposals", "The most rules to propose. Default: 5."),
    ("consolidate_memory", "cursor", "The `nextCursor` of the last call, to go on with earlier turns."),
    ("consolidate_memory", "apply", "Save what a synthesis provider proposes, to wait for approval. Without this it only previews."),
    ("session_trace", "sessionId", "The id that the harness gave the session."),
    ("session_trace", "includeOutputs", "Whether to give tools' output, where it was kept. Default: true."),
    ("rate_recall", "relevantIds", "The records of that recall that helped."),
    ("rate_recall", "irrelevantIds", "Those that did not. A passage or a commit that came unasked does not come again."),
    ("log_issue", "files", "The files that it concerns."),
    ("search_issues", "query", "An error's text, words of it, or an issue's id. Give this, `tags` or both."),
    ("search_issues list_open_issues find_by_file list_initiatives", "project", "Only this project: its name, id or absolute folder. Default: all."),
    ("resolve_issue", "id", "The issue's id."),
    ("save_checkpoint codex_checkpoint", "action", "`clear` closes the task's checkpoint. Default: `save`."),
    ("save_checkpoint codex_checkpoint", "decisions", "What has been settled."),
    ("save_checkpoint codex_checkpoint", "next_steps", "What to do next, in order."),
    ("save_checkpoint codex_checkpoint", "blockers", "What stands in the way."),
    ("evidence_put", "session_id", "Your name for the session that made the check."),
    ("evidence_put", "assumption_id", "Your name for what was checked. `memory:ID` names a record."),
    ("evidence_put", "outcome", "What the check showed of the assumption."),
    ("evidence_list", "session_id", "Only reports of this session."),
    ("evidence_list", "assumption_id", "Only reports on this assumption."),
    ("remember_belief", "claim", "What is believed, in one statement."),
    ("remember_belief", "category", "What kind of belief it is."),
    ("search_codex", "minScore", "Leave out beliefs that score less. Default: 0.01."),
    ("search_codex", "category", "Only beliefs of this category."),
    ("search_codex", "source", "Only beliefs that were come by in this way."),
    ("review_codex", "view", "`flags`: beliefs that need a look. `status`: counts and averages. `log`: the latest changes. `trends`: what is growing or being corrected."),
    ("revise_belief", "action", "What to do. `defer` puts off its review until `deferredUntil`."),
    ("revise_belief", "source", "How the corrected or merged belief was come by."),
    ("revise_belief", "category", "Its category from now on."),
    ("revise_belief", "certainty", "Its certainty from now on, 0.1 to 0.99."),
    ("dismiss_proximity", "beliefA", "The id of one of two beliefs that only seem alike."),
    ("dismiss_proximity", "beliefB", "The id of the other."),
    ("dismiss_contradiction", "otherId", "The id of the record that it seemed to contradict."),
    ("start_initiative", "plan", "The goal and the approach."),
    ("start_initiative", "todos", "The first things to do."),
    ("list_initiatives", "status", "Only initiatives in this state."),
    ("update_initiative", "add_todos", "Things to add to its list."),
    ("update_initiative", "status", "Its new state."),
    ("check_out", "summary", "What was done, for the day's entry in the work log."),
    ("read_engineering_memory", "path", "A path that a search or `list_engineering_memory_files` gave."),
    ("read_engineering_memory", "max_chars", "The most characters. Default: 12,000."),
    ("add_engineering_memory_note", "title", "The note's heading."),
    ("add_engineering_memory_note", "content", "Its text, in Markdown."),
    ("get_project_memory_context get_project_engineering_context", "max_chars", "The most characters. Default: 8,000."),
    ("refresh_project_resources", "max_files", "The most files to look at. Default: the `resource_max_scan_files` setting."),
    ("upsert_project_fact upsert_project_action_config upsert_project_interface upsert_project_pin", "source", "Who or what says so."),
    ("upsert_project_fact", "category", "The group of facts, such as `build`."),
    ("upsert_project_fact", "key", "The fact's name within its category."),
    ("upsert_project_fact", "value", "What holds."),
    ("list_project_facts", "category", "Only facts of this category."),
    ("update_project_progress", "status", "Where the work stands, in a word or two."),
    ("update_project_progress", "summary", "The same in a sentence."),
    ("update_project_progress", "completed", "What is done."),
    ("update_project_progress", "blockers", "What stands in the way."),
    ("update_project_progress", "next_steps", "What to do next."),
    ("update_project_progress", "verification", "How it was checked."),
    ("upsert_project_action_config", "action", "What the command does."),
    ("upsert_project_action_config", "device_id", "The device that it is for."),
    ("upsert_project_action_config", "framework", "The toolchain, such as ESP-IDF."),
    ("upsert_project_action_config", "config_path", "The settings file that it uses."),
    ("upsert_project_action_config", "timeout_ms", "Milliseconds that it should be given."),
    ("upsert_project_action_config", "risk", "What running it may harm."),
    ("list_project_action_configs", "action", "Only the commands for this action."),
    ("upsert_project_interface", "name", "The name of the bus or port."),
    ("upsert_project_interface", "interface_type", "Its kind, such as UART or I2C."),
    ("upsert_project_interface", "uart_no", "Which UART it uses."),
    ("upsert_project_interface", "baud_rate", "Its speed."),
    ("upsert_project_interface", "tx_pin", "The pin that sends."),
    ("upsert_project_interface", "rx_pin", "The pin that receives."),
    ("upsert_project_interface", "protocol", "What is spoken on it, such as Modbus."),
    ("upsert_project_interface", "settings", "Any other parameters."),
    ("upsert_project_pin", "peripheral", "The part that the signal belongs to."),
    ("upsert_project_pin", "signal", "The signal's name."),
    ("upsert_project_pin", "gpio", "The pin that it is on."),
    ("upsert_project_pin", "board", "The board, if there are several."),
    ("upsert_project_pin", "net_name", "Its net in the schematic."),
    ("upsert_project_pin", "connector", "The connector that carries it."),
    ("upsert_project_pin", "direction", "Whether it is an input or an output."),
    ("upsert_project_pin", "level", "Its voltage, or the level at which it is active."),
    ("upsert_project_pin", "pull", "Its pull-up or pull-down."),
    ("search_troubleshooting_memory", "query", "The symptom, or the error as it was printed."),
    ("purge_memory", "source", "Only records from this source or importer."),
    ("preview_recall", "prompt", "A prompt, as it would be typed."),
    ("preview_recall", "namespace", "The namespace to recall from. Default: the `namespace` setting."),
];

/// The schema of an operation's arguments, with these meanings filled in.
pub(super) fn arguments(spec: &Spec) -> Value {
    let mut schema = Value::from(spec.input_schema());
    for (name, argument) in schema["properties"].as_object_mut().unwrap() {
        if let (None, Some(row)) = (argument.get("description"), row_for(spec, name)) {
            argument["description"] = MEANINGS[row].2.into();
        }
    }
    schema
}

fn row_for(spec: &Spec, argument: &str) -> Option<usize> {
    let find = |operation: &str| {
        MEANINGS.iter().position(|(operations, name, _)| {
            *name == argument && operations.split(' ').any(|own| own == operation)
        })
    };
    find(spec.name).or_else(|| find(""))
}

#[test]
fn every_row_is_used_by_each_operation_that_it_names() {
    let mut unused = Vec::new();
    for (row, (operations, argument, _)) in MEANINGS.iter().enumerate() {
        let uses_it = |spec: &Spec| {
            let schema = spec.input_schema();
            let declared = schema["properties"].get(argument);
            declared.is_some_and(|declared| declared.get("description").is_none())
                && row_for(spec, argument) == Some(row)
        };
        for operation in operations.split(' ') {
            let is_meant = |spec: &&Spec| operation.is_empty() || spec.name == operation;
            if !catalogue::public().filter(is_meant).any(uses_it) {
                unused.push((operation, argument));
            }
        }
    }
    assert!(unused.is_empty(), "{unused:?}");
}
