//! A tool's parameters: their exact schema, and how each gets its value.

use serde_json::Value;

use super::aliases::add_serde_aliases;
use super::decimals::is_decimal_text;
use super::validator::{MAX_DEPTH, Validator, weigh};
use crate::decode::{ReadError, Reader};
use crate::schema::{ExtraKeys, Field, Generator, Kind, Null, Schema, Shape};
use crate::table::{Decode, Erased, Parameter, Rule, Source};
use crate::text::{JsonObject, echo};

pub(crate) struct Signature {
    pub(crate) schema: Schema,
    pub(super) receiver: Receiver,
    /// The author's example calls, which refusals draw on.
    pub(super) examples: Vec<Value>,
    /// Whether serde tries the branches of some union in turn.
    pub(super) has_untagged: bool,
    /// Whether such unions nest without bound, so that reading a value may explode.
    pub(super) backtracks: bool,
    pub(super) has_secrets: bool,
    pub(super) has_decimals: bool,
}

/// What takes the arguments once they are valid.
pub(super) enum Receiver {
    /// A function's parameters, which serde fills.
    Typed(Vec<Input>),
    /// A closure that takes the JSON.
    Json,
}

/// A parameter that the model supplies.
pub(super) struct Input {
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

impl Signature {
    /// Adds to `faults` what the compiler could not know.
    pub(crate) fn new(
        parameters: &[Parameter],
        generator: &mut Generator,
        faults: &mut Vec<String>,
    ) -> Self {
        let mut schema = Schema::without_arguments();
        let mut inputs = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            match add_parameter(&mut schema, parameter, generator) {
                Ok(input) => inputs.extend(input),
                Err(fault) => faults.push(format!("argument `{}`: {fault}", parameter.name)),
            }
        }
        faults.extend(unusable_arguments(&schema));
        Self::of(schema, Receiver::Typed(inputs))
    }

    /// Whether a function's types stand behind the schema, as they do not for a tool that was made
    /// from a JSON Schema.
    pub(crate) fn is_typed(&self) -> bool {
        matches!(self.receiver, Receiver::Typed(_))
    }

    pub(super) fn of(schema: Schema, receiver: Receiver) -> Self {
        let untagged = |shape: &Shape, counts: fn(&Shape) -> bool| {
            let branches = shape.branches().iter().map(|branch| schema.resolve(branch));
            let untagged = branches.filter(|branch| branch.tags().next().is_none());
            untagged.filter(|branch| counts(branch)).count()
        };
        let mut is_tried_in_turn =
            |shape: &Shape| shape.branches().len() > 1 && untagged(shape, |_| true) > 0;
        let mut is_read_twice = |shape: &Shape| untagged(shape, is_container) > 1;
        let mut recursive = schema.recursive.values();
        Self {
            has_untagged: schema.any(&mut is_tried_in_turn),
            backtracks: recursive.any(|shape| shape.any(&mut is_read_twice)),
            has_secrets: schema.holds_secret(&schema.root),
            has_decimals: schema.any(&mut is_decimal_text),
            examples: Vec::new(),
            schema,
            receiver,
        }
    }
}

fn is_container(shape: &Shape) -> bool {
    matches!(
        shape.kind,
        Kind::List { .. } | Kind::Union(_) | Kind::Object(_)
    )
}

/// Adds the parameter to `schema`. One that is injected is no input.
fn add_parameter(
    schema: &mut Schema,
    parameter: &Parameter,
    generator: &mut Generator,
) -> Result<Option<Input>, String> {
    let Source::Model {
        id,
        schema: generate,
        decode,
    } = *parameter.source
    else {
        if parameter.rules.is_empty() {
            return Ok(None);
        }
        return Err("it is injected, so the model never sees it; remove `#[arg]`".into());
    };
    let mut shape = generator.input(id, generate, schema)?;
    add_serde_aliases(&mut shape, schema, decode)?;
    let is_option = decode(Reader::Absent).is_ok();
    let place = if parameter.rules.iter().any(|it| matches!(it, Rule::Flatten)) {
        close_if_empty_struct(&mut shape);
        let keys = flattened_keys(schema, &shape)?;
        if is_option {
            schema.add_optional_flattened(shape);
        } else {
            schema.add_flattened(shape);
        }
        Place::Flattened { keys }
    } else {
        let mut field = named_field(schema, parameter, shape, decode)?;
        field.required = !is_option && field.shape.default.is_none();
        let place = Place::Named {
            name: parameter.name,
            default: default_to_read(schema, &field.shape, decode),
            null_is_absent: is_option && field.shape.null != Null::Meaningful,
        };
        schema.add_argument(field);
        place
    };
    Ok(Some(Input {
        decode,
        is_option,
        place,
    }))
}

/// The argument's default, with its decimals spelled as a call's are.
fn default_to_read(schema: &Schema, shape: &Shape, decode: Decode) -> Option<Value> {
    let default = shape.default.as_ref()?;
    let mut spelled = default.clone();
    Validator::new(schema, weigh(default, MAX_DEPTH).unwrap_or(0))
        .spell_decimals(shape, &mut spelled);
    let is_read = spelled == *default || decode(Reader::Value(&spelled)).is_ok();
    Some(if is_read { spelled } else { default.clone() })
}

