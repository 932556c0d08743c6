//! A tool's parameters: their exact schema, and how each gets its value.

use std::sync::OnceLock;

use serde_json::Value;

use super::judge::{Judge, MAX_DEPTH, weigh};
use crate::decode::{Path, Reader, Step};
use crate::schema::{Field, Generator, Kind, Null, Schema, Shape, Validator};
use crate::table::{Decode, Erased, Parameter, Rule, Source};
use crate::text::{echo, object_of};

pub(crate) struct Signature {
    pub(crate) schema: Schema,
    inputs: Vec<Input>,
    /// Whether untagged unions nest without bound, so that reading a value may explode.
    pub(super) backtracks: bool,
    pub(super) has_secrets: bool,
    /// Compiled on the first call.
    pub(super) validator: OnceLock<Option<Validator>>,
}

/// A parameter that the model supplies.
struct Input {
    decode: Decode,
    is_option: bool,
    place: Place,
}

enum Place {
    Named {
        name: &'static str,
        default: Option<Value>,
        null_is_absent: bool,
    },
    Flattened {
        keys: Vec<String>,
    },
}

/// What a deserializer refused.
pub(super) struct Misread {
    pub(super) path: Path,
    pub(super) reason: String,
    pub(super) is_key: bool,
}

impl Signature {
    /// Adds to `faults` what the compiler could not know.
    pub(crate) fn new(
        parameters: &[Parameter],
        generator: &mut Generator,
        faults: &mut Vec<String>,
    ) -> Self {
        let mut signature = Self {
            schema: Schema::with_room_for(parameters.len()),
            inputs: Vec::with_capacity(parameters.len()),
            backtracks: false,
            has_secrets: false,
            validator: OnceLock::new(),
        };
        for parameter in parameters {
            if let Err(fault) = signature.add(parameter, generator) {
                faults.push(format!("argument `{}`: {fault}", parameter.name));
            }
        }
        let schema = &signature.schema;
        signature.has_secrets = schema.holds_secret(&schema.root);
        let has_untagged = |shape: &Shape| {
            shape
                .branches()
                .iter()
                .filter(|branch| is_untagged_container(schema.resolve(branch)))
                .count()
                > 1
        };
        signature.backtracks = schema
            .recursive
            .values()
            .any(|shape| shape.any(&mut |shape| has_untagged(shape)));
        let mut found: Vec<_> = schema
            .root
            .fields()
            .filter_map(|field| {
                Some(format!(
                    "argument `{}`: {}",
                    field.name,
                    unusable(schema, &field.shape)?
                ))
            })
            .collect();
        found.dedup();
        faults.extend(found);
        signature
    }

    fn add(
        &mut self,
        &Parameter {
            name,
            doc,
            source,
            rules,
        }: &Parameter,
        generator: &mut Generator,
    ) -> Result<(), String> {
        let &Source::Model { id, schema, decode } = source else {
            return if rules.is_empty() {
                Ok(())
            } else {
                Err("it is injected, so the model never sees it; remove `#[arg]`".into())
            };
        };
        let mut shape = generator.input(id, schema, &mut self.schema);
        let is_option = decode(Reader::Absent).is_ok();
        let place = if rules.iter().any(|rule| matches!(rule, Rule::Flatten)) {
            let keys = self.flattened_keys(&shape)?;
            self.schema.add_flattened(shape, !is_option);
            Place::Flattened { keys }
        } else {
            self.check_is_new(name)?;
            // A type's own default is not the argument's: serde would not apply it here.
            shape.default = None;
            let shape = shape.with_rules(doc, rules)?;
            let refusal = |value| decode(Reader::Value(value)).err();
            if let Some(error) = shape
                .default
                .iter()
                .chain(&shape.example)
                .find_map(refusal)
                .filter(|_| unusable(&self.schema, &shape).is_none() && !shape.secret)
            {
                return Err(format!(
                    "its type refuses the default or the example: {error}"
                ));
            }
            let place = Place::Named {
                name,
                default: shape.default.clone(),
                null_is_absent: is_option && shape.null != Null::Meaningful,
            };
            self.schema.add_argument(Field {
                name: name.into(),
                required: !is_option && shape.default.is_none(),
                shape,
            });
            place
        };
        self.inputs.push(Input {
            decode,
            is_option,
            place,
        });
        Ok(())
    }

