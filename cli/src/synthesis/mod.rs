//! Has a model of the person's choosing word an answer or draw conclusions.

mod claude;
mod codex;
mod openai;
pub(crate) mod process;

use std::time::Duration;

use waymark_protocol::{Error, Result, Settings, settings::Provider, text};

use crate::{context::Context, transfer::spinner};

const MESSAGE_CHARS: usize = 600;
/// A value this short is no key, and taking it out would garble the message.
const SHORTEST_SECRET: usize = 6;

/// The provider's reply to a prompt. An error names its cause and holds no key.
pub(crate) fn complete(context: &Context, settings: &Settings, prompt: &str) -> Result<String> {
    let _spinner = spinner("Asking the model");
    let limit = Limit {
        time: Duration::from_millis(settings.chat_timeout_ms.into()),
        setting: "chat_timeout_ms",
    };
    let prompt = waymark_redact::redact(prompt);
    let reply = match settings.synthesis_provider {
        Provider::Client => Err(missing("synthesis_provider")),
        Provider::Command => match &settings.chat_command {
            Some(command) => process::shell(context, "the chat command", command, &prompt, limit),
            None => Err(missing("chat_command")),
        },
        Provider::Codex => codex::complete(context, settings, &prompt, limit),
        Provider::Claude => claude::complete(context, settings, &prompt, limit),
        Provider::OpenaiCompatible => {
            let settings = settings.clone();
            let prompt = prompt.into_owned();
            process::interruptible(context, move || openai::complete(&settings, &prompt, limit))
        }
    };
    match reply.map(|reply| without_reasoning(&reply).to_owned()) {
        Ok(reply) if reply.trim().is_empty() => {
            Err(Error::external("the provider's answer was empty")
                .hint("run it by hand to see why"))
        }
        Ok(reply) => Ok(reply.trim().to_owned()),
        Err(error) => Err(without_secrets(error, settings)),
    }
}

/// Some models think aloud before they answer. Where the server's template opens that part, only its
/// end is in the reply.
fn without_reasoning(reply: &str) -> &str {
    let is_open = reply.trim_start().starts_with("<think>");
    match reply.split_once("</think>") {
        Some((_, answer)) if is_open => answer,
        Some((thought, answer)) if thought.ends_with('\n') && !thought.contains("<think>") => {
            answer
        }
        None if is_open => "",
        _ => reply,
    }
}

/// How long something may take, and the setting that says so.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) time: Duration,
    pub(crate) setting: &'static str,
}

impl Limit {
    fn exceeded_by(self, name: &str) -> Error {
        Error::external(format!("{name} timed out after {} ms", self.time.as_millis()))
            .hint(format!("raise the `{}` setting if it needs longer", self.setting))
    }
}

/// Programs and servers quote keys in their complaints. The message is cut only afterwards, so that no
/// half of a key is left.
pub(crate) fn without_secrets(mut error: Error, settings: &Settings) -> Error {
    let is_secret = |name: &str| {
        ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.to_uppercase().contains(word))
    };
    let variables = std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy()));
    let mut secrets: Vec<String> =
        variables.filter_map(|(_, value)| value.into_string().ok()).collect();
    secrets.extend([&settings.openai_api_key, &settings.export_key].into_iter().flatten().cloned());
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    for secret in secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET) {
        error.message = error.message.replace(secret, waymark_redact::PLACEHOLDER);
    }
    error.message = text::preview(&waymark_redact::redact(&error.message), MESSAGE_CHARS);
    error
}

fn missing(setting: &str) -> Error {
    Error::invalid(format!("the provider needs the `{setting}` setting"))
        .hint(format!("set it in config.toml, or as WAYMARK_{}", setting.to_uppercase()))
}
