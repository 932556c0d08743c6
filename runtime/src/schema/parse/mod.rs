//! From JSON Schema to a [`Shape`]. Every keyword that constrains a value is enforced, or is named
//! in a fault.

mod conditions;
mod keywords;
mod objects;
mod references;

use serde_json::{Value, json};

use self::keywords::Keywords;
use self::references::References;
use super::merge::{intersect, union};
use super::pattern::Pattern;
use super::{IntegerType, Kind, Limits, Null, Schema, Shape, integer_of, plain_doc};
use crate::text::JsonObject;

/// References are spelt out, so a small schema can stand for a huge shape.
const MAX_SUBSCHEMAS: usize = 100_000;
/// The intersection of two unions has a branch for each pair of theirs.
const MAX_BRANCHES: usize = 4096;
/// Subschemas inside each other, references included. The parser recurses.
const MAX_LEVELS: usize = 128;

/// A JSON Schema, and what its references may point to.
#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub(super) root: &'a Value,
    /// schemars' `$defs`, which it keeps apart from each type's schema.
    pub(super) definitions: &'a JsonObject,
    pub(super) author: Author,
    /// Tells this document's own recursive types from those of a tool's other arguments.
    pub(super) number: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    /// A `$ref` beside other properties is a flattened member, whose own `additionalProperties`
    /// does not forbid them.
    Schemars,
    Person,
}

pub(super) struct Parsed {
    pub(super) schema: Schema,
    /// What cannot be enforced.
    pub(super) faults: Vec<String>,
}

impl Document<'_> {
    pub(super) fn parse(self) -> Parsed {
        let mut parser = Parser {
            document: self,
            references: References::default(),
            subschemas: 0,
            levels: 0,
            faults: Vec::new(),
        };
        let root = parser.shape(self.root, Mode::Alone);
        let recursive = parser.recursive_types();
        Parsed {
            schema: Schema { root, recursive },
            faults: parser.faults,
        }
    }
}

/// How a subschema is read.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// As the whole description of a position: its objects are closed.
    Alone,
    /// Likewise, but it will be intersected with another shape, so references are spelt out.
    Merged,
    /// Exactly as JSON Schema has it, for a [`Condition`](super::Condition).
    Literal,
}

struct Parser<'a> {
    document: Document<'a>,
    references: References<'a>,
    subschemas: usize,
    levels: usize,
    faults: Vec<String>,
}

impl<'a> Parser<'a> {
    fn fault(&mut self, fault: String) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn too_large(&mut self) -> Shape {
        self.fault(
            "its schema is too large or too deep once `$ref` and `allOf` are spelt out".into(),
        );
        Shape::default()
    }

    fn shape(&mut self, schema: &'a Value, mode: Mode) -> Shape {
        self.subschemas += 1;
        if self.subschemas > MAX_SUBSCHEMAS || self.levels == MAX_LEVELS {
            return self.too_large();
        }
        let keywords = match schema {
            // Zod writes this for "left out", as a branch of an optional field.
            Value::Object(_) if schema["not"] == json!({}) => {
                let doc = schema["description"].as_str().map(plain_doc);
                return Shape {
                    doc: doc.unwrap_or_default(),
                    ..Kind::Nothing.into()
                };
            }
            Value::Object(keywords) => Keywords(keywords),
            Value::Bool(false) => return Kind::Nothing.into(),
            _ => return Shape::default(),
        };
        for fault in keywords.faults() {
            self.fault(fault);
        }
        self.levels += 1;
        let shape = match mode {
            Mode::Literal => self.literal_shape(keywords),
            _ => self.merged_shape(keywords, mode),
        };
        self.levels -= 1;
        shape
    }

    /// The shape of a list's item or of an object's value, within a schema that is read in `mode`.
    fn member(&mut self, schema: &'a Value, mode: Mode) -> Shape {
        self.references.enter_member();
        let shape = match mode {
            Mode::Literal => self.shape(schema, Mode::Literal),
            _ => self.shape(schema, Mode::Alone),
        };
        self.references.leave_member();
        shape
    }

    /// A schema's own keywords, intersected with its `$ref`, `allOf`, `oneOf` and `anyOf`.
    fn merged_shape(&mut self, keywords: Keywords<'a>, mode: Mode) -> Shape {
        let mut shape = self.own_shape(keywords, mode);
        shape = constrained(shape, self.conditions(keywords, mode));

        let parts = keywords.list("allOf").len()
            + usize::from(keywords.has("$ref"))
            + usize::from(keywords.has("oneOf"))
            + usize::from(keywords.has("anyOf"));
        let says_nothing = shape.kind == Kind::Any && shape.limits == Limits::default();
        let part_mode = if says_nothing && parts == 1 {
            mode
        } else {
            Mode::Merged
        };
        if let Some(target) = keywords.text("$ref") {
            let target = self.reference(target, part_mode);
            shape = self.intersect(shape, target);
        }
        for part in keywords.list("allOf") {
            let part = self.shape(part, part_mode);
            shape = self.intersect(shape, part);
        }
        if keywords.has("oneOf") {
            let branches = self.shapes(keywords.list("oneOf"), part_mode);
            let only_one = self.only_one(keywords, &branches);
            shape = constrained(self.intersect(shape, union(branches)), only_one);
        }
        if keywords.has("anyOf") {
            let branches = self.shapes(keywords.list("anyOf"), part_mode);
            shape = self.intersect(shape, union(branches));
        }
        let unevaluated = self.unevaluated(keywords, &shape, mode);
        constrained(shape, unevaluated)
    }

