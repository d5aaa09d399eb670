//! Prints one JSON schema of every operation's arguments and result, and of the facets whose fields
//! the page reads. `types.js` turns it into the page's types.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use waymark_protocol::{
    catalogue,
    control::ErrorBody,
    json::Object,
    ops::{
        checkpoints::Checkpoint,
        engineering::{Fact, Interface, Pin},
    },
    record::FacetData,
};

fn main() {
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    let operations = object(catalogue::all().map(|spec| {
        let (input, output) = (spec.input_schema(), spec.output_schema(&mut generator));
        (spec.name, object([("input", input.into()), ("output", output.into())]))
    }));
    let facets = object([
        (Checkpoint::NAME, generator.subschema_for::<Checkpoint>().into()),
        (Fact::NAME, generator.subschema_for::<Fact>().into()),
        (Interface::NAME, generator.subschema_for::<Interface>().into()),
        (Pin::NAME, generator.subschema_for::<Pin>().into()),
    ]);
    let error = generator.subschema_for::<ErrorBody>().into();
    let mut schema = object([("operations", operations), ("facets", facets), ("error", error)]);
    schema["definitions"] = generator.take_definitions(true).into();
    println!("{schema}");
}

/// The schema of an object that has all of these properties.
fn object(properties: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let properties: Object =
        properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "required": required, "properties": properties })
}
