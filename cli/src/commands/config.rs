//! `waymark config`: the settings in the store's `config.toml`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use waymark_protocol::{
    Channel, Error, Result, Settings,
    catalogue::ToolSelection,
    json::Object,
    ops::admin::GetConfig,
    settings::{Reach, SETTINGS, Setting},
    tags,
};

use crate::{context::Context, install::store_settings, output};

const EXCLUSIONS: &str = "capture_exclude";

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a setting as it is in force here, or all of them; a secret is never shown
    Get {
        /// The setting [default: all]
        name: Option<String>,
    },
    /// Change a setting in config.toml; it holds at once
    Set {
        /// The setting, as `waymark config get` lists it
        name: String,
        /// Its value, every item of a list, or - to read it from standard input; capture_exclude is added to
        #[arg(required = true, allow_negative_numbers = true)]
        value: Vec<String>,
    },
    /// Take a setting out of config.toml, so that its default holds
    Unset {
        /// The setting
        name: String,
    },
}

#[derive(Serialize)]
struct Changed {
    name: String,
    /// What the file said before and says now. A secret is only `set`.
    was: Option<Value>,
    value: Option<Value>,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Get { name } => get(context, name.as_deref())?,
            Self::Set { name, mut value } => {
                check_may_change(context)?;
                let setting = named(&name)?;
                if value == ["-"] {
                    value = super::read_stdin()?.trim().lines().map(str::to_owned).collect();
                }
                let mut value = checked(setting, &value)?;
                if setting.name == EXCLUSIONS {
                    value = with_earlier_exclusions(context, value)?;
                }
                change(context, setting.name, Some(value))?;
            }
            Self::Unset { name } => {
                check_may_change(context)?;
                // A key that is no setting pauses capture, and this is how to be rid of it.
                let is_in_file = store_settings::read(context.paths())?.contains_key(&name);
                change(context, if is_in_file { &name } else { named(&name)?.name }, None)?;
            }
        }
        let read = Settings::read(&context.paths().config());
        for fault in read.map_or_else(|fault| vec![fault], |(_, faults)| faults) {
            let fix = fault.hint.as_deref().unwrap_or_default();
            let _ = writeln!(io::stderr(), "{}", output::problem(&fault.message, fix));
        }
        Ok(())
    }
}

/// Settings say who may approve, what is captured and which programs are run.
fn check_may_change(context: &Context) -> Result<()> {
    Settings::read(&context.paths().config())?;
    if context.may_decide() {
        return Ok(());
    }
    let message = match context.caller.channel {
        Channel::Shell => "an agent's shell cannot change settings for the person",
        _ => "in this store only the person changes settings (agent_approval is off)",
    };
    Err(Error::forbidden(message).hint("the person can run this in a terminal of their own"))
}

fn named(given: &str) -> Result<&'static Setting> {
    let name = given.trim().to_lowercase().replace('-', "_");
    Setting::named(&name).ok_or_else(|| {
        let shares_word =
            |other: &&str| other.split('_').any(|word| name.split('_').any(|own| own == word));
        let alike: Vec<_> =
            SETTINGS.iter().map(|setting| setting.name).filter(shares_word).collect();
        let hint = match alike.is_empty() {
            true => "`waymark config get` lists the settings".into(),
            false => format!("the nearest are {}", alike.join(", ")),
        };
        Error::invalid(format!("there is no setting called `{given}`")).hint(hint)
    })
}

/// The settings under the names that `config.toml` has for them.
fn by_name(settings: &Settings) -> Result<Object> {
    let fields = serde_json::to_value(settings).map_err(Error::internal)?;
    let values = fields.as_object().into_iter().flat_map(|fields| fields.values().cloned());
    Ok(SETTINGS.iter().map(|setting| setting.name.to_owned()).zip(values).collect())
}

