//! One request to a server that speaks OpenAI's chat completions.

use serde::Deserialize;
use serde_json::json;
use ureq::http::Uri;
use waymark_protocol::{Error, Result, Settings, json};

use super::{Limit, missing};

/// Used only with a key, so that no memory leaves the machine for a forgotten setting.
const OPENAI: &str = "https://api.openai.com/v1";

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<Content>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
struct Part {
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
struct Refusal {
    error: Cause,
}

#[derive(Deserialize)]
struct Cause {
    message: String,
}

pub(super) fn complete(settings: &Settings, prompt: &str, limit: Limit) -> Result<String> {
    let model = settings.openai_model.as_ref().ok_or_else(|| missing("openai_model"))?;
    let base =
        settings.openai_base_url.as_deref().or(settings.openai_api_key.as_ref().map(|_| OPENAI));
    let address = address(base.ok_or_else(|| missing("openai_base_url"))?)?;
    let server = format!("the server at {}", address.host().unwrap_or_default());
    let agent = agent(&address, limit)?;
    let route = crate::http::route(&agent, &address);
    let unreachable = |cause: ureq::Error| match cause {
        ureq::Error::Timeout(_) => limit.exceeded_by(&server),
        cause => Error::external(format!("cannot reach {server}{route}: {cause}"))
            .hint("check the `openai_base_url` setting and the network"),
    };
    let mut request = agent.post(&address).content_type("application/json");
    if let Some(key) = &settings.openai_api_key {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let body = json!({ "model": model, "messages": [{ "role": "user", "content": prompt }] });
    let mut reply = request.send(body.to_string()).map_err(unreachable)?;
    let status = reply.status();
    let body = reply.body_mut().read_to_vec().map_err(unreachable)?;
    let completion = if status.is_success() { json::parse::<Completion>(&body).ok() } else { None };
    match completion.and_then(|completion| completion.choices.into_iter().next()) {
        Some(choice) => Ok(match choice.message.content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => parts.into_iter().map(|part| part.text).collect(),
            None => String::new(),
        }),
        None => {
            let said = json::parse::<Refusal>(&body).map(|refusal| refusal.error.message);
            let said = said.unwrap_or_else(|_| String::from_utf8_lossy(&body).into_owned());
            let hint = match status.as_u16() {
                401 | 403 => "check the `openai_api_key` setting",
                429 | 500.. => "try again later",
                _ => "check the `openai_base_url` and `openai_model` settings",
            };
            Err(Error::external(format!("{server} gave no completion (HTTP {status}): {said}"))
                .hint(hint))
        }
    }
}

fn address(base: &str) -> Result<Uri> {
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
    let address = format!("{path}/chat/completions{query}").parse::<Uri>().ok();
    address.filter(|address| matches!(address.scheme_str(), Some("http" | "https"))).ok_or_else(
        || {
            Error::invalid("the `openai_base_url` setting is not an http or https address")
                .hint("write it like http://localhost:11434/v1")
        },
    )
}

fn agent(address: &Uri, limit: Limit) -> Result<ureq::Agent> {
    Ok(crate::http::config(address)?
        .timeout_global(Some(limit.time))
        .http_status_as_error(false)
        // Memory goes to the address that the person gave, and to no other.
        .max_redirects(0)
        .build()
        .into())
}
