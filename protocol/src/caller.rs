//! Who is asking. The daemon has no current project, so every request says this anew.

use std::path::{Path, PathBuf};

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, SessionId, settings::Overrides};

const HARNESS: &str = "waymark-harness";
const CHANNEL: &str = "waymark-channel";
const FOLDER: &str = "waymark-folder";
const BOUND: &str = "waymark-bound";
const COMPACT: &str = "waymark-compact";
const SESSION: &str = "waymark-session";
const SETTING: &str = "waymark-setting";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b' ');

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub channel: Channel,
    /// Such as `claude-code` or `codex`.
    pub harness: Option<String>,
    /// The absolute folder that the caller works in.
    pub folder: Option<PathBuf>,
    /// Whether the caller is confined to the project of `folder`.
    pub bound: bool,
    /// Whether it wants the short results of the default tool set.
    pub compact: bool,
    pub session: Option<SessionId>,
    /// Settings from the caller's environment, its default namespace among them.
    pub overrides: Overrides,
}

/// The way a request came in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Mcp,
    Hook,
    /// The `waymark` command, from a script or a pipe.
    Cli,
    /// The `waymark` command, with a person at a terminal.
    Terminal,
    /// The `waymark` command, run by an agent.
    Shell,
    Inspector,
    #[default]
    #[serde(other)]
    Http,
}

crate::json::named_as_in_json!(Channel);

impl Channel {
    /// Whether a person, rather than an agent or a script, is known to be at the other end.
    pub fn is_person(self) -> bool {
        matches!(self, Self::Terminal | Self::Inspector)
    }

    /// Whether it may speak for the person, under this `agent_approval` setting.
    pub fn may_decide(self, agent_approval: bool) -> bool {
        match self {
            // A harness asks the person before it runs a deciding tool, but not before every command.
            Self::Shell => false,
            channel => agent_approval || channel.is_person(),
        }
    }

    fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or_default()
    }
}

impl Caller {
    /// This process: its working folder and the settings in its environment.
    pub fn this_process(channel: Channel) -> Self {
        Self {
            channel,
            folder: std::env::current_dir().ok(),
            overrides: Overrides::from_env(),
            ..Self::default()
        }
    }

    /// Its harness, or else its channel.
    pub fn name(&self) -> &str {
        self.harness.as_deref().unwrap_or(self.channel.name())
    }

    /// A path as the caller means it: a relative one starts at its folder.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(path)
    }

    /// Confines the caller to the project in `folder`, as `--project` asks.
    pub fn bind(&mut self, folder: &Path) -> Result<()> {
        let folder = crate::paths::real_path(folder)?;
        if !folder.is_dir() {
            return Err(Error::invalid(format!("--project {} is not a folder", folder.display()))
                .hint("give the path of the project's folder"));
        }
        self.folder = Some(folder);
        self.bound = true;
        Ok(())
    }

    pub fn write_headers(&self, headers: &mut HeaderMap) {
        let mut add = |name: &'static str, value: &str| {
            // Escaping leaves only visible ASCII, which is always a valid value.
            if let Ok(value) =
                HeaderValue::try_from(utf8_percent_encode(value, ESCAPED).to_string())
            {
                headers.append(HeaderName::from_static(name), value);
            }
        };
        add(CHANNEL, self.channel.name());
        let folder = self.folder.as_ref().map(|folder| folder.to_string_lossy());
        for (name, value) in [
            (HARNESS, self.harness.as_deref()),
            (FOLDER, folder.as_deref()),
            (BOUND, self.bound.then_some("true")),
            (COMPACT, self.compact.then_some("true")),
            (SESSION, self.session.as_deref()),
        ] {
            value.into_iter().for_each(|value| add(name, value));
        }
        for (name, value) in self.overrides.for_daemon() {
            add(SETTING, &format!("{name}={value}"));
        }
    }

    pub fn from_headers(headers: &HeaderMap) -> Result<Self> {
        let decode =
            |value: &HeaderValue| percent_decode(value.as_bytes()).decode_utf8_lossy().into_owned();
        let text = |name: &str| headers.get(name).map(decode).filter(|value| !value.is_empty());
        let label = |name: &str| {
            text(name).map(|value| crate::text::preview(&value, crate::limits::LABEL_CHARS - 16))
        };
        let folder = text(FOLDER).map(PathBuf::from);
        if folder.as_ref().is_some_and(|folder| !folder.is_absolute()) {
            return Err(Error::invalid("the Waymark-Folder header is not an absolute path")
                .hint("send the full path of the folder you work in, or leave the header out"));
        }
        let mut overrides = Overrides::default();
        for setting in headers.get_all(SETTING).iter().map(decode) {
            let (name, value) = setting.split_once('=').unwrap_or((&setting, ""));
            overrides.set(&name.trim().to_lowercase(), value);
        }
        Ok(Self {
            channel: text(CHANNEL).map(|name| Channel::named(&name)).unwrap_or_default(),
            harness: label(HARNESS),
            folder,
            bound: text(BOUND).is_some_and(|value| value != "false"),
            compact: text(COMPACT).is_some(),
            session: label(SESSION).map(Into::into),
            overrides,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_the_headers() {
        let mut caller = Caller {
            channel: Channel::Mcp,
            harness: Some("codex".into()),
            folder: Some(std::env::temp_dir().join("Test Üser/100%\r\nx: y ")),
            bound: true,
            compact: true,
            session: Some("会话".into()),
            overrides: Overrides::default(),
        };
        caller.overrides.set("namespace", "работа=дом");
        let mut headers = HeaderMap::new();
        caller.write_headers(&mut headers);
        assert_eq!(Caller::from_headers(&headers), Ok(caller));
    }
}