    fn shapes(&mut self, schemas: &'a [Value], mode: Mode) -> Vec<Shape> {
        let shapes = schemas.iter().map(|schema| self.shape(schema, mode));
        shapes.collect()
    }

    fn intersect(&mut self, outer: Shape, inner: Shape) -> Shape {
        if outer.branches().len() * inner.branches().len() > MAX_BRANCHES {
            return self.too_large();
        }
        intersect(outer, inner)
    }

    /// What `type`, `enum`, `const`, the keywords of each type and the annotations say.
    fn own_shape(&mut self, keywords: Keywords<'a>, mode: Mode) -> Shape {
        let mut branches = Vec::new();
        for name in keywords.types(mode) {
            branches.push(self.typed(name, keywords, mode));
        }
        let mut shape = union(branches);
        let listed = keywords.has("enum").then(|| keywords.list("enum"));
        let single = keywords.get("const").map(std::slice::from_ref);
        for values in [listed, single].into_iter().flatten() {
            shape = intersect(union(values.iter().map(constant).collect()), shape);
        }
        if keywords.is_true("nullable") {
            shape.null = Null::Tolerated;
        }

        let doc = keywords.text("description").or(keywords.text("title"));
        let mut examples = keywords.list("examples").iter();
        shape.doc = doc.map(plain_doc).unwrap_or_default();
        shape.secret = keywords.is_true("writeOnly");
        shape.default = keywords.get("default").filter(|it| !it.is_null()).cloned();
        shape.example = examples.find(|example| !example.is_null()).cloned();
        shape
    }

    fn typed(&mut self, name: &str, keywords: Keywords<'a>, mode: Mode) -> Shape {
        let format = keywords.text("format");
        let mut limits = keywords.limits(name);
        if matches!(name, "string" | "any") {
            limits.pattern = keywords.text("pattern").and_then(|it| self.pattern(it));
        }
        if name == "string" && self.document.author == Author::Schemars && keywords.takes_numbers()
        {
            let Limits { min, max, .. } = keywords.limits("number");
            limits = Limits {
                min,
                max,
                is_numeral: true,
                ..limits
            };
        }
        let kind = match name {
            "null" => return constant(&Value::Null),
            "boolean" => Kind::Boolean,
            "string" => Kind::String,
            "number" if format == Some("float") && mode != Mode::Literal => {
                Kind::Number(f32::MAX.into())
            }
            "number" => Kind::Number(f64::MAX),
            "integer" if mode == Mode::Literal => {
                limits.add(Limits {
                    multiple_of: Some(1.into()),
                    ..Limits::default()
                });
                Kind::Number(f64::MAX)
            }
            "integer" => {
                let ty = IntegerType::of(format);
                drop_implied_bounds(&mut limits, ty);
                Kind::Integer(ty)
            }
            "array" => self.list(keywords, mode),
            "object" => Kind::Object(self.object(keywords, mode)),
            _ => Kind::Any,
        };
        Shape {
            kind,
            ..limits.into()
        }
    }

    fn pattern(&mut self, source: &str) -> Option<Pattern> {
        match Pattern::new(source) {
            Ok(pattern) => Some(pattern),
            Err(fault) => {
                self.fault(fault);
                None
            }
        }
    }

    fn list(&mut self, keywords: Keywords<'a>, mode: Mode) -> Kind {
        // Before 2020-12, a tuple was an array under `items`.
        let (members, rest) = match keywords.get("items") {
            Some(Value::Array(members)) => (&members[..], keywords.get("additionalItems")),
            rest => (keywords.list("prefixItems"), rest),
        };
        let is_tuple = keywords.count("maxItems") == Some(members.len() as u64);
        let item = match rest.or(keywords.get("unevaluatedItems")) {
            Some(Value::Bool(false)) => None,
            Some(item) => Some(self.member(item, mode)),
            None if is_tuple => None,
            None => Some(Shape::default()),
        };
        let head = members.iter().map(|member| self.member(member, mode));
        Kind::List {
            head: head.collect(),
            item: item.map(Box::new),
        }
    }
}

/// `shape` with `limits` on each of its branches.
fn constrained(shape: Shape, limits: Limits) -> Shape {
    if limits.conditions.is_empty() && !limits.not_zero {
        return shape;
    }
    intersect(shape, limits.into())
}

/// schemars repeats an integer type's range as bounds, which are not the author's.
fn drop_implied_bounds(limits: &mut Limits, ty: IntegerType) {
    limits
        .min
        .take_if(|min| !min.exclusive && integer_of(&min.value) == Some(ty.min));
    limits
        .max
        .take_if(|max| !max.exclusive && max.value.as_u64().map(u128::from) == Some(ty.max));
}

fn constant(value: &Value) -> Shape {
    match value {
        Value::Null => Shape {
            null: Null::Tolerated,
            ..Kind::Nothing.into()
        },
        _ => Kind::constant(value).into(),
    }
}
