//! The one gate that every write passes: limits, redaction, quarantine, scope and origin. A state that the
//! log already held is not screened again.

pub(crate) mod aside;
pub(crate) mod journal;

use std::ops::Deref;

use waymark_engine::{
    project::Project,
    store::{Filter, Namespace, Snapshot, Stamping, Transaction},
};
use waymark_protocol::{Error, Kind, Record, Result, Timestamp, limits, ops::Scope, tags, text};

use crate::{
    call::Call,
    screening::{self, Redaction, screen},
};

/// What a caller says about a new record.
#[derive(Debug, Clone, Default)]
pub(crate) struct NewRecord {
    pub(crate) kind: Kind,
    pub(crate) text: String,
    pub(crate) scope: Scope,
    pub(crate) source: Option<String>,
    pub(crate) expires_at: Option<Timestamp>,
    /// A project other than the caller's, as [`Call::project_named`] reads it.
    pub(crate) project: Option<String>,
}

/// A write under way. It reads as a [`Snapshot`] that includes its own changes.
pub(crate) struct Changes<'a, 'store> {
    call: &'a Call,
    transaction: &'a mut Transaction<'store>,
}

impl Call {
    /// Saves all of `write`'s changes or none, and returns once they are on disk. Other writers wait
    /// while it runs, and it runs again for a resend, so it should do nothing but read and put.
    pub(crate) fn write<T>(
        &self,
        write: impl FnOnce(&mut Changes<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let (result, steps) =
            self.daemon.store.write(&self.next_write_id(), &self.viewer, |transaction| {
                let first = transaction.snapshot().horizon();
                let result = write(&mut Changes::new(self, transaction))?;
                Ok((result, journal::steps_from(self, transaction.snapshot(), first)?))
            })?;
        journal::add(self, steps);
        Ok(result)
    }
}

impl<'store> Deref for Changes<'_, 'store> {
    type Target = Snapshot<'store>;

    fn deref(&self) -> &Self::Target {
        self.transaction.snapshot()
    }
}

impl<'a, 'store> Changes<'a, 'store> {
    pub(crate) fn new(call: &'a Call, transaction: &'a mut Transaction<'store>) -> Self {
        Self { call, transaction }
    }