fn get(context: &Context, name: Option<&str>) -> Result<()> {
    let setting = name.map(named).transpose()?;
    let all = by_name(&context.call(&GetConfig {})?.settings)?;
    match setting {
        Some(setting) => context.print(&all[setting.name], |value| shown(value, "\n")),
        None => context.print(&all, |all| {
            let rows: Vec<_> = all.iter().map(|(name, value)| (name, shown(value, ", "))).collect();
            output::table(&rows)
        }),
    }
}

fn shown(value: &Value, separator: &str) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => output::plain(text),
        Value::Array(items) => {
            items.iter().map(|item| shown(item, separator)).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}

/// The value to write, if the setting takes it. Text is written as it was typed, so `~` stays.
fn checked(setting: &Setting, given: &[String]) -> Result<Value> {
    let name = setting.name;
    let wrong = |problem: String| Error::invalid(problem).hint(setting.description());
    let is_list = by_name(&Settings::default())?[name].is_array();
    let text = match given {
        [only] => only.trim().to_owned(),
        items if is_list => items.join("\n"),
        _ => {
            return Err(Error::invalid(format!("the setting `{name}` takes one value"))
                .hint("put a value that has spaces in quotes"));
        }
    };
    let mut settings = Settings::default();
    settings.set_checked(name, &text).map_err(wrong)?;
    ToolSelection::parse(&settings.tools.join(","))?;
    check_usable(&settings).map_err(|problem| wrong(format!("the setting `{name}` {problem}")))?;
    let parsed = by_name(&settings)?.remove(name).unwrap_or_default();
    let is_several = |items: &[Value]| items.len() != given.len() || text.starts_with('[');
    Ok(match parsed {
        Value::Array(items) if !is_several(&items) => {
            given.iter().map(|item| item.trim()).collect()
        }
        Value::String(_) | Value::Null => text.into(),
        parsed => parsed,
    })
}

/// To exclude one folder must never start the capture of another.
fn with_earlier_exclusions(context: &Context, added: Value) -> Result<Value> {
    let items = |value: Value| match value {
        Value::Array(items) => items,
        one => vec![one],
    };
    let earlier = store_settings::read(context.paths())?.shift_remove(EXCLUSIONS);
    let mut all = earlier.map(items).unwrap_or_default();
    for item in items(added) {
        if !all.contains(&item) {
            all.push(item);
        }
    }
    Ok(all.into())
}

/// Refuses what has the right type, and would fail or mislead wherever it is used.
fn check_usable(settings: &Settings) -> Result<(), &'static str> {
    let roots = [&settings.projects_root, &settings.engineering_root].into_iter().flatten();
    if !roots.chain(&settings.resource_roots).all(|folder| folder.is_absolute()) {
        return Err("needs a full path");
    }
    if settings.namespace.as_ref().is_some_and(|name| tags::slug(name).is_empty()) {
        return Err("needs a letter or a digit");
    }
    if u16::try_from(settings.inspector_port).is_err() {
        return Err("must be 65535 or less");
    }
    Ok(())
}

fn change(context: &Context, name: &str, value: Option<Value>) -> Result<()> {
    let reach = Setting::named(name).map(|setting| setting.reach);
    let was = store_settings::change(context.paths(), name, value.clone())?;
    let told = |value: Value| match value {
        // A key that is no setting may be a secret's, misspelt.
        _ if matches!(reach, None | Some(Reach::Secret)) => "set".into(),
        Value::String(text) => waymark_redact::redact(&text).into(),
        other => other,
    };
    let changed = Changed { name: name.to_owned(), was: was.map(told), value: value.map(told) };
    let is_overridden = reach != Some(Reach::Store)
        && context.caller.overrides.iter().any(|(overridden, _)| overridden == name);
    context.print(&changed, |Changed { name, was, value }| {
        let mut line = match value {
            Some(value) => format!("{name} = {value}"),
            None => format!("{name} is not set"),
        };
        line.extend(was.iter().map(|was| format!(" (it was {was})")));
        if is_overridden {
            line.push_str("\nA variable in this shell's environment sets it too.");
        }
        output::plain(&line)
    })
}