    fn flattened_keys(&self, shape: &Shape) -> Result<Vec<String>, String> {
        if !shape
            .branches()
            .iter()
            .all(|branch| branch.object().is_some_and(|object| object.rest.is_none()))
        {
            return Err(
                "`flatten` needs a struct with named fields, or a tagged enum of them, and no map inside".into()
            );
        }
        for (branch, object) in shape
            .branches()
            .iter()
            .filter_map(|branch| Some((branch, branch.object()?)))
        {
            let undocumented: Vec<_> = object
                .fields
                .iter()
                .filter(|field| field.shape.doc.is_empty() && !shape.speaks_for(branch, field))
                .map(|field| field.name.as_str())
                .collect();
            if !undocumented.is_empty() {
                return Err(format!(
                    "flattened fields are arguments; give `{}` a doc comment",
                    undocumented.join("`, `")
                ));
            }
        }
        shape
            .fields()
            .map(|field| self.check_is_new(&field.name).map(|()| field.name.clone()))
            .collect()
    }

    fn check_is_new(&self, name: &str) -> Result<(), String> {
        if self.schema.root.fields().any(|field| field.name == name) {
            Err(format!("two arguments are named `{name}`; rename one"))
        } else {
            Ok(())
        }
    }

    /// The values of the parameters that the model supplies, in order.
    pub(super) fn read(&self, arguments: &Value) -> Result<Vec<Erased>, Misread> {
        self.inputs
            .iter()
            .map(|input| input.read(arguments))
            .collect()
    }

    pub(super) fn first_misread(&self, arguments: &Value) -> Option<Misread> {
        self.read(arguments).err()
    }

    /// The secret arguments.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &Field> {
        self.schema.root.fields().filter(|field| field.shape.secret)
    }
}

impl Input {
    fn read(&self, arguments: &Value) -> Result<Erased, Misread> {
        let members: Value;
        let (value, name) = match &self.place {
            Place::Named {
                name,
                default,
                null_is_absent,
            } => (
                arguments
                    .get(name)
                    .filter(|value| !(*null_is_absent && value.is_null()))
                    .or(default.as_ref()),
                Some(*name),
            ),
            Place::Flattened { keys } => {
                let given = object_of(
                    keys.iter()
                        .filter_map(|key| Some((key.clone(), arguments.get(key)?.clone()))),
                );
                let is_absent = self.is_option && given.is_empty();
                members = given.into();
                ((!is_absent).then_some(&members), None)
            }
        };
        (self.decode)(value.map_or(Reader::Absent, Reader::Value)).map_err(|error| {
            let steps = name
                .map(|name| Step::Key(name.into()))
                .into_iter()
                .chain(error.0.steps.into_iter().rev());
            Misread {
                path: Path(steps.collect()),
                reason: error.0.reason,
                is_key: error.0.is_key,
            }
        })
    }
}

fn is_untagged_container(shape: &Shape) -> bool {
    matches!(shape.kind, Kind::List { .. } | Kind::Union(_))
        || shape
            .object()
            .is_some_and(|object| object.tags().next().is_none())
}

/// The first reason why no call could use this argument as its author meant.
fn unusable(schema: &Schema, argument: &Shape) -> Option<String> {
    let mut finding = None;
    argument.any(&mut |shape| {
        // Formats always compile, and leaving them for the first call keeps start-up quick.
        let is_hand_written = shape.limits.pattern.is_some() || !shape.limits.other.is_empty();
        finding = is_hand_written
            .then(|| shape.limits.keyword_check()?.as_ref().err().cloned())
            .flatten();
        finding = finding.take().or_else(|| {
            shape
                .limits
                .is_contradictory()
                .then(|| "its minimum is above its maximum".into())
        });
        // A nested default is the type's own business: `#[serde(default)]` beside `min = 1` is common.
        let default = shape
            .default
            .as_ref()
            .filter(|_| std::ptr::eq(shape, argument));
        for (option, value) in [("default", default), ("example", shape.example.as_ref())] {
            let Some(value) = value.filter(|_| finding.is_none()) else {
                continue;
            };
            if !Judge::new(schema, weigh(value, MAX_DEPTH).unwrap_or(0)).accepts(shape, value) {
                let shown = if argument.secret {
                    String::new()
                } else {
                    format!(" {}", echo(value))
                };
                finding = Some(format!(
                    "its schema refuses the {option}{shown}; it takes {}",
                    schema.expected(shape, Some(value))
                ));
            }
        }
        finding.is_some()
    });
    finding
}
