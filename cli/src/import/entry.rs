//! A record on its way in, and the project that it belongs to.

use std::path::{Path, PathBuf};

use waymark_protocol::{
    Channel, Record, Result, Timestamp, ids, limits,
    record::{FacetData, Origin},
    tags, text,
};
use waymark_redact::redact;

use super::Source;

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) record: Record,
    /// A folder, which may be gone, for the daemon to find the project of.
    pub(super) folder: Option<PathBuf>,
}

/// What a source says about where something belongs.
#[derive(Debug, Clone)]
pub(super) enum Place {
    Global,
    Folder(PathBuf),
    /// Tags alone. They stand for the one project of that name or folder, once there is one.
    Tagged(Vec<String>),
}

impl Entry {
    /// A memory whose id follows from `key`, so that a rerun gives the same one.
    pub(super) fn new(
        source: Source,
        key: &[&str],
        text: impl Into<String>,
        at: Timestamp,
    ) -> Self {
        let mut record = Record {
            id: id_in(source, key).into(),
            text: text.into(),
            created_at: at,
            updated_at: at,
            ..Record::default()
        };
        record.meta.origin = Some(Origin {
            channel: Channel::Cli,
            harness: Some(source.to_string()),
            ..Origin::default()
        });
        record.into()
    }

    pub(super) fn within(mut self, place: &Place) -> Self {
        match place {
            Place::Global => {}
            Place::Folder(folder) => self.folder = Some(folder.clone()),
            Place::Tagged(tags) => tags.iter().for_each(|tag| self.record.add_tag(tag)),
        }
        self
    }

    /// Adds the source's own labels, as far as they fit and carry no meaning here.
    pub(super) fn labelled<S: AsRef<str>>(mut self, labels: impl IntoIterator<Item = S>) -> Self {
        let places = [tags::NAMESPACE, tags::PROJECT, tags::WORKSPACE, tags::SESSION, "role-"];
        let has_meaning = |tag: &str| {
            tags::is_reserved(tag)
                || tags::GLOBAL.contains(&tag)
                || places.iter().any(|place| tag.starts_with(place))
        };
        // Redacted before lower-casing, which would hide a key from the patterns.
        let labels = labels
            .into_iter()
            .map(|label| text::preview(&redact(label.as_ref()), limits::LABEL_CHARS));
        let labels = tags::normalise(labels).into_iter().filter(|tag| !has_meaning(tag));
        labels.take(limits::TAGS / 2).for_each(|tag| self.record.add_tag(&tag));
        self
    }

    pub(super) fn with_facet<F: FacetData>(mut self, facet: &F) -> Result<Self> {
        self.record.set_facet(facet)?;
        Ok(self)
    }

    pub(super) fn changed_at(mut self, at: Option<Timestamp>) -> Self {
        self.record.updated_at = at.unwrap_or(self.record.updated_at);
        self
    }

    pub(super) fn said_in(mut self, session: Option<String>, branch: Option<String>) -> Self {
        let origin = self.record.meta.origin.get_or_insert_default();
        origin.session = session.map(Into::into);
        origin.branch = branch;
        self
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        Self { record, folder: None }
    }
}

impl Place {
    pub(super) fn named(name: &str) -> Self {
        match tags::slug(name) {
            slug if slug.is_empty() => Self::Global,
            slug => Self::Tagged(vec![format!("{}{slug}", tags::PROJECT)]),
        }
    }

    /// Some sources put a mere name where a folder belongs.
    pub(super) fn of_folder(folder: impl AsRef<Path>) -> Self {
        let (folder, text) = (folder.as_ref(), folder.as_ref().to_string_lossy());
        if text.contains(['/', '\\']) { Self::Folder(folder.into()) } else { Self::named(&text) }
    }
}

/// The id of the entry that `source` knows by `key`.
pub(super) fn id_in(source: Source, key: &[&str]) -> String {
    ids::derived_id([source.to_string().as_str()].iter().chain(key))
}

/// An id in the manner of Pathmark's importers, so that what they brought in does not come in twice.
pub(super) fn pathmark_id(key: &[&str]) -> String {
    let hash = ids::sha256_hex(key.join("\u{1F}"));
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hash[part]).join("-")
}

/// The parts that are present, with a blank line between them.
pub(super) fn paragraphs(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts
        .into_iter()
        .flatten()
        .filter(|part| !part.trim().is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}
