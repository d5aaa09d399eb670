//! How each type of setting is read from text.

use std::path::PathBuf;

use serde::de::{DeserializeOwned, IntoDeserializer, value};

pub fn parse_switch(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "on" | "1" | "true" | "yes" => Some(true),
        "off" | "0" | "false" | "no" => Some(false),
        _ => None,
    }
}

/// A TOML value as the text that an environment variable would hold. A list has an item a line.
pub(super) fn text_of(item: &toml_edit::Item) -> String {
    fn scalar(value: &toml_edit::Value) -> String {
        match value {
            toml_edit::Value::String(text) => text.value().clone(),
            toml_edit::Value::Integer(number) => number.value().to_string(),
            other => other.clone().decorated("", "").to_string(),
        }
    }
    match item.as_value() {
        Some(toml_edit::Value::Array(items)) => {
            items.iter().map(|item| scalar(item) + "\n").collect()
        }
        Some(value) => scalar(value),
        None => String::new(),
    }
}

/// Whether a TOML value is a string or a list of strings.
pub(super) fn is_text(item: &toml_edit::Item) -> bool {
    item.is_str() || item.as_array().is_some_and(|items| items.iter().all(|item| item.is_str()))
}

pub(super) trait SettingValue: Sized {
    /// On failure, what was expected.
    fn read(text: &str) -> Result<Self, String>;
}

impl SettingValue for bool {
    fn read(text: &str) -> Result<Self, String> {
        parse_switch(text).ok_or_else(|| "must be on or off".into())
    }
}

impl SettingValue for u32 {
    fn read(text: &str) -> Result<Self, String> {
        text.trim().parse().map_err(|_| "must be a whole number, 0 or more".into())
    }
}

impl SettingValue for String {
    fn read(text: &str) -> Result<Self, String> {
        Ok(text.trim().to_owned())
    }
}

impl SettingValue for PathBuf {
    fn read(text: &str) -> Result<Self, String> {
        crate::paths::expand_home(text.trim().as_ref()).map_err(|error| error.message)
    }
}

impl<T: SettingValue> SettingValue for Option<T> {
    fn read(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() { Ok(None) } else { T::read(text).map(Some) }
    }
}

/// A JSON array, or items parted by `;` or line breaks.
impl<T: SettingValue> SettingValue for Vec<T> {
    fn read(text: &str) -> Result<Self, String> {
        let items: Vec<String> = serde_json::from_str(text)
            .unwrap_or_else(|_| text.split([';', '\n']).map(str::to_owned).collect());
        items.iter().filter(|item| !item.trim().is_empty()).map(|item| T::read(item)).collect()
    }
}

pub(super) fn read_choice<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    T::deserialize(text.trim().to_lowercase().into_deserializer())
        .map_err(|cause: value::Error| format!("is wrong: {cause}"))
}
