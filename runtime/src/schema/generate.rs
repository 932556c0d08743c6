//! Shapes for Rust types, and a tool's input schema from its parameters.

use std::any::TypeId;
use std::collections::HashMap;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::merge::{intersect, union};
use super::parse::{Author, Document, Parsed};
use super::pattern::Pattern;
use super::{Bound, Field, Kind, Limits, Null, Object, Schema, Shape, plain_doc};
use crate::table::{Given, Handler, Rule};
use crate::text::JsonObject;

/// Serves a whole catalog, so each type is generated and parsed once.
pub(crate) struct Generator {
    inputs: SchemaGenerator,
    outputs: SchemaGenerator,
    known: HashMap<TypeId, Parsed>,
}

impl Default for Generator {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12;
        Self {
            inputs: settings().into_generator(),
            outputs: settings().for_serialize().into_generator(),
            known: HashMap::new(),
        }
    }
}

impl Generator {
    /// The shape of an argument type, or the keyword in its schema that cannot be enforced. The
    /// recursive types that it needs are added to `tool`.
    pub(crate) fn input(
        &mut self,
        id: TypeId,
        generate: fn(&mut SchemaGenerator) -> schemars::Schema,
        tool: &mut Schema,
    ) -> Result<Shape, String> {
        let number = self.known.len();
        let known = self.known.entry(id).or_insert_with(|| {
            let schema = generate(&mut self.inputs);
            parse_generated(&schema, &self.inputs, number)
        });
        if let Some(fault) = known.faults.first() {
            return Err(fault.clone());
        }
        tool.recursive.extend(known.schema.recursive.clone());
        Ok(known.schema.root.clone())
    }

    /// A result is described and not validated, so what cannot be enforced is no fault here.
    pub(crate) fn output(&mut self, handler: &dyn Handler) -> Option<Schema> {
        self.output_of(&|generator| handler.output_schema(generator))
    }

    /// As [`Self::output`], for whatever `generate` describes.
    pub(crate) fn output_of(
        &mut self,
        generate: &dyn Fn(&mut SchemaGenerator) -> Option<schemars::Schema>,
    ) -> Option<Schema> {
        let schema = generate(&mut self.outputs)?;
        Some(parse_generated(&schema, &self.outputs, 0).schema)
    }
}

fn parse_generated(
    schema: &schemars::Schema,
    generator: &SchemaGenerator,
    number: usize,
) -> Parsed {
    let document = Document {
        root: schema.as_value(),
        definitions: generator.definitions(),
        author: Author::Schemars,
        number,
    };
    document.parse()
}

impl Schema {
    /// Reads a JSON Schema that no Rust type stands behind, or says what cannot be enforced.
    pub(crate) fn from_json(schema: &Value) -> Result<Self, Vec<String>> {
        let document = Document {
            root: schema,
            definitions: &JsonObject::new(),
            author: Author::Person,
            number: 0,
        };
        let Parsed { schema, faults } = document.parse();
        if faults.is_empty() {
            Ok(schema)
        } else {
            Err(faults)
        }
    }

    pub(crate) fn without_arguments() -> Self {
        Self {
            root: object_with(Vec::new()),
            ..Self::default()
        }
    }

    pub(crate) fn add_argument(&mut self, field: Field) {
        match &mut self.root.kind {
            Kind::Object(object) => object.fields.push(field),
            _ => self.add_flattened(object_with(vec![field])),
        }
    }

    /// Adds a struct's fields, or an enum's to each of its branches.
    pub(crate) fn add_flattened(&mut self, members: Shape) {
        let root = std::mem::take(&mut self.root);
        self.root = intersect(root, members.into_members());
    }

    /// As [`Self::add_flattened`], for an `Option`: a call may have none of the fields.
    pub(crate) fn add_optional_flattened(&mut self, members: Shape) {
        self.add_flattened(union(vec![members.into_members(), object_with(Vec::new())]));
    }
}

fn object_with(fields: Vec<Field>) -> Shape {
    Shape::from(Kind::Object(Object {
        fields,
        ..Object::default()
    }))
}

impl Shape {
    /// Without what is said about the struct as a whole, which is no longer there once flattened.
    fn into_members(mut self) -> Self {
        self.doc.clear();
        self.null = Null::Refused;
        if std::mem::take(&mut self.secret) {
            self.change_objects(&mut |object| {
                for field in &mut object.fields {
                    field.shape.secret |= field.tag().is_none();
                }
            });
        }
        self
    }