fn named_field(
    schema: &Schema,
    parameter: &Parameter,
    mut shape: Shape,
    decode: Decode,
) -> Result<Field, String> {
    // A type's own default is not the argument's: serde would not apply it here.
    shape.default = None;
    let mut field = Field::new(
        parameter.name,
        shape.with_rules(parameter.doc, parameter.rules)?,
    );
    for rule in parameter.rules {
        if let Rule::Alias(alias) = rule {
            field.aliases.push((*alias).into());
        }
    }
    check_is_new(schema, &field)?;

    let shape = &field.shape;
    for value in shape.default.iter().chain(&shape.example) {
        // What the schema refuses too is reported in better words, and a reason may quote a secret.
        if let Err(error) = decode(Reader::Value(value))
            && unusable(schema, shape).is_none()
            && !schema.holds_secret(shape)
        {
            return Err(format!(
                "its type refuses the default or the example: {error}"
            ));
        }
    }
    Ok(field)
}

/// schemars writes `struct Nothing {}` as a bare object, where a map has `additionalProperties`.
fn close_if_empty_struct(shape: &mut Shape) {
    if let Kind::Object(object) = &mut shape.kind
        && object.extra_keys == ExtraKeys::Unsaid
    {
        object.rest = None;
    }
}

fn flattened_keys(schema: &Schema, shape: &Shape) -> Result<Vec<String>, String> {
    let mut keys = Vec::new();
    for branch in shape.branches() {
        let Some(object) = branch.object().filter(|object| object.rest.is_none()) else {
            return Err("`flatten` needs a struct with named fields, or a tagged enum of them, and no map inside".into());
        };
        let mut undocumented = Vec::new();
        for field in &object.fields {
            check_is_new(schema, field)?;
            keys.push(field.name.clone());
            if field.shape.doc.is_empty() && !shape.speaks_for(branch, field) {
                undocumented.push(field.name.as_str());
            }
        }
        if !undocumented.is_empty() {
            let names = undocumented.join("`, `");
            return Err(format!(
                "flattened fields are arguments; give `{names}` a doc comment"
            ));
        }
    }
    Ok(keys)
}

fn check_is_new(schema: &Schema, field: &Field) -> Result<(), String> {
    let is_taken = |name: &&str| schema.root.fields().any(|other| other.is_called(name));
    match field.names().find(is_taken) {
        Some(name) => Err(format!("two arguments are named `{name}`; rename one")),
        None => Ok(()),
    }
}

impl Input {
    pub(super) fn read(&self, arguments: &Value) -> Result<Erased, ReadError> {
        match &self.place {
            Place::Named {
                name,
                default,
                null_is_absent,
            } => {
                let given = arguments.get(name);
                let given = given.filter(|value| !(*null_is_absent && value.is_null()));
                let reader = given
                    .or(default.as_ref())
                    .map_or(Reader::Absent, Reader::of);
                (self.decode)(reader).map_err(|error| error.under(name))
            }
            Place::Flattened { keys } => {
                let mut given = JsonObject::new();
                for key in keys {
                    if let Some(value) = arguments.get(key) {
                        given.insert(key.clone(), value.clone());
                    }
                }
                if self.is_option && given.is_empty() {
                    return (self.decode)(Reader::Absent);
                }
                (self.decode)(Reader::Value(&given.into()))
            }
        }
    }
}

/// For each argument that no call could use as its author meant, the first reason.
pub(super) fn unusable_arguments(schema: &Schema) -> Vec<String> {
    let mut faults = Vec::new();
    for field in schema.root.fields() {
        let Some(reason) = unusable(schema, &field.shape) else {
            continue;
        };
        let fault = format!("argument `{}`: {reason}", field.name);
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }
    faults
}

fn unusable(schema: &Schema, argument: &Shape) -> Option<String> {
    let refusal = |option: &str, shape: &Shape, value: &Value| {
        if Validator::fits(schema, shape, value) {
            return None;
        }
        let expected = schema.expected(shape, Some(value));
        if schema.holds_secret(argument) {
            return Some(format!(
                "its schema refuses the {option}; it takes {expected}"
            ));
        }
        let value = echo(value);
        Some(format!(
            "its schema refuses the {option} {value}; it takes {expected}"
        ))
    };
    let mut reason = None;
    argument.any(&mut |shape| {
        // A nested default is the type's own business: `#[serde(default)]` beside `min = 1` is common.
        let default = shape
            .default
            .as_ref()
            .filter(|_| std::ptr::eq(shape, argument));
        reason = if shape.limits.is_contradictory() {
            Some("its minimum is above its maximum".into())
        } else {
            let of_default = default.and_then(|default| refusal("default", shape, default));
            of_default.or_else(|| refusal("example", shape, shape.example.as_ref()?))
        };
        reason.is_some()
    });
    reason
}
