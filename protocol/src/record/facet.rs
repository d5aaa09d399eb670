//! The typed part that makes a record a belief, an issue, a checkpoint and so on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::Record;
use crate::{Error, Result, json::Object};

/// A facet as it is stored. Code reads and writes it through a [`FacetData`] type; keeping the
/// stored form open lets a facet from a later release pass through this one whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Facet {
    #[serde(rename = "type")]
    pub name: String,
    /// Identifies the record among those of its facet, project and namespace, for upserts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Whether the record is kept out of search and recall.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub data: Object,
}

/// The fields and the behaviour of one kind of facet. It must serialise as a JSON object.
pub trait FacetData: Serialize + DeserializeOwned + Listed {
    const NAME: &'static str;
    const BEHAVIOUR: Behaviour;

    /// What finds the record again among those of its facet, project and namespace.
    fn key(&self) -> Option<String> {
        None
    }
}

/// All that code which serves every kind of record has to know about a facet.
#[derive(Debug, Clone, Copy)]
pub struct Behaviour {
    /// Whether search and recall find its records. If not, only its own tools do.
    pub is_searched: bool,
    pub wording: Wording,
    /// Whether a save replaces the record with the same key, so that a sync unites two of them.
    pub is_upserted: bool,
    /// Whether its text says how things are, so that another record can contradict it.
    pub is_claim: bool,
    /// Whether a record that supersedes one of these has the facet too.
    pub passes_to_successor: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// The text may be edited as any memory's.
    Free,
    /// The text is made from the facet's fields, which this tool changes.
    FromFields { tool: &'static str },
}

impl Behaviour {
    /// That of a record without a facet.
    pub const PLAIN: Self = Self {
        is_searched: true,
        wording: Wording::Free,
        is_upserted: false,
        is_claim: true,
        passes_to_successor: false,
    };

    /// For what Waymark keeps for itself, and only `tool` reads and changes.
    pub const fn hidden(tool: &'static str) -> Self {
        let wording = Wording::FromFields { tool };
        Self { is_searched: false, wording, is_claim: false, ..Self::PLAIN }
    }

    /// For a row that is searched by its text and replaced by its key, with `tool`.
    pub const fn row(tool: &'static str) -> Self {
        Self { wording: Wording::FromFields { tool }, is_upserted: true, ..Self::PLAIN }
    }
}

/// Is implemented by the list in `facets.rs` alone, so that no facet can be missing from it.
#[diagnostic::on_unimplemented(message = "add `{Self}` to the list in protocol/src/facets.rs")]
pub trait Listed {}

impl Record {
    pub fn facet_name(&self) -> Option<&str> {
        self.meta.facet.as_ref().map(|facet| facet.name.as_str())
    }

    /// The record's facet, if it is a readable one of this kind.
    pub fn facet<F: FacetData>(&self) -> Option<F> {
        let facet = self.meta.facet.as_ref().filter(|facet| facet.name == F::NAME)?;
        F::deserialize(&facet.data).ok()
    }

    /// Sets the facet, keeping any fields of it that this release does not know.
    pub fn set_facet<F: FacetData>(&mut self, facet: &F) -> Result<()> {
        let mut data = fields_of(facet)?;
        if let Some((known, stored)) = self.facet::<F>().zip(self.meta.facet.take()) {
            let known = fields_of(&known)?;
            for (name, value) in stored.data {
                if !known.contains_key(&name) {
                    data.entry(name).or_insert(value);
                }
            }
        }
        self.meta.facet = Some(Facet {
            name: F::NAME.into(),
            key: facet.key(),
            unlisted: !F::BEHAVIOUR.is_searched,
            data,
        });
        Ok(())
    }
}

fn fields_of<F: FacetData>(facet: &F) -> Result<Object> {
    match serde_json::to_value(facet).map_err(Error::internal)? {
        Value::Object(fields) => Ok(fields),
        _ => Err(Error::internal(format!("the facet {} is not an object", F::NAME))),
    }
}