    /// Applies an argument's doc and `#[arg]` options, or says which does not suit the type.
    pub(crate) fn with_rules(mut self, doc: &str, rules: &[Rule]) -> Result<Self, String> {
        if !doc.is_empty() {
            self.doc = plain_doc(doc);
        }
        for rule in rules {
            match rule {
                Rule::Default(default) => self.default = Some(constant(default)?),
                Rule::Example(example) => self.example = Some(example.value()),
                Rule::Secret => self.secret = true,
                Rule::Nullable => self.null = Null::Meaningful,
                Rule::Each(rules) => self.constrain_items(rules)?,
                _ => self.constrain(rule)?,
            }
        }
        Ok(self)
    }

    fn constrain_items(&mut self, rules: &[Rule]) -> Result<(), String> {
        let mut outcome = Err("`each` needs a list".into());
        for branch in self.branches_mut() {
            if let Kind::List {
                item: Some(item), ..
            } = &mut branch.kind
            {
                **item = std::mem::take(&mut **item).with_rules("", rules)?;
                outcome = Ok(());
            } else {
                // A type that takes a list or one item will often read `9` as `[9]`.
                for rule in rules {
                    if suits(rule, &branch.kind) {
                        branch.constrain(rule)?;
                    }
                }
            }
        }
        outcome
    }

    /// Adds a rule's limit to each branch that it suits.
    fn constrain(&mut self, rule: &Rule) -> Result<(), String> {
        let mut limits = Limits::default();
        match rule {
            Rule::Min(min) => limits.min = Some(bound(min)?),
            Rule::Max(max) => limits.max = Some(bound(max)?),
            Rule::MinLen(min) => limits.min_len = Some(length(min)?),
            Rule::MaxLen(max) => limits.max_len = Some(length(max)?),
            Rule::Pattern(pattern) => limits.pattern = Some(Pattern::new(pattern)?),
            _ => return Ok(()),
        }
        let mut outcome = Err(what_it_needs(rule));
        for branch in self.branches_mut() {
            if suits(rule, &branch.kind) {
                branch.limits.add(limits.clone());
                outcome = Ok(());
            } else if limits.has_bounds() && branch.kind == Kind::String {
                // A type that takes 600 or a text will often read "600" as the number.
                branch.limits.add(limits.clone());
                branch.limits.is_numeral = true;
            }
        }
        outcome.map_err(String::from)
    }
}

fn suits(rule: &Rule, kind: &Kind) -> bool {
    match (rule, kind) {
        (Rule::Min(_) | Rule::Max(_), Kind::Integer(_) | Kind::Number(_))
        | (Rule::MinLen(_) | Rule::MaxLen(_), Kind::String | Kind::List { .. })
        | (Rule::Pattern(_), Kind::String) => true,
        (Rule::MinLen(_) | Rule::MaxLen(_), Kind::Object(object)) => object.rest.is_some(),
        _ => false,
    }
}

fn what_it_needs(rule: &Rule) -> &'static str {
    match rule {
        Rule::Min(_) | Rule::Max(_) => {
            "`min` and `max` need a number; for a text or a list, write `min_len` and `max_len`"
        }
        Rule::Pattern(_) => {
            "`pattern` needs a text; for a list of texts, write `each(pattern = ..)`"
        }
        _ => {
            "`min_len` and `max_len` need a text, a list or a map; for a number, write `min` and `max`"
        }
    }
}

/// Every call would get the time of the start from a `now()`, and the same id from a `new_v4()`.
fn constant(default: &Given) -> Result<Value, String> {
    let value = default.value();
    // A `HashSet` comes in another order each time.
    let may_hold_a_set = value.is_array() || value.is_object();
    if !may_hold_a_set && value != default.value() {
        return Err("its `default` is worked out once, and this one changes; take an `Option`, and fill it in the body".into());
    }
    Ok(value)
}

fn bound(given: &Given) -> Result<Bound, String> {
    given
        .value()
        .as_number()
        .cloned()
        .map(Bound::inclusive)
        .ok_or_else(|| "`min` and `max` take a finite number".into())
}

fn length(given: &Given) -> Result<u64, String> {
    given
        .value()
        .as_u64()
        .ok_or_else(|| "`min_len` and `max_len` take a whole number, 0 or more".into())
}
