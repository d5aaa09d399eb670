//! How an operation is declared. `ops` holds the declarations, and `catalogue` looks them up.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, de::DeserializeOwned};

/// Implemented by an operation's arguments.
pub trait Operation: Serialize + DeserializeOwned + JsonSchema {
    type Output: Serialize + DeserializeOwned + JsonSchema;
    const SPEC: Spec;
}

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    pub effect: Effect,
    /// The tool sets that offer it. With none it is not a tool, only a route.
    pub sets: &'static [ToolSet],
    /// Whether it reaches past one project, so that a bound caller is refused.
    pub store_wide: bool,
    pub client_step: ClientStep,
    /// Whether only Waymark's own programs call it, so that it is neither listed nor promised.
    pub internal: bool,
    pub(crate) doc: &'static str,
    pub(crate) arguments: MakeSchema,
}

pub(crate) type MakeSchema = fn(&mut SchemaGenerator) -> Schema;

/// What an operation does to memory. Harnesses may run the first two without asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Add,
    /// Replaces something, which stays in history.
    Change,
    /// Approves or rejects on the person's behalf.
    Decide,
    Delete,
}

/// Whether part of the work is done by `waymark`, because the daemon runs no command, opens no
/// connection and touches no file that a caller names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClientStep {
    Never,
    /// When a rerank command is set.
    Rerank,
    /// When a rerank command or a synthesis provider is set.
    Synthesis,
    Always,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolSet {
    /// The default.
    Daily,
    Core,
    Pathmark,
    Beliefs,
    Checkpoints,
    Projects,
    Engineering,
}

crate::json::named_as_in_json!(ToolSet);

impl ToolSet {
    pub const ALL: [Self; 7] = [
        Self::Daily,
        Self::Core,
        Self::Pathmark,
        Self::Beliefs,
        Self::Checkpoints,
        Self::Projects,
        Self::Engineering,
    ];
}

impl Spec {
    pub(crate) const fn store_wide(mut self) -> Self {
        self.store_wide = true;
        self
    }

    pub(crate) const fn internal(mut self) -> Self {
        self.internal = true;
        self
    }

    pub(crate) const fn client_step(mut self, step: ClientStep) -> Self {
        self.client_step = step;
        self
    }

    pub fn description(&self) -> String {
        crate::text::one_line(self.doc)
    }
}

impl ClientStep {
    pub fn is_needed(self, settings: &crate::Settings) -> bool {
        let reranks = settings.rerank_command.is_some();
        match self {
            Self::Never => false,
            Self::Rerank => reranks,
            Self::Synthesis => {
                reranks || settings.synthesis_provider != crate::settings::Provider::Client
            }
            Self::Always => true,
        }
    }
}

/// Declares an area's operations and lists them in `OPERATIONS`. The doc comment is the description
/// that a model reads.
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        $name:literal: $arguments:ty => $output:ty, $effect:ident, [$($set:ident),*]
        $(, $option:ident $(($step:ident))?)*;
    )*) => {
        $(impl $crate::operation::Operation for $arguments {
            type Output = $output;
            const SPEC: $crate::operation::Spec = $crate::operation::Spec {
                name: $name,
                effect: $crate::operation::Effect::$effect,
                sets: &[$($crate::operation::ToolSet::$set),*],
                store_wide: false,
                client_step: $crate::operation::ClientStep::Never,
                internal: false,
                doc: concat!($($doc),+),
                arguments: <Self as schemars::JsonSchema>::json_schema,
            }$(.$option($($crate::operation::ClientStep::$step)?))*;
        })*

        pub(crate) const OPERATIONS: &[$crate::operation::Spec] =
            &[$(<$arguments as $crate::operation::Operation>::SPEC),*];
        pub(crate) const OUTPUTS: &[$crate::operation::MakeSchema] =
            &[$(<$output as schemars::JsonSchema>::json_schema),*];
    };
}
pub(crate) use operations;
