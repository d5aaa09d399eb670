//! TOML.

use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, Item, TableLike};

use super::Table;

/// Tables nested deeper than this are written inline rather than under a header.
const DEEPEST_HEADER: usize = 3;
const LINE_WIDTH: usize = 96;

pub(super) fn read(text: &str) -> Result<Table, String> {
    Ok(read_table(parse(text)?.as_table()))
}

pub(super) fn rewrite(text: &str, old: &Table, new: &Table) -> Result<String, String> {
    let mut document = parse(text)?;
    let mut orphaned_comments = String::new();
    update_table(document.as_table_mut(), old, new, 1, &mut orphaned_comments);
    let trailing = document.trailing().as_str().unwrap_or_default();
    document.set_trailing(orphaned_comments + trailing);
    let rewritten = document.to_string();
    // toml_edit ends every line with LF.
    Ok(if text.contains("\r\n") {
        rewritten.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        rewritten
    })
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        // The parser's own rendering quotes the line, which may hold a key.
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, cause.message())
    })
}

fn read_table(table: &dyn TableLike) -> Table {
    let read_item = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => read_value(value),
        Item::Table(table) => read_table(table).into(),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| read_table(table)).collect(),
    };
    table.iter().map(|(key, item)| (key.to_owned(), read_item(item))).collect()
}

fn read_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(switch) => (*switch.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(read_value).collect(),
        Toml::InlineTable(table) => read_table(table).into(),
    }
}

fn update_table(
    table: &mut dyn TableLike,
    old: &Table,
    new: &Table,
    depth: usize,
    comments: &mut String,
) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        pass_on_comments(table, key, comments);
        if let Some(removed) = table.remove(key) {
            keep_comments(&removed, comments);
        }
    }
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        match (table.get_mut(key), old.get(key), value) {
            (Some(item), Some(Value::Object(old)), Value::Object(new)) if !new.is_empty() => {
                if let Some(inner) = item.as_table_like_mut() {
                    update_table(inner, old, new, depth + 1, comments);
                }
            }
            (Some(Item::ArrayOfTables(tables)), Some(Value::Array(old)), Value::Array(new))
                if are_tables(new) =>
            {
                update_tables(tables, old, new, comments);
            }
            (Some(Item::Value(toml_edit::Value::Array(items))), _, Value::Array(new))
                if has_comments(items) =>
            {
                update_commented(items, new);
            }
            (Some(Item::Value(present)), ..) => {
                let decor = present.decor().clone();
                *present = new_value(value);
                *present.decor_mut() = decor;
            }
            _ => {
                if let Some(replaced) = table.insert(key, new_item(value, depth)) {
                    keep_comments(&replaced, comments);
                }
            }
        }
    }
}

fn update_tables(tables: &mut ArrayOfTables, old: &[Value], new: &[Value], comments: &mut String) {
    for (index, (mut table, item)) in std::mem::take(tables).into_iter().zip(old).enumerate() {
        match (item, new.get(tables.len())) {
            (Value::Object(was), Some(wanted @ Value::Object(now)))
                if wanted == item || !old[index..].contains(wanted) =>
            {
                update_table(&mut table, was, now, DEEPEST_HEADER + 1, comments);
                tables.push(table);
            }
            _ => keep_comments(&Item::Table(table), comments),
        }
    }
    let added = new[tables.len()..].iter().filter_map(Value::as_object);
    tables.extend(
        added.map(|entries| entries.iter().map(|(key, value)| (key, new_value(value))).collect()),
    );
}

/// The white space and comments before and after an item of a list.
fn margins(item: &toml_edit::Value) -> [&str; 2] {
    let decor = item.decor();
    [decor.prefix(), decor.suffix()].map(|raw| raw.and_then(|raw| raw.as_str()).unwrap_or_default())
}

fn has_comments(items: &Array) -> bool {
    items.iter().flat_map(margins).chain(items.trailing().as_str()).any(|text| text.contains('#'))
}