    pub(crate) fn call(&self) -> &'a Call {
        self.call
    }

    /// A new record with its id, scope and origin, screened but not saved yet.
    pub(crate) fn draft(&mut self, draft: NewRecord) -> Result<Record> {
        let mut record =
            Record { kind: draft.kind, expires_at: draft.expires_at, ..Record::default() };
        self.renew(&mut record);
        set_text(&mut record, &draft.text)?;
        set_source(&mut record, draft.source)?;
        Project::assign(
            self.call.project_named(self, draft.project.as_deref())?.as_ref(),
            &mut record,
        );
        if let Some(namespace) = self.call.namespace(&draft.scope)? {
            record.add_tag(&format!("{}{namespace}", tags::NAMESPACE));
        }
        self.rescope(&mut record, &draft.scope)?;
        self.screen(&mut record);
        Ok(record)
    }

    /// Makes `record` a new one, said now by this caller, that keeps its content and its scope.
    pub(crate) fn renew(&mut self, record: &mut Record) {
        let old = std::mem::take(record);
        record.id = self.transaction.new_id();
        (record.created_at, record.updated_at) = (self.call.now(), self.call.now());
        (record.kind, record.text, record.tags, record.expires_at) =
            (old.kind, old.text, old.tags, old.expires_at);
        record.tags.retain(|tag| !tags::is_reserved(tag) || tag == tags::REDACTED);
        record.source = self.call.caller.channel.name().to_owned();
        record.meta.origin = Some(self.call.origin());
        (record.meta.project, record.meta.facet, record.meta.citations) =
            (old.meta.project, old.meta.facet, old.meta.citations);
    }

    /// Gives the record the tags and the namespace that `scope` names. It keeps its namespace and its
    /// project unless `scope` names others, and the tags that only Waymark may set.
    pub(crate) fn rescope(&self, record: &mut Record, scope: &Scope) -> Result<()> {
        let given = scope.tags.as_ref().map(|given| screening::caller_tags(given)).transpose()?;
        let names_namespace = scope.namespace.as_ref().is_some_and(|name| !name.trim().is_empty())
            || given.as_ref().is_some_and(|given| tags::value(given, tags::NAMESPACE).is_some());
        if let Some(mut given) = given {
            let was_global = tags::any_global(&record.tags);
            let named = tags::value(&given, tags::PROJECT).map(str::to_owned);
            let workspace = tags::value(&given, tags::WORKSPACE)
                .map(|hash| format!("{}{hash}", tags::WORKSPACE));
            given.retain(|tag| !tags::is_placement(tag));
            given.extend(
                record
                    .tags
                    .drain(..)
                    .filter(|tag| tags::is_placement(tag) || tags::is_reserved(tag)),
            );
            record.tags = given;
            if tags::any_global(&record.tags) {
                Project::assign(None, record);
            } else if named
                .as_deref()
                .map_or(was_global, |name| Some(name) != record.project_name())
            {
                Project::assign(
                    self.call
                        .project_named(self, named.as_deref().map(tags::slug).as_deref())?
                        .as_ref(),
                    record,
                );
            }
            // A Pathmark caller finds its records again by the very tags that it gave.
            if !tags::any_global(&record.tags) {
                named.iter().for_each(|name| record.add_tag(&format!("{}{name}", tags::PROJECT)));
                workspace.iter().for_each(|tag| record.add_tag(tag));
            }
        }
        if let Some(namespace) = self.call.namespace(scope)?
            && names_namespace
        {
            screening::check_label("namespace", &namespace)?;
            record.tags.retain(|tag| !tag.starts_with(tags::NAMESPACE));
            record.add_tag(&format!("{}{namespace}", tags::NAMESPACE));
        }
        Ok(())
    }

    /// Redacts and quarantines as saving will, for comparing a record before it is saved.
    pub(crate) fn screen(&self, record: &mut Record) {
        screen(record, Redaction::for_write(record, &self.call.settings));
    }

    /// Saves a record's new state, changed now, and returns it as saved.
    pub(crate) fn put(&mut self, mut record: Record) -> Result<Record> {
        self.screen(&mut record);
        self.transaction.put(record, Stamping::Now)
    }

    /// Saves a record that comes from elsewhere and has its own times.
    pub(crate) fn put_foreign(&mut self, mut record: Record, stamping: Stamping) -> Result<Record> {
        limits::check_text(&record.text)?;
        screen(&mut record, Redaction::On);
        self.transaction.put(record, stamping)
    }

    /// Saves a state that the record had before, with the times that it had then.
    pub(crate) fn put_back(&mut self, record: Record) -> Result<Record> {
        self.transaction.put(record, Stamping::KeepTimes)
    }

    /// Saves a state that is here already with other marks of tidying. Its words and revision stay.
    pub(crate) fn put_tidied(&mut self, record: Record) -> Result<Record> {
        self.transaction.put(record, Stamping::KeepRevision)
    }

    /// The active records of this one's project and namespace, whatever their standing.
    pub(crate) fn beside(&self, record: &Record) -> Result<Filter> {
        Ok(Filter {
            standings: Vec::new(),
            place: self.place_of(record)?,
            namespace: Namespace::Exactly(record.namespace().map(str::to_owned)),
            ..Filter::default()
        })
    }
}

/// Sets the text that a caller gave, if it is within the limits.
pub(crate) fn set_text(record: &mut Record, text: &str) -> Result<()> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    if text.is_empty() {
        return Err(
            Error::invalid("`text` must not be empty").hint("say what should be remembered")
        );
    }
    limits::check_text(text)?;
    let cleaned = waymark_redact::clean(text);
    if cleaned.trim().is_empty() || waymark_redact::private::is_all_there_was(&cleaned) {
        return Err(Error::invalid("all of `text` is private or invisible, so nothing was saved")
            .hint("put what should be remembered outside the <private> tags"));
    }
    text.clone_into(&mut record.text);
    // These two describe the text, so screening decides them anew.
    record.tags.retain(|tag| tag != tags::QUARANTINED && tag != tags::REDACTED);
    Ok(())
}

/// Sets the source, if the caller gave one.
pub(crate) fn set_source(record: &mut Record, source: Option<String>) -> Result<()> {
    if let Some(source) = text::given(source.as_deref()) {
        screening::check_label("source", source)?;
        source.clone_into(&mut record.source);
    }
    Ok(())
}
