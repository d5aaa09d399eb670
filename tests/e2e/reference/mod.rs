//! Generates the reference pages from the declarations, and checks that docs/reference/ has them.

mod meanings;

use std::{fs, path::Path};

use schemars::generate::SchemaSettings;
use serde_json::Value;
use waymark_protocol::{
    Settings,
    catalogue::{self, ClientStep, Effect, Spec, ToolSet},
    settings::{Reach, SETTINGS},
    text::one_line,
};

const UPDATE: &str = "WAYMARK_UPDATE_REFERENCE";

#[test]
fn tools_page_is_current() {
    check("tools.md", &tools());
}

#[test]
fn commands_page_is_current() {
    check("commands.md", &commands());
}

#[test]
fn settings_page_is_current() {
    check("settings.md", &settings());
}

#[test]
fn every_argument_flag_and_setting_has_a_meaning() {
    let mut missing = Vec::new();
    for spec in catalogue::public() {
        let arguments = meanings::arguments(spec);
        for (name, argument) in arguments["properties"].as_object().unwrap() {
            if description(argument).is_empty() {
                missing.push(format!("{} {name}", spec.name));
            }
        }
    }
    let mut commands = vec![waymark_cli::command_line()];
    while let Some(command) = commands.pop() {
        for option in command.get_arguments().filter(|option| option.get_help().is_none()) {
            missing.push(format!("waymark {} {}", command.get_name(), option.get_id()));
        }
        commands.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()).cloned());
    }
    let settings = SETTINGS.iter().filter(|setting| setting.description().is_empty());
    missing.extend(settings.map(|setting| setting.name.to_owned()));
    assert!(missing.is_empty(), "add a doc comment, or a row in meanings.rs, for {missing:#?}");
}

#[track_caller]
fn check(name: &str, parts: &[String]) {
    let command = format!("{UPDATE}=1 cargo test --test e2e reference::");
    let parts: Vec<&str> =
        parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
    let page = format!(
        "<!-- Generated from the declarations by `{command}` -->\n\n{}\n",
        parts.join("\n\n")
    );
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
    if std::env::var_os(UPDATE).is_some() {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(name), &page).unwrap();
    }
    let saved = fs::read_to_string(folder.join(name)).unwrap_or_default().replace("\r\n", "\n");
    let first_change = page.lines().zip(saved.lines()).find(|(new, old)| new != old);
    assert!(
        saved == page,
        "docs/reference/{name} is out of date ({first_change:?}); run `{command}`"
    );
}

fn tools() -> Vec<String> {
    let members = |set: ToolSet| {
        let tools = catalogue::all().filter(|spec| spec.sets.contains(&set));
        vec![code(set.name()), listed(tools.map(|spec| format!("[`{0}`](#{0})", spec.name)))]
    };
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut describe =
        |spec: &Spec| operation(spec, &spec.output_schema(&mut generator).to_value());
    let mut parts = vec![
        "# Tools".into(),
        "Every operation is `waymark call NAME 'JSON'` and `POST /v1/ops/NAME`. Those in a set are also MCP tools. \
         `--tools`, or the `tools` setting, chooses the sets that an agent is offered: `daily` by default, `all` for \
         every one. `-destructive` leaves out each tool that approves, rejects or deletes."
            .into(),
        "Operations keep the words of the systems that they come from: a *conclusion* is a [rule](../concepts.md), a \
         *pending* one is proposed, and a *memory* is any other record."
            .into(),
        table(&["set", "tools"], ToolSet::ALL.map(members)),
        "## MCP tools".into(),
    ];
    parts.extend(catalogue::all().filter(|spec| !spec.sets.is_empty()).flat_map(&mut describe));
    parts.push("## Other operations".into());
    parts.extend(catalogue::public().filter(|spec| spec.sets.is_empty()).flat_map(&mut describe));
    parts.push("## Types in results".into());
    let mut types: Vec<_> =
        generator.definitions().iter().filter(|(_, schema)| choices(schema).is_none()).collect();
    types.sort_by_key(|(name, _)| *name);
    for (name, schema) in &types {
        parts.extend([format!("### {name}"), description(schema), fields(schema, "field")]);
    }
    // A type that is only a choice of words is spelled out where it is used.
    for (name, words) in
        generator.definitions().iter().filter_map(|(name, schema)| Some((name, choices(schema)?)))
    {
        parts.iter_mut().for_each(|part| *part = part.replace(&type_link(name), &words));
    }
    parts
}

