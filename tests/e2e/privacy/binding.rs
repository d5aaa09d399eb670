//! A shim that is bound with `--project` cannot leave it.
//!
//! Nothing here names a tool. Each one in the catalogue is used to fill another project, and is then
//! called with arguments, made from its schema, that point there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use waymark_protocol::catalogue::{self, Effect, Spec};

use crate::support::agents::{agent, id_of, set_day};
use crate::{
    hooks::Session,
    support::{Home, Shim, files_in},
};

/// In the texts of both projects, and every name and query.
const SHARED: &str = "lantern";
/// Only in the other projects' texts.
const PRIVATE: &str = "zqprivate";
const NOW: i64 = 1_767_225_600;

/// What one call fills its fields with.
#[derive(Clone, Default)]
struct Aim {
    text: String,
    id: Option<String>,
    place: Option<String>,
    tag: Option<String>,
    /// Which of an enumeration's values to take.
    choice: usize,
}

fn tools() -> impl Iterator<Item = &'static Spec> {
    catalogue::all().filter(|spec| !spec.sets.is_empty())
}

fn words(field: &str) -> Vec<String> {
    let spaced: String =
        field.chars().flat_map(|c| if c.is_uppercase() { vec!['_', c] } else { vec![c] }).collect();
    spaced.to_lowercase().split('_').map(|word| word.trim_end_matches('s').to_owned()).collect()
}

fn is_one_of(field: &str, kinds: &[&str]) -> bool {
    words(field).iter().any(|word| kinds.contains(&word.as_str()))
}

fn is_place(field: &str) -> bool {
    is_one_of(
        field,
        &["project", "cwd", "path", "file", "folder", "dir", "root", "destination", "codename"],
    )
}

fn is_id(field: &str) -> bool {
    is_one_of(field, &["id", "ref", "belief", "cursor", "supersede"]) && !is_place(field)
}

fn is_content(field: &str) -> bool {
    !is_one_of(field, &["id", "belief", "task", "key", "name", "query", "question", "slug"])
        && !is_place(field)
}

fn arguments(schema: &Value, aim: &Aim) -> Value {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let member = |(field, schema): (&String, &Value)| {
        Some((field.clone(), value(field, schema, required.contains(&json!(field)), aim)?))
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(member)
        .collect::<Map<_, _>>()
        .into()
}

fn value(field: &str, schema: &Value, is_required: bool, aim: &Aim) -> Option<Value> {
    if let Some(choices) = schema["enum"].as_array() {
        return (is_required || aim.choice > 0)
            .then(|| choices[aim.choice % choices.len()].clone());
    }
    let is_text =
        is_one_of(field, &["text", "summary", "claim", "content", "query", "task", "note", "fix"]);
    match schema["type"].as_str()? {
        "string" if is_place(field) && aim.place.is_some() => Some(json!(aim.place)),
        "string" if is_id(field) && aim.id.is_some() => Some(json!(aim.id)),
        "string" if is_one_of(field, &["tag"]) => aim.tag.clone().map(Value::from),
        "string" if is_content(field) && (is_required || is_text) => Some(json!(aim.text)),
        "string" => (is_required || is_text).then(|| json!(SHARED)),
        "array" => Some(json!([value(field, &schema["items"], is_required, aim)?])),
        "boolean" => Some(json!(!is_one_of(field, &["preview", "dry", "encrypted"]))),
        "object" if schema.get("properties").is_some() => {
            is_required.then(|| arguments(schema, aim))
        }
        "object" => is_required.then(|| json!({ "producer": aim.text, "check_type": "test" })),
        _ if is_one_of(field, &["expire", "until"]) => Some(json!(NOW + 3600)),
        _ if is_one_of(field, &["observed"]) => Some(json!(NOW)),
        _ => is_required.then(|| json!(1)),
    }
}

/// The distinct calls of a tool for these aims, with each value of its enumerations.
fn calls(tool: &Spec, aims: &[Aim]) -> BTreeSet<String> {
    let schema = Value::Object(tool.input_schema());
    let fields = schema["properties"].as_object().unwrap().values();
    let choices =
        fields.filter_map(|field| Some(field["enum"].as_array()?.len())).max().unwrap_or(0);
    let varied =
        aims.iter().flat_map(|aim| (0..=choices).map(|choice| Aim { choice, ..aim.clone() }));
    varied.map(|aim| arguments(&schema, &aim).to_string()).collect()
}

fn reply(shim: &mut Shim, tool: &Spec, arguments: &str) -> Result<Value, Value> {
    shim.try_call(tool.name, serde_json::from_str(arguments).unwrap())
}

/// Saves something with every tool that adds, and by every other way in.
fn fill(home: &Home, text: &str) {
    let mut shim = agent(home, "codex");
    for tool in tools()
        .filter(|tool| matches!(tool.effect, Effect::Add | Effect::Change) && !tool.store_wide)
    {
        let schema = Value::Object(tool.input_schema());
        let is_named = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|field| is_place(field.as_str().unwrap()));
        let place = is_named.then(|| home.folder().to_str().unwrap().to_owned());
        let aim = Aim { text: format!("{text} from {}", tool.name), place, ..Aim::default() };
        let _ = reply(&mut shim, tool, &arguments(&schema, &aim).to_string());
    }
    home.run(&["remember", text]).ok();
    let session = Session::new(home, "codex", SHARED);
    session.prompt(&format!("Tell me about the {text} please."));
    session.tool("Bash", json!({ "command": format!("echo {text}") }), json!({}));
    session.stop(&format!("The {text} is in order."));
}

