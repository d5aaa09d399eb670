//! Reading JSON that other programs wrote.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{Error, Result, limits};

pub type Object = serde_json::Map<String, serde_json::Value>;

/// Parses JSON, putting up with a byte order mark, invalid UTF-8 and half a surrogate pair, which
/// programs produce when they cut text in the middle of a character.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    check_depth(bytes)?;
    // Both tries read a slice, so that each type's parser is compiled once.
    serde_json::from_slice(bytes)
        .or_else(|_| {
            serde_json::from_slice(
                without_lone_surrogates(&String::from_utf8_lossy(bytes)).as_bytes(),
            )
        })
        .map_err(|cause| {
            let what = if cause.is_data() { "unexpected JSON" } else { "malformed JSON" };
            Error::invalid(format!("{what}: {cause}"))
        })
}

/// Compact JSON.
pub fn to_string<T: serde::Serialize + ?Sized>(value: &T) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn check_depth(bytes: &[u8]) -> Result<()> {
    let openers = bytes.iter().filter(|byte| matches!(byte, b'[' | b'{')).count();
    if openers <= limits::JSON_DEPTH {
        return Ok(());
    }
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for byte in bytes {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::JSON_DEPTH {
            return Err(Error::too_large("the JSON is nested deeper than the limit of 64 levels")
                .hint("flatten it, or send the nested part as a string"));
        }
    }
    Ok(())
}

fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains("\\u") {
        return Cow::Borrowed(json);
    }
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        let (plain, escape) = rest.split_at(start);
        mended.push_str(plain);
        let (length, lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ if escape.starts_with("\\\\") => (2, false),
            _ => (1, false),
        };
        mended.push_str(if lone { "\u{FFFD}" } else { &escape[..length] });
        rest = &escape[length..];
    }
    mended.push_str(rest);
    Cow::Owned(mended)
}

/// Gives enums of plain variants a `name`, which is how JSON spells the variant.
macro_rules! named_as_in_json {
    ($($kind:ty),*) => {$(
        impl $kind {
            pub fn name(self) -> &'static str {
                serde_variant::to_variant_name(&self).unwrap_or_default()
            }
        }
    )*};
}
pub(crate) use named_as_in_json;

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn broken_characters_are_replaced_and_whole_ones_kept() {
        let text: String = parse(br#""a\ud83d b\ud83d\ude42 \\ud83d \ude42""#).unwrap();
        assert_eq!(text, "a\u{FFFD} b🙂 \\ud83d \u{FFFD}");
        assert_eq!(parse::<String>(b"\xEF\xBB\xBF\"caf\xC3\"").unwrap(), "caf\u{FFFD}");
    }

    #[test]
    fn nesting_is_counted_outside_strings_only() {
        let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(parse::<Value>(nested(64).as_bytes()).is_ok());
        assert!(parse::<Value>(nested(65).as_bytes()).unwrap_err().message.contains("64"));
        assert!(parse::<Value>(format!("\"\\\"{}\"", nested(99)).as_bytes()).is_ok());
    }
}
