//! Each operation is declared once. The MCP tool, the HTTP route, `waymark call` and the reference
//! page all come from that declaration.

mod lenient;
mod schema;
mod tool_set;

use schemars::{Schema, SchemaGenerator};

pub use self::{lenient::Arguments, tool_set::ToolSelection};
pub use crate::operation::{ClientStep, Effect, Spec, ToolSet};
use crate::{Error, Result, json::Object};

/// Every operation, grouped by area.
pub fn all() -> impl Iterator<Item = &'static Spec> {
    crate::ops::AREAS.iter().flat_map(|area| area.iter())
}

/// The operations that the reference, OpenAPI and `waymark call --list` show.
pub fn public() -> impl Iterator<Item = &'static Spec> {
    all().filter(|spec| !spec.internal)
}

pub fn find(name: &str) -> Result<&'static Spec> {
    all().find(|spec| spec.name == name).ok_or_else(|| {
        Error::not_found(format!(
            "there is no operation called {:?}",
            crate::text::shorten(name, 80)
        ))
        .hint("`waymark call --list` lists the operations")
    })
}

impl Spec {
    /// The arguments, as a schema plain enough for every harness.
    pub fn input_schema(&self) -> Object {
        schema::published(self.arguments)
    }

    /// The result. Types that it refers to are left in `generator`.
    pub fn output_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut outputs = all().zip(crate::ops::OUTPUTS.iter().flat_map(|area| area.iter()));
        let own = outputs.find(|(spec, _)| spec.name == self.name);
        own.map_or_else(Schema::default, |(_, schema)| schema(generator))
    }
}