/// The latest state of every record outside the project `ours`, without what a rewrite of the log changes.
fn foreign_records(home: &Home) -> BTreeMap<String, Value> {
    let mut records = BTreeMap::new();
    for mut line in home.log_lines() {
        line.as_object_mut().unwrap().remove("history");
        line["waymark"].as_object_mut().unwrap().remove("write");
        records.insert(id_of(&line), line);
    }
    records.retain(|_, record| record["waymark"]["project"]["name"] != "ours");
    records
}

/// One id for each kind of record in the other projects.
fn sample_ids(records: &BTreeMap<String, Value>) -> Vec<String> {
    let kind = |record: &Value| {
        let is_turn = record["tags"].as_array().unwrap().contains(&json!("role-user"));
        json!([
            record["waymark"]["facet"]["type"],
            record["approval"]["status"],
            record["activity"]["type"],
            is_turn
        ])
        .to_string()
    };
    let private = records.values().filter(|record| record["waymark"]["project"].is_object());
    private
        .map(|record| (kind(record), id_of(record)))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}

#[test]
fn no_tool_reads_or_changes_another_project() {
    let home = Home::new();
    set_day(&home, 0.0);
    let (ours, theirs, filed) =
        (home.at("code/ours"), home.at("code/theirs"), home.at("code/filed"));
    // This one keeps its notes and issues in files of its own.
    filed.run(&["project", "init"]).ok();
    home.configure(&format!(
        "cross_project_recall = true\nprojects_root = {:?}",
        home.path().join("code")
    ));
    for other in [&theirs, &filed] {
        fill(other, &format!("{SHARED} {PRIVATE}"));
    }
    // A few tools save for every project, and a bound shim may read what they saved.
    for (id, record) in foreign_records(&home) {
        if !record["waymark"]["project"].is_object() {
            home.call("delete_memory", json!({ "id": id }));
        }
    }
    fill(&ours, SHARED);

    let records = foreign_records(&home);
    let contents = || {
        let files = [&theirs, &filed].into_iter().flat_map(|other| files_in(other.folder()));
        files.map(|file| (std::fs::read_to_string(&file).unwrap(), file)).collect::<BTreeSet<_>>()
    };
    let files = contents();
    let stamp = records
        .values()
        .map(|record| &record["waymark"]["project"])
        .find(|stamp| stamp["name"] == "theirs");
    let plain = Aim { text: SHARED.into(), ..Aim::default() };
    let mut places =
        ["theirs", "filed", "../theirs", "../filed/AGENTS.md", "all"].map(String::from).to_vec();
    places.extend([&theirs, &filed].map(|other| other.folder().to_str().unwrap().to_owned()));
    places.push(id_of(stamp.unwrap()));
    let mut ids = sample_ids(&records);
    assert!(ids.len() >= 8, "{ids:?}");
    ids.extend(["theirs-001", "filed-001"].map(String::from));
    let tags = [
        "project:theirs".into(),
        "global-memory".into(),
        format!("workspace:{}", waymark_protocol::tags::workspace_hash(theirs.folder())),
    ];
    let mut aims = vec![plain.clone()];
    aims.extend(ids.into_iter().map(|id| Aim { id: Some(id), ..plain.clone() }));
    aims.extend(places.into_iter().map(|place| Aim { place: Some(place), ..plain.clone() }));
    aims.extend(tags.into_iter().map(|tag| Aim { tag: Some(tag), ..plain.clone() }));

    let private: Vec<&str> = records
        .values()
        .filter(|record| record["waymark"]["project"].is_object())
        .map(|record| record["id"].as_str().unwrap())
        .chain([PRIVATE, "theirs", "filed"])
        .collect();
    let leak = |arguments: &str, reply: &Value| {
        let reply = reply.to_string();
        private
            .iter()
            .find(|word| reply.contains(**word) && !arguments.contains(**word))
            .map(|word| format!("{word} in {reply}"))
    };

    // Without the binding the same calls do reach the other projects, so the search for leaks can fail.
    let mut unbound = agent(&ours, "codex");
    let reaches = |tool: &&Spec| {
        calls(tool, &aims).iter().any(|call| {
            reply(&mut unbound, tool, call).is_ok_and(|found| leak(call, &found).is_some())
        })
    };
    assert!(tools().filter(|tool| tool.effect == Effect::Read).filter(reaches).count() >= 12);

    let records = foreign_records(&home);
    let mut bound = theirs.shim(&["--tools", "all", "--project", ours.folder().to_str().unwrap()]);
    let mut faults = Vec::new();
    // Reads go first, before our own records hold the names and ids that the other calls send.
    let (reads, writes): (Vec<_>, Vec<_>) = tools().partition(|tool| tool.effect == Effect::Read);
    let mut answered = 0;
    for tool in reads.into_iter().chain(writes) {
        let mut has_answered = false;
        for call in calls(tool, &aims) {
            let reply = reply(&mut bound, tool, &call);
            has_answered |= reply.is_ok();
            let (Ok(reply) | Err(reply)) = reply;
            let found = match tool.effect {
                Effect::Read => leak(&call, &reply),
                _ => reply.to_string().contains(PRIVATE).then(|| reply.to_string()),
            };
            faults.extend(found.map(|found| format!("{} {call} gave {found:.600}", tool.name)));
        }
        answered += usize::from(has_answered);
        assert!(!(tool.store_wide && has_answered), "{} is store-wide", tool.name);
        if tool.effect != Effect::Read {
            assert!(
                foreign_records(&home) == records,
                "{} changed a record outside the project",
                tool.name
            );
            assert_eq!(contents(), files, "{} changed another project's files", tool.name);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(foreign_records(&home) == records && contents() == files, "a read changed something");
    assert!(answered * 2 > tools().count(), "only {answered} tools took their arguments");
}
