//! Another program's JSON or TOML settings. Callers change a plain value, and only the places
//! where it differs are rewritten, so comments and layout stay.

mod json;
mod toml;

use std::path::Path;

use serde_json::{Map, Value};
use waymark_protocol::{Error, Result};

use crate::files;

/// These files hold keys that only their own programs know, so they have no stricter type.
pub(crate) type Table = Map<String, Value>;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct Document<'a> {
    path: &'a Path,
    text: String,
    has_byte_order_mark: bool,
    pub(super) value: Table,
}

impl<'a> Document<'a> {
    /// A missing file is an empty table.
    pub(super) fn read(path: &'a Path) -> Result<Self> {
        Self::parse(path, &files::read(path)?.unwrap_or_default())
    }

    /// An empty file is an empty table.
    pub(super) fn parse(path: &'a Path, bytes: &[u8]) -> Result<Self> {
        let text =
            files::decode_strictly(bytes).ok_or_else(|| refusal(path, "it is not UTF-8 text"))?;
        let value = if is_toml(path) { toml::read(&text) } else { json::read(&text) };
        Ok(Self {
            path,
            has_byte_order_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()),
            value: value.map_err(|problem| refusal(path, &problem))?,
            text,
        })
    }

    /// The file's content once it holds `wanted`. UTF-16, which no harness reads, becomes UTF-8.
    pub(super) fn rewritten(&self, wanted: &Table) -> Result<Vec<u8>> {
        let rewrite = if is_toml(self.path) { toml::rewrite } else { json::rewrite };
        let mut text = rewrite(&self.text, &self.value, wanted)
            .map_err(|problem| refusal(self.path, &problem))?;
        if self.has_byte_order_mark {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        // Reading it back is cheap, and these settings are not ours to lose.
        if Document::parse(self.path, text.as_bytes())?.value != *wanted {
            return Err(refusal(self.path, "the change would alter other settings"));
        }
        Ok(text.into_bytes())
    }
}

/// The value at the end of a row of keys.
pub(super) fn lookup<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

/// The table under `key`, which is made if it is missing.
pub(super) fn table_at<'a>(parent: &'a mut Table, key: &str) -> Result<&'a mut Table, String> {
    slot(parent, key, Table::new().into())
        .as_object_mut()
        .ok_or_else(|| format!("`{key}` does not hold named entries"))
}

/// The list under `key`, which is made if it is missing.
pub(super) fn list_at<'a>(parent: &'a mut Table, key: &str) -> Result<&'a mut Vec<Value>, String> {
    slot(parent, key, Value::Array(Vec::new()))
        .as_array_mut()
        .ok_or_else(|| format!("`{key}` is not a list"))
}

/// Drops the tables and lists that an edit left empty, unless `original` has them too.
pub(super) fn drop_emptied(edited: &mut Table, unedited: &Table, original: Option<&Table>) {
    edited.retain(|key, value| {
        let Some(unedited) = unedited.get(key).filter(|unedited| *unedited != value) else {
            return true;
        };
        let original = original.and_then(|original| original.get(key));
        if let (Value::Object(table), Value::Object(unedited)) = (&mut *value, unedited) {
            drop_emptied(table, unedited, original.and_then(Value::as_object));
        }
        let is_empty = value.as_object().is_some_and(Table::is_empty)
            || value.as_array().is_some_and(Vec::is_empty);
        !is_empty || original.is_some()
    });
}

pub(super) fn refusal(path: &Path, problem: &str) -> Error {
    Error::invalid(format!("cannot use {}: {problem}", path.display()))
        .hint("it was left as it is; correct it, then run this command again")
}

fn slot<'a>(parent: &'a mut Table, key: &str, empty: Value) -> &'a mut Value {
    let slot = parent.entry(key).or_insert(Value::Null);
    if slot.is_null() {
        *slot = empty;
    }
    slot
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn rewritten(name: &str, text: &str, wanted: &Value) -> Result<String> {
        let document = Document::parse(Path::new(name), text.as_bytes())?;
        Ok(String::from_utf8(document.rewritten(wanted.as_object().unwrap())?).unwrap())
    }

    #[test]
    fn json_keeps_its_comments_and_line_endings() {
        let before = "{\r\n\t// mine\r\n\t\"a\": [\r\n\t\t1, // one\r\n\t\t2,\r\n\t],\r\n}\r\n";
        let after = rewritten("x.json", before, &json!({"a": [1, 3], "b": true})).unwrap();
        assert_eq!(
            after,
            "{\r\n\t// mine\r\n\t\"a\": [\r\n\t\t1, // one\r\n\t\t3,\r\n\t],\r\n\t\"b\": true,\r\n}\r\n"
        );
    }

    #[test]
    fn of_two_equal_json_keys_the_one_in_force_is_changed() {
        let after = rewritten("x.json", r#"{"a": 1, "a": 2}"#, &json!({"a": 3})).unwrap();
        assert_eq!(after, r#"{"a": 1, "a": 3}"#);
    }

    #[test]
    fn a_comment_outlives_the_toml_table_below_it() {
        let before = "a = 1 # one\r\n# b = 2\r\n[gone]\r\nc = 3\r\n";
        let after = rewritten("x.toml", before, &json!({"a": 2})).unwrap();
        assert_eq!(after, "a = 2 # one\r\n# b = 2\r\n");
    }

    #[test]
    fn toml_tables_of_every_spelling_take_a_new_entry() {
        let wanted = json!({"s": {"a": {"x": 1}, "b": {"y": {"z": ["w"]}}}});
        for before in ["[s.a]\nx = 1", "s.a.x = 1", "s = { a = { x = 1 } }", "[s]\na.x = 1"] {
            assert!(rewritten("x.toml", before, &wanted).is_ok(), "{before}");
        }
    }

    #[test]
    fn a_fault_is_named_by_its_line_and_never_quoted() {
        for (name, text) in
            [("x.json", "{\n\"k\": \"hunter2\" \"b\": 1}"), ("x.toml", "\nk = hunter2")]
        {
            let message = rewritten(name, text, &json!({})).unwrap_err().message;
            assert!(message.contains("line 2") && !message.contains("hunter2"), "{message}");
        }
    }

    fn tables() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            (0..3).prop_map(Value::from),
            "[a\"\\\\\n\u{1}é]{0,2}".prop_map(Value::from)
        ];
        let table =
            |values| prop::collection::btree_map("[a-c.]", values, 0..4).prop_map(Value::from_iter);
        table(
            leaf.prop_recursive(3, 16, 4, move |inner| {
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                    table(inner)
                ]
            })
            .boxed(),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// `rewritten` fails unless its result reads back as the wanted value.
        #[test]
        fn any_value_can_be_rewritten_as_any_other(first in tables(), second in tables()) {
            for name in ["x.json", "x.toml"] {
                rewritten(name, &rewritten(name, "", &first)?, &second)?;
            }
        }
    }
}
