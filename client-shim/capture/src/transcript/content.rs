//! A message's content, in the shapes that the harnesses share.

use serde::{Deserialize, Deserializer, de};

const TEXT_KINDS: [&str; 3] = ["text", "input_text", "output_text"];

/// A string, or a list of parts. Tool output in it is passed over unread.
#[derive(Debug, Default)]
pub struct Content(pub Vec<Part>);

#[derive(Debug, Default, Deserialize)]
pub struct Part {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub text: Option<String>,
    thought: Option<bool>,
    /// Of a tool that is called.
    pub name: Option<String>,
    pub tool_use_id: Option<String>,
    pub is_error: Option<bool>,
}

impl Content {
    pub fn has(&self, kind: &str) -> bool {
        self.0.iter().any(|part| part.kind.as_deref() == Some(kind))
    }

    /// `None` if no part is text.
    pub fn text(&self, separator: &str) -> Option<String> {
        let is_spoken = |part: &&Part| {
            part.thought != Some(true)
                && part.kind.as_ref().is_none_or(|kind| {
                    TEXT_KINDS.iter().any(|text| kind.eq_ignore_ascii_case(text))
                })
        };
        let texts: Vec<&str> =
            self.0.iter().filter(is_spoken).filter_map(|part| part.text.as_deref()).collect();
        Some(texts.join(separator)).filter(|text| !text.trim().is_empty())
    }
}

// By hand, because an untagged enum would first copy every tool result into memory.
impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Content;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("text or a list of parts")
            }

            fn visit_unit<E: de::Error>(self) -> Result<Content, E> {
                Ok(Content::default())
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Content, E> {
                Ok(Content(vec![Part { text: Some(text.into()), ..Part::default() }]))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, part: A) -> Result<Content, A::Error> {
                Ok(Content(vec![Part::deserialize(de::value::MapAccessDeserializer::new(part))?]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> Result<Content, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(parts)).map(Content)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
