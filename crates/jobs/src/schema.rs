//! Options and results as their declarations describe them, for help texts and generated code.
//!
//! The first paragraph of a field's documentation is shown to the users of every front end, so it
//! names no Rust type. Later paragraphs are for Rust alone.

use std::collections::BTreeMap;

pub use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

/// The JSON of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// True or false.
    Truth,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// A string.
    Text,
    /// One of these strings.
    Words(Vec<String>),
    /// An array of one shape.
    List(Box<Shape>),
    /// The type with this name among the [`Types`].
    Named(String),
    /// An object with these keys.
    Record(Vec<Field>),
    /// Anything else.
    Any,
}

/// An option of a job, or a key of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name in JSON.
    pub name: String,
    /// The first paragraph of its documentation.
    pub meaning: String,
    /// What it holds.
    pub shape: Shape,
    /// Whether it may be null or absent.
    pub is_optional: bool,
    /// An option's default, unless that is null, false or empty.
    pub default: Option<String>,
}

/// Named types, each with the first paragraph of its documentation.
#[derive(Clone, Debug, Default)]
pub struct Types(pub BTreeMap<String, (String, Shape)>);

impl Types {
    /// Adds the types that `T` is made of, and returns the fields of `T`.
    pub fn add<T: JsonSchema>(&mut self) -> Vec<Field> {
        let generator = SchemaSettings::default().for_serialize().into_generator();
        let root = generator.into_root_schema_for::<T>().to_value();
        for (name, schema) in root["$defs"].as_object().into_iter().flatten() {
            self.0.insert(name.clone(), (meaning(schema), shape(schema, &root)));
        }
        fields(&root, &root)
    }

    /// The same for a job, whose defaults are the values in `usual`.
    pub fn add_job<J: JsonSchema + Serialize>(&mut self, usual: &J) -> Vec<Field> {
        let values = serde_json::json!(usual);
        let with_default = |field: Field| {
            let default = match &values[&field.name] {
                Value::String(word) => Some(word.clone()),
                Value::Number(number) => number.as_f64().map(|number| number.to_string()),
                _ => None,
            };
            Field { default, ..field }
        };
        self.add::<J>().into_iter().map(with_default).collect()
    }
}

/// The strings that stand for the variants of the enum `T`.
pub fn words_of<T: JsonSchema>() -> Vec<String> {
    let root = schemars::schema_for!(T).to_value();
    if let Shape::Words(words) = shape(&root, &root) { words } else { Vec::new() }
}

/// The first paragraph on one line, without rustdoc's links and escapes.
fn meaning(schema: &Value) -> String {
    let paragraph = schema["description"].as_str().and_then(|text| text.split("\n\n").next());
    let mut text = paragraph.unwrap_or_default().replace('\n', " ");
    while let Some(end) = text.find("`]") {
        let target = text[end + 2..].strip_prefix('(').and_then(|rest| rest.find(')'));
        text.replace_range(end + 1..end + target.map_or(2, |length| length + 4), "");
    }
    text.replace("[`", "`").replace('\\', "")
}

/// The schemas of which a value meets one, apart from null.
fn alternatives(schema: &Value) -> Vec<&Value> {
    let all = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    all.filter(|one| one["type"] != "null").collect()
}

fn is_nullable(schema: &Value) -> bool {
    let kinds = schema["type"].as_array().into_iter().flatten();
    let others = schema["anyOf"].as_array().into_iter().flatten().map(|one| &one["type"]);
    kinds.chain(others).any(|kind| kind == "null")
}

fn referred(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn shape(schema: &Value, root: &Value) -> Shape {
    if let Some(name) = referred(schema) {
        return Shape::Named(name.into());
    }
    let words = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    let words = Vec::from_iter(words.filter_map(Value::as_str).map(String::from));
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("boolean") => Shape::Truth,
        Some("integer") => Shape::Integer,
        Some("number") => Shape::Number,
        Some("string") if words.is_empty() => Shape::Text,
        Some("string") => Shape::Words(words),
        Some("array") => Shape::List(shape(&schema["items"], root).into()),
        Some("object") => Shape::Record(fields(schema, root)),
        _ => {
            let shapes = alternatives(schema).into_iter().map(|one| shape(one, root));
            shapes.reduce(either).unwrap_or(Shape::Any)
        }
    }
}

fn either(first: Shape, second: Shape) -> Shape {
    match (first, second) {
        (Shape::Words(first), Shape::Words(second)) => Shape::Words([first, second].concat()),
        (first, second) if first == second => first,
        _ => Shape::Any,
    }
}

/// The keys of an object, with those of every variant of an enum that is flattened into it.
fn fields(schema: &Value, root: &Value) -> Vec<Field> {
    if let Some(name) = referred(schema) {
        return fields(&root["$defs"][name], root);
    }
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let own = |(name, field): (&String, &Value)| Field {
        name: name.clone(),
        meaning: meaning(field),
        shape: shape(field, root),
        is_optional: is_nullable(field) || !required.iter().any(|key| key == name),
        default: None,
    };
    let mut all = Vec::from_iter(schema["properties"].as_object().into_iter().flatten().map(own));
    let variants = Vec::from_iter(alternatives(schema).into_iter().map(|one| fields(one, root)));
    for field in variants.iter().flatten() {
        if all.iter().any(|known| known.name == field.name) {
            continue;
        }
        let each = variants.iter().map(|keys| keys.iter().find(|key| key.name == field.name));
        let shape = each.clone().flatten().map(|key| key.shape.clone()).reduce(either);
        let is_optional = each.clone().any(|key| key.is_none_or(|key| key.is_optional));
        all.push(Field { shape: shape.unwrap_or(Shape::Any), is_optional, ..field.clone() });
    }
    all
}
