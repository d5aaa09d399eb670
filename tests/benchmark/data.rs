//! The data sets, and stores of any size made from them.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use waymark_protocol::{Timestamp, text};

/// Every system is given ids of this one form, so that one reader finds them in any reply.
const ID_PREFIX: &str = "benchdoc";

pub struct Set {
    pub name: String,
    pub documents: Vec<Document>,
    pub queries: Vec<Query>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub id: String,
    pub scope: String,
    pub text: String,
    pub created_at: Timestamp,
    /// Present if it is a turn of a conversation.
    pub session: Option<String>,
    #[serde(skip)]
    pub is_conclusion: bool,
}

#[derive(Deserialize)]
pub struct Query {
    pub scope: String,
    pub text: String,
    pub relevant: Vec<String>,
}

impl Set {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        folders_with(folder, "corpus.jsonl")?.iter().map(|folder| Self::read(folder)).collect()
    }

    fn read(folder: &Path) -> Result<Self> {
        let mut set = Self {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            documents: read_lines(&folder.join("corpus.jsonl"))?,
            queries: read_lines(&folder.join("queries.jsonl"))?,
        };
        for relevant in set.queries.iter_mut().flat_map(|query| &mut query.relevant) {
            let number = set.documents.iter().position(|document| document.id == *relevant);
            *relevant =
                id(number.with_context(|| format!("{} has no document {relevant}", set.name))?);
        }
        (0..).zip(&mut set.documents).for_each(|(number, document)| document.id = id(number));
        set.queries.retain(|query| !query.relevant.is_empty());
        ensure!(!set.queries.is_empty(), "{} has no query with a relevant document", set.name);
        Ok(set)
    }

    /// Each scope's documents and queries.
    pub fn scopes(&self) -> impl Iterator<Item = (Vec<Document>, Vec<&Query>)> {
        let mut seen = HashSet::new();
        self.queries.iter().filter(move |query| seen.insert(&query.scope)).map(|first| {
            let documents = self.documents.iter().filter(|document| document.scope == first.scope);
            let queries = self.queries.iter().filter(|query| query.scope == first.scope);
            (documents.cloned().collect(), queries.collect())
        })
    }

    /// The set's documents, and after them made-up ones of some 45 words, spliced from theirs, each
    /// with one word of its own. Of those a tenth are conclusions, four tenths notes, and half turns.
    pub fn padded(&self, numbers: std::ops::Range<usize>) -> Vec<Document> {
        let words: Vec<&str> =
            self.documents.iter().flat_map(|doc| doc.text.split_whitespace()).collect();
        let now = Timestamp::now();
        let made_up = |number: usize| {
            let run = |part: usize| {
                let start = scramble(number * 3 + part) as usize % words.len();
                words[start..].iter().take(15).copied().collect::<Vec<_>>().join(" ")
            };
            Document {
                id: id(number),
                scope: String::new(),
                text: format!("{}\n{} {} ref{:x}", run(0), run(1), run(2), scramble(number) >> 32),
                created_at: now.minus_days(number as u32 / 100 % 365),
                session: (number % 100 >= 50).then(|| format!("s{}", number / 100)),
                is_conclusion: number % 100 < 10,
            }
        };
        numbers
            .map(|number| self.documents.get(number).cloned().unwrap_or_else(|| made_up(number)))
            .collect()
    }
}

/// The data sets in `data` that have this file. There must be one.
pub fn folders_with(data: &Path, file: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(data).with_context(|| format!("cannot list {}", data.display()))?;
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| folder.join(file).exists());
    folders.sort();
    ensure!(!folders.is_empty(), "no folder in {} holds a {file}", data.display());
    Ok(folders)
}

/// The documents that a reply names, in order.
pub fn ids_in(reply: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for rest in reply.split(ID_PREFIX).skip(1) {
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        let id = format!("{ID_PREFIX}{digits}");
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}

fn id(number: usize) -> String {
    format!("{ID_PREFIX}{number}")
}

/// A fixed stand-in for chance, so that every run measures the same store.
fn scramble(number: usize) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(number)
}

pub fn read_lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let parse = |(number, line): (usize, &str)| {
        serde_json::from_str(line).with_context(|| format!("line {number} of {}", file.display()))
    };
    (1..)
        .zip(text::decode(&bytes).lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(parse)
        .collect()
}