/// Leaves the items that stay where they are, and every comment before whatever now follows it.
fn update_commented(items: &mut Array, new: &[Value]) {
    let mut wanted = new.iter().peekable();
    let mut loose = String::new();
    let old: Vec<_> = items.iter().cloned().collect();
    items.clear();
    for mut item in old {
        let [before, after] = margins(&item).map(str::to_owned);
        if wanted.next_if(|next| **next == read_value(&item)).is_some() {
            item.decor_mut().set_prefix(std::mem::take(&mut loose) + &before);
            items.push_formatted(item);
        } else {
            let comments = [before, after].into_iter().filter(|text| text.contains('#'));
            loose.extend(comments.map(|text| text.trim_end().to_owned() + "\n"));
        }
    }
    loose.push_str(items.trailing().as_str().unwrap_or_default());
    for item in wanted {
        let before = format!("{}\n  ", std::mem::replace(&mut loose, "\n".into()).trim_end());
        items.push_formatted(new_value(item).decorated(before, ""));
    }
    items.set_trailing(loose);
}

fn are_tables(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(Value::is_object)
}

/// The comments above a key that is about to go may head the whole file, so the next key gets them.
fn pass_on_comments(table: &mut dyn TableLike, leaving: &str, comments: &mut String) {
    let above = |decor: &Decor| decor.prefix()?.as_str().map(str::to_owned);
    let own = table.key(leaving).and_then(|key| above(key.leaf_decor()));
    let Some(own) = own.filter(|own| own.contains('#')) else {
        return;
    };
    let mut later = table.iter_mut().skip_while(|(key, _)| key.get() != leaving).skip(1);
    match later.find(|(_, item)| item.is_value()) {
        Some((mut next, _)) => {
            let joined = own + &above(next.leaf_decor()).unwrap_or_default();
            next.leaf_decor_mut().set_prefix(joined);
        }
        None => comments.push_str(&own),
    }
}

/// A comment above a header is attached to that table, though it often belongs to the one before.
fn keep_comments(removed: &Item, comments: &mut String) {
    for table in removed.as_array_of_tables().into_iter().flatten() {
        keep_comments(&Item::Table(table.clone()), comments);
    }
    let Some(table) = removed.as_table() else { return };
    let above = table.decor().prefix().and_then(|prefix| prefix.as_str());
    comments.extend(above.filter(|above| above.contains('#')));
    table.iter().for_each(|(_, inner)| keep_comments(inner, comments));
}

fn new_item(value: &Value, depth: usize) -> Item {
    match value {
        Value::Object(entries) if depth <= DEEPEST_HEADER => {
            let mut table: toml_edit::Table =
                entries.iter().map(|(key, value)| (key, new_item(value, depth + 1))).collect();
            table.set_implicit(!entries.is_empty());
            Item::Table(table)
        }
        // An inline list could not be added to with `[[name]]`, as the harness's manual says to.
        Value::Array(items) if depth == 1 && are_tables(items) => {
            let mut tables = ArrayOfTables::new();
            update_tables(&mut tables, &[], items, &mut String::new());
            Item::ArrayOfTables(tables)
        }
        _ => Item::Value(new_value(value)),
    }
}

fn new_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(switch) => (*switch).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => wrapped(items.iter().map(new_value).collect()).into(),
        Value::Object(entries) => {
            entries.iter().map(|(key, value)| (key, new_value(value))).collect()
        }
    }
}

/// Breaks a long list into lines.
fn wrapped(mut array: Array) -> Array {
    if array.to_string().len() > LINE_WIDTH {
        let mut column = LINE_WIDTH;
        for item in array.iter_mut() {
            let width = item.to_string().len() + ", ".len();
            column += width;
            if column > LINE_WIDTH {
                item.decor_mut().set_prefix("\n  ");
                column = width;
            }
        }
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array
}