fn operation(spec: &Spec, result: &Value) -> [String; 5] {
    let mut traits = vec![match spec.effect {
        Effect::Read => "Reads.",
        Effect::Add => "Adds.",
        Effect::Change => "Changes, and keeps the earlier state.",
        Effect::Decide => "Decides for the person.",
        Effect::Delete => "Deletes.",
    }];
    traits.extend(spec.store_wide.then_some("Refused under `--project`."));
    traits.extend(match spec.client_step {
        ClientStep::Never => None,
        ClientStep::Rerank => Some("Uses the rerank command, except over HTTP."),
        ClientStep::Synthesis => Some("Uses the synthesis provider, except over HTTP."),
        ClientStep::Always => Some("`waymark` does part of the work, which is left out over HTTP."),
    });
    [
        format!("### {}", spec.name),
        spec.description(),
        format!("*{}*", traits.join(" ")),
        fields(&meanings::arguments(spec), "argument"),
        fields(result, "result"),
    ]
}

/// A row for each field of an object, or of any of the shapes that it may take.
fn fields(schema: &Value, heading: &str) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for shape in shapes(schema) {
        for (name, field) in shape["properties"].as_object().into_iter().flatten() {
            let is_required =
                heading == "argument" && items(&shape["required"]).any(|required| required == name);
            let name = format!("`{name}`{}", if is_required { " (required)" } else { "" });
            let kind = type_of(field);
            match rows.iter_mut().find(|row| row[0] == name) {
                Some(row) if !row[1].contains(&kind) => row[1] = format!("{} or {kind}", row[1]),
                Some(_) => {}
                None => rows.push(vec![name, kind, description(field)]),
            }
        }
        rows.extend(
            shape.get("$ref").map(|_| vec!["the fields of".into(), type_of(shape), String::new()]),
        );
    }
    table(&[heading, "type", "meaning"], rows)
}

fn shapes(schema: &Value) -> Vec<&Value> {
    let alternatives =
        ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|keyword| items(&schema[keyword]));
    [schema].into_iter().chain(alternatives.flat_map(shapes)).collect()
}

/// The words that a string may be, if the schema is no more than that.
fn choices(schema: &Value) -> Option<String> {
    let shapes = shapes(schema);
    let words = shapes.iter().flat_map(|shape| items(&shape["enum"]).chain(shape.get("const")));
    let words: Vec<_> = words.filter_map(Value::as_str).map(code).collect();
    let is_plain =
        shapes.iter().all(|shape| shape.get("properties").is_none() && shape.get("$ref").is_none());
    (is_plain && !words.is_empty()).then(|| words.join(" or "))
}

fn type_of(schema: &Value) -> String {
    if let Some(words) = choices(schema) {
        return words;
    }
    if let Some(reference) = schema["$ref"].as_str() {
        return type_link(reference.rsplit('/').next().unwrap());
    }
    let name = schema["type"].as_str().or(schema["type"][0].as_str());
    let bounds = |least: &str, most: &str| match (schema[least].as_f64(), schema[most].as_f64()) {
        (Some(least), Some(most)) => format!(", {least} to {most}"),
        (None, Some(most)) => format!(", up to {most}"),
        _ => String::new(),
    };
    match name {
        Some("array") => {
            format!("list of {}{}", type_of(&schema["items"]), bounds("minItems", "maxItems"))
        }
        Some("object") if schema.get("properties").is_some() => {
            format!(
                "{{{}}}",
                listed(schema["properties"].as_object().unwrap().keys().map(|name| code(name)))
            )
        }
        Some(name) => {
            format!("{name}{}{}", bounds("minimum", "maximum"), bounds("minLength", "maxLength"))
        }
        None => shapes(schema).get(1).map_or("any".into(), |first| type_of(first)),
    }
}

fn type_link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase())
}

fn commands() -> Vec<String> {
    let mut root = waymark_cli::command_line().disable_help_subcommand(true);
    root.build();
    let mut parts = vec![
        "# Commands".into(),
        "`waymark` exits with 0, with 1 on failure, and with 2 on misuse. Without a command it prints help on a \
         terminal, and otherwise serves MCP on standard input and output."
            .into(),
        "An `ID` may be cut to four or more characters, as long as no other begins so. A `DAY` is on your own clock: \
         `2026-03-01`, `today`, `yesterday`, `tuesday`, `last tuesday`, `3 days ago` or `in 2 weeks`. A weekday is the \
         latest such day, and for `--expires` the next. A time such as `2026-03-01 09:30` does too."
            .into(),
        options(&root, true),
    ];
    let mut commands: Vec<_> = root.get_subcommands().collect();
    commands.sort_by_key(|command| command.get_display_order());
    commands.into_iter().for_each(|command| describe_command(command, &mut parts));
    parts
}

