//! What a release's user docs show, as one promise a line: each operation, argument, result field,
//! command, flag and setting. A setting's default is no promise.

use std::{collections::BTreeSet, fs, path::Path};

use schemars::generate::SchemaSettings;
use serde_json::Value;
use waymark_protocol::{catalogue, control, settings::SETTINGS};

/// Results nest, and some refer to themselves.
const RESULT_DEPTH: usize = 3;

/// The deliberate breaks: operations that 0.1.0 published although only Waymark's own programs call
/// them. Every break has its upgrade step in CHANGELOG.md.
const WITHDRAWN: &[&str] = &[
    "apply_ranking",
    "browse_projects",
    "browse_records",
    "browse_sessions",
    "close_inspector",
    "close_work_day",
    "commit_import",
    "get_overview",
    "hook_event",
    "list_captured_turns",
    "list_rerank_candidates",
    "open_inspector",
    "stage_import",
    "submit_proposals",
    "sync_list",
    "sync_merge",
    "sync_read",
    "sync_settle",
    "trace_record",
];

pub(super) fn freeze(release: &Path) {
    let lines: String = promises().iter().flat_map(|promise| [promise, "\n"]).collect();
    fs::write(release.join("interface.txt"), lines).unwrap();
}

fn promises() -> BTreeSet<String> {
    let mut promises = BTreeSet::new();
    promises.extend([
        format!("route GET {}", control::STATUS_ROUTE),
        format!("route POST {}", control::SHUTDOWN_ROUTE),
    ]);
    for spec in catalogue::public() {
        promises.insert(format!("route POST {}{}", control::OPS_ROUTE, spec.name));
        promises
            .extend(spec.sets.iter().map(|set| format!("tool {} is in {}", spec.name, set.name())));
        let arguments = Value::Object(spec.input_schema());
        promises.insert(format!(
            "call {} needs {}",
            spec.name,
            arguments.get("required").unwrap_or(&Value::Array(Vec::new()))
        ));
        describe(&format!("argument {}", spec.name), &arguments, usize::MAX, &mut promises);
        let mut generator = SchemaSettings::default()
            .for_serialize()
            .with(|all| all.inline_subschemas = true)
            .into_generator();
        describe(
            &format!("result {}", spec.name),
            spec.output_schema(&mut generator).as_value(),
            RESULT_DEPTH,
            &mut promises,
        );
    }
    for setting in SETTINGS {
        promises.extend(
            setting
                .variables()
                .iter()
                .map(|variable| format!("setting {} from {variable}", setting.name)),
        );
    }
    describe_command("command waymark", &waymark_cli::command_line(), &mut promises);
    describe_command(
        "command waymarkd",
        &<waymark_daemon::Options as clap::CommandFactory>::command(),
        &mut promises,
    );
    promises
}

fn describe(path: &str, schema: &Value, depth: usize, promises: &mut BTreeSet<String>) {
    let each = |keyword: &str| match &schema[keyword] {
        Value::Array(values) => values.clone(),
        Value::Null => Vec::new(),
        value => vec![value.clone()],
    };
    let types = each("type").into_iter().filter(|name| name != "null");
    promises.extend(types.map(|name| format!("{path}: {}", name.as_str().unwrap())));
    promises.extend(
        [each("enum"), each("const")].concat().iter().map(|value| format!("{path} may be {value}")),
    );
    for choice in [each("anyOf"), each("oneOf"), each("allOf")].concat() {
        describe(path, &choice, depth, promises);
    }
    each("items").iter().for_each(|item| describe(&format!("{path}[]"), item, depth, promises));
    // A record is the same wherever it appears, so its fields are listed once.
    let is_record = schema["properties"].get("standing").is_some()
        && schema["properties"].get("supersededBy").is_some();
    let (path, depth) = if is_record { ("record", RESULT_DEPTH) } else { (path, depth) };
    if depth == 0 {
        return;
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        describe(&format!("{path}.{name}"), property, depth - 1, promises);
    }
}

fn describe_command(path: &str, command: &clap::Command, promises: &mut BTreeSet<String>) {
    promises.insert(path.to_owned());
    for (place, argument) in command.get_positionals().enumerate() {
        promises.extend(
            argument
                .get_possible_values()
                .iter()
                .map(|value| format!("{path} <{place}> may be {}", value.get_name())),
        );
        promises.insert(format!("{path} <{place}>"));
    }
    for flag in command.get_arguments().filter(|flag| !flag.is_hide_set()) {
        promises.extend(flag.get_long().map(|long| format!("{path} --{long}")));
        promises.extend(flag.get_short().map(|short| format!("{path} -{short}")));
    }
    for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
        describe_command(&format!("{path} {}", inner.get_name()), inner, promises);
    }
}

/// The operation that a promise is about, if it is about one.
fn operation(promise: &str) -> Option<&str> {
    let name = match promise.split_once(' ')? {
        ("argument" | "call" | "result" | "tool", rest) => rest,
        ("route", rest) => rest.strip_prefix("POST /v1/ops/")?,
        _ => return None,
    };
    name.split([' ', '.', ':', '[']).next()
}

#[test]
fn what_a_release_documented_is_still_offered_but_for_the_deliberate_breaks() {
    let today = promises();
    for release in super::releases() {
        let promised = fs::read_to_string(release.join("interface.txt")).unwrap();
        let is_excused = |promise: &str| {
            // The file of 0.1.0 also lists the defaults, and a placeholder that no result ever held.
            promise.starts_with("default ")
                || (!promise.starts_with("argument ") && promise.ends_with(r#" may be "other""#))
                || operation(promise).is_some_and(|name| WITHDRAWN.contains(&name))
        };
        let broken: Vec<_> =
            promised.lines().filter(|line| !today.contains(*line) && !is_excused(line)).collect();
        assert!(broken.is_empty(), "{} promised: {broken:#?}", release.display());
    }
}
