//! Shapes for Rust types, and a tool's input schema from its parameters.

use std::any::TypeId;
use std::collections::HashMap;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;

use super::merge::{both, either};
use super::parse::parse;
use super::{Bound, Field, Kind, Limits, Null, Object, Schema, Shape, plain_doc};
use crate::table::{Given, Handler, Rule};

/// Serves a whole catalog, so each type is generated and parsed once.
pub(crate) struct Generator {
    inputs: SchemaGenerator,
    outputs: SchemaGenerator,
    known: HashMap<TypeId, Schema>,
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
    /// The shape of an argument type. The recursive types that it needs are added to `tool`.
    pub(crate) fn input(
        &mut self,
        id: TypeId,
        generate: fn(&mut SchemaGenerator) -> schemars::Schema,
        tool: &mut Schema,
    ) -> Shape {
        let known = self.known.entry(id).or_insert_with(|| {
            let schema = generate(&mut self.inputs);
            parse(schema.as_value(), self.inputs.definitions())
        });
        tool.recursive.extend(known.recursive.clone());
        known.root.clone()
    }

    pub(crate) fn output(&mut self, handler: &dyn Handler) -> Option<Schema> {
        let schema = handler.output_schema(&mut self.outputs)?;
        Some(parse(schema.as_value(), self.outputs.definitions()))
    }
}

impl Schema {
    pub(crate) fn with_room_for(arguments: usize) -> Self {
        Self {
            root: Kind::Object(Object {
                fields: Vec::with_capacity(arguments),
                ..Object::default()
            })
            .into(),
            ..Self::default()
        }
    }

    pub(crate) fn add_argument(&mut self, field: Field) {
        match &mut self.root.kind {
            Kind::Object(object) => object.fields.push(field),
            _ => self.add_flattened(
                Kind::Object(Object {
                    fields: vec![field],
                    ..Object::default()
                })
                .into(),
                true,
            ),
        }
    }

    /// Adds a struct's fields, or an enum's to each of its branches.
    pub(crate) fn add_flattened(&mut self, mut members: Shape, required: bool) {
        members.doc.clear();
        members.null = Null::Refused;
        if !required {
            members = either(vec![members, Kind::Object(Object::default()).into()]);
        }
        self.root = both(std::mem::take(&mut self.root), members);
    }
}

impl Shape {
    /// Applies an argument's doc and `#[arg]` options, or says which does not suit the type.
    pub(crate) fn with_rules(mut self, doc: &str, rules: &[Rule]) -> Result<Self, String> {
        if !doc.is_empty() {
            self.doc = plain_doc(doc);
        }
        for rule in rules {
            let mut limits = Limits::default();
            let (option, needs, suits): (_, _, fn(&Kind) -> bool) = match rule {
                Rule::Min(_) | Rule::Max(_) => (
                    "`min` and `max` need",
                    "a number; for a text or a list, write `min_len` and `max_len`",
                    |kind| matches!(kind, Kind::Integer(_) | Kind::Number(_)),
                ),
                Rule::MinLen(_) | Rule::MaxLen(_) => (
                    "`min_len` and `max_len` need",
                    "a text, a list or a map; for a number, write `min` and `max`",
                    |kind| {
                        matches!(
                            kind,
                            Kind::String
                                | Kind::List { .. }
                                | Kind::Object(Object { rest: Some(_), .. })
                        )
                    },
                ),
                Rule::Pattern(_) => (
                    "`pattern` needs",
                    "a text; for a list of texts, write `each(pattern = ..)`",
                    |kind| *kind == Kind::String,
                ),
                Rule::Each(_) => ("`each` needs", "a list", |kind| {
                    matches!(kind, Kind::List { item: Some(_), .. })
                }),
                _ => ("", "", |_| true),
            };
            if !self.branches().iter().any(|branch| suits(&branch.kind)) {
                return Err(format!("{option} {needs}"));
            }
            match rule {
                Rule::Min(min) => limits.min = Some(bound(min)?),
                Rule::Max(max) => limits.max = Some(bound(max)?),
                Rule::MinLen(min) => limits.min_len = Some(length(min)?),
                Rule::MaxLen(max) => limits.max_len = Some(length(max)?),
                Rule::Pattern(pattern) => limits.pattern = Some((*pattern).into()),
                Rule::Default(default) => self.default = Some(default.value()),
                Rule::Example(example) => self.example = Some(example.value()),
                Rule::Secret => self.secret = true,
                Rule::Nullable => self.null = Null::Meaningful,
                _ => {}
            }
            for branch in self
                .branches_mut()
                .iter_mut()
                .filter(|branch| suits(&branch.kind))
            {
                branch.limits = std::mem::take(&mut branch.limits).and(limits.clone());
                if let (
                    Rule::Each(rules),
                    Kind::List {
                        item: Some(item), ..
                    },
                ) = (rule, &mut branch.kind)
                {
                    **item = std::mem::take(&mut **item).with_rules("", rules)?;
                }
            }
        }
        Ok(self)
    }

    fn branches_mut(&mut self) -> &mut [Shape] {
        match self.kind {
            Kind::Union(ref mut branches) => branches,
            _ => std::slice::from_mut(self),
        }
    }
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