fn describe_command(command: &clap::Command, parts: &mut Vec<String>) {
    if command.is_hide_set() || command.get_name() == "help" {
        return;
    }
    let usage = command.clone().render_usage().to_string();
    let aliases = listed(command.get_visible_aliases().map(code));
    parts.extend([
        format!("## {}", command.get_bin_name().unwrap()),
        command
            .get_long_about()
            .or(command.get_about())
            .map(ToString::to_string)
            .unwrap_or_default(),
        format!("    {}", usage.trim_start_matches("Usage: ").replace("\n   ", "\n")),
        if aliases.is_empty() { aliases } else { format!("Also called {aliases}.") },
        options(command, false),
    ]);
    command.get_subcommands().for_each(|inner| describe_command(inner, parts));
}

fn options(command: &clap::Command, with_global: bool) -> String {
    let is_shown = |option: &&clap::Arg| {
        !option.is_hide_set()
            && option.get_id() != "help"
            && (with_global || !option.is_global_set())
    };
    let row = |option: &clap::Arg| {
        let mut meaning = option.get_help().map(ToString::to_string).unwrap_or_default();
        if option.get_action().takes_values() {
            let values =
                listed(option.get_possible_values().iter().map(|value| code(value.get_name())));
            let default = listed(
                option.get_default_values().iter().map(|value| code(&value.to_string_lossy())),
            );
            for (label, text) in [("one of", values), ("default", default)] {
                meaning.extend((!text.is_empty()).then(|| format!(" [{label}: {text}]")));
            }
        }
        vec![code(&option.to_string()), meaning]
    };
    table(&["option", "meaning"], command.get_arguments().filter(is_shown).map(row))
}

fn settings() -> Vec<String> {
    let defaults = serde_json::to_value(Settings::default()).unwrap();
    let defaults = defaults.as_object().unwrap();
    let rows = |is_wanted: fn(Reach) -> bool| {
        let wanted =
            SETTINGS.iter().zip(defaults).filter(move |(setting, _)| is_wanted(setting.reach));
        wanted.map(|(setting, (field, default))| {
            assert_eq!(field.to_lowercase(), setting.name.replace('_', ""));
            let is_unset = default.is_null() || default.as_array().is_some_and(Vec::is_empty);
            let secret = if setting.reach == Reach::Secret { " It is never shown." } else { "" };
            vec![
                code(setting.name),
                if is_unset { "none".into() } else { code(&default.to_string()) },
                format!("{}{secret}", setting.description()),
                listed(setting.also.iter().map(|variable| code(variable))),
            ]
        })
    };
    vec![
        "# Settings".into(),
        "Settings live in `config.toml` in the store, as `name = value`. A switch takes `on`, `off`, `1`, `0`, `true`, \
         `false`, `yes` or `no`, and a leading `~` in a path is the home folder. `waymark config get` shows what \
         is in force, and `waymark config set NAME VALUE` changes one. The store's own folder is set by `--store`, `WAYMARK_STORE_DIR` or `PATHMARK_STORE_DIR`."
            .into(),
        "## For each caller".into(),
        "The variable `WAYMARK_<NAME>` overrides these for one program, and below it, the variable of the system that \
         the setting comes from."
            .into(),
        table(&["name", "default", "meaning", "also"], rows(|reach| reach != Reach::Store)),
        "## For the store".into(),
        "Only `config.toml` sets these, so that no agent's environment can loosen them.".into(),
        table(&["name", "default", "meaning", "replaces"], rows(|reach| reach == Reach::Store)),
    ]
}

/// A table without the columns that are empty; nothing if there are no rows.
fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows: Vec<Vec<String>> = rows.into_iter().collect();
    let used: Vec<usize> = (0..headings.len())
        .filter(|column| rows.iter().any(|row| !row[*column].is_empty()))
        .collect();
    if used.is_empty() {
        return String::new();
    }
    rows.splice(
        0..0,
        [headings.iter().map(ToString::to_string).collect(), vec!["---".into(); headings.len()]],
    );
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            used.iter().map(|column| one_line(&row[*column]).replace('|', "\\|")).collect();
        format!("| {} |", cells.join(" | "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn description(schema: &Value) -> String {
    one_line(schema["description"].as_str().unwrap_or_default())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn code(text: &str) -> String {
    format!("`{text}`")
}
