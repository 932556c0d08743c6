//! The schema rules that concern one argument, or one field inside an argument or a result.

use super::Findings;
use super::closed_sets::listed_values;
use super::units::{MissingUnit, missing_unit};
use super::variants::unreachable;
use crate::catalog::Tool;
use crate::schema::{EXACT_FLOATS_END, Field, Kind, Schema, Shape};
use crate::table::Lint;
use crate::text::terms::words;

pub(super) fn check(tool: &Tool, findings: &mut Findings) {
    let signature = tool.signature();
    let mut walk = Walk {
        tool,
        findings,
        schema: &signature.schema,
        side: Side::Arguments,
        reported: Vec::new(),
    };
    walk.shape(&signature.schema.root, &Place::default());
    if let Some(result) = tool.result_schema() {
        walk.schema = result;
        walk.side = Side::Result;
        walk.shape(&result.root, &Place::default());
    }
}

struct Walk<'a> {
    tool: &'a Tool,
    findings: &'a mut Findings,
    schema: &'a Schema,
    side: Side,
    /// The messages so far, since a field that several variants share is reported once.
    reported: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Arguments,
    Result,
}

#[derive(Default)]
struct Place {
    /// Such as `filter.labels[]`.
    path: String,
    /// Whether an example around this place shows it too.
    has_example: bool,
}

impl Walk<'_> {
    fn report(&mut self, lint: Lint, message: String, fix: &str) {
        if !self.reported.contains(&message) {
            self.reported.push(message.clone());
            self.findings.add(lint, self.tool, message, fix);
        }
    }

    fn shape(&mut self, shape: &Shape, place: &Place) {
        let has_example = place.has_example || shape.example.is_some();
        let inner = |step: &str| Place {
            path: format!("{}{step}", place.path)
                .trim_start_matches('.')
                .into(),
            has_example,
        };
        if self.side == Side::Arguments {
            self.variants(shape, &place.path);
            self.patterns(shape, &inner(""));
        }
        for branch in shape.branches() {
            match &branch.kind {
                Kind::List { head, item } => {
                    for member in head.iter().chain(item.as_deref()) {
                        self.shape(member, &inner("[]"));
                    }
                }
                Kind::Object(object) => {
                    for field in &object.fields {
                        let place = inner(&format!(".{}", field.name));
                        self.large_id(field, &place.path);
                        if self.side == Side::Arguments && !shape.speaks_for(branch, field) {
                            self.has_doc(field, &place.path);
                        }
                        self.wording(field, &place.path);
                        self.shape(&field.shape, &place);
                    }
                    if let Some(map) = &object.rest {
                        self.shape(&map.value, &inner(".*"));
                    }
                }
                _ => {}
            }
        }
    }

    fn patterns(&mut self, shape: &Shape, place: &Place) {
        let is_bare = |branch: &Shape| {
            branch.limits.pattern.is_some() && branch.example.is_none() && branch.default.is_none()
        };
        if !place.has_example && shape.branches().iter().any(is_bare) {
            let message = format!("`{}` has a pattern and no example", place.path);
            let fix = if self.tool.signature().is_typed() {
                "add `#[schemars(example = &\"..\")]` to the field"
            } else {
                "give the property `examples`"
            };
            self.report(Lint::pattern_without_example, message, fix);
        }
    }

    fn variants(&mut self, shape: &Shape, path: &str) {
        // An optional flattened struct makes the root a union that is no enum.
        if !self.tool.signature().is_typed() || path.is_empty() {
            return;
        }
        if let Some(variant) = unreachable(shape.branches()) {
            let variant = self.schema.expected(variant, None);
            let message = format!(
                "serde never reads `{path}` as {variant}, since an earlier variant takes all such values"
            );
            let fix =
                "put that variant first, add `#[serde(deny_unknown_fields)]`, or tag the enum";
            self.report(Lint::unreachable_variant, message, fix);
        }
    }

    /// An id that JavaScript rounds names another row, and nothing says so.
    fn large_id(&mut self, field: &Field, path: &str) {
        let value = field.shape.item(0).unwrap_or(&field.shape);
        let Kind::Integer(ty) = value.kind else {
            return;
        };
        let (_, max) = value.limits.integer_range(ty);
        let is_id = words(&field.name)
            .last()
            .is_some_and(|it| it == "id" || it == "ids");
        if is_id && max > EXACT_FLOATS_END as i128 {
            let subject = match self.side {
                Side::Arguments => "the argument",
                Side::Result => "the result's field",
            };
            let message = format!(
                "{subject} `{path}` is an id that may pass 2^53, where JavaScript clients round it"
            );
            let fix = "make it a string, or a `u32`, or give it a maximum below 2^53";
            self.report(Lint::large_id, message, fix);
        }
    }

    fn has_doc(&mut self, field: &Field, path: &str) {
        if field.shape.doc.is_empty() {
            let message = format!("the field `{path}` has no description");
            let fix = if self.tool.signature().is_typed() {
                "give it a doc comment"
            } else {
                "give the property a `description`"
            };
            self.report(Lint::undocumented_field, message, fix);
        }
    }

    fn wording(&mut self, field: &Field, path: &str) {
        if self.side == Side::Result || field.shape.doc.is_empty() {
            return;
        }
        let value = field.shape.item(0).unwrap_or(&field.shape);
        if value.is_free_text()
            && let Some(values) = listed_values(&field.name, &field.shape.doc)
        {
            let values = values.join(", ");
            let message = format!("`{path}` is free text, and its doc lists its values: {values}");
            self.report(Lint::closed_set, message, "make it an enum");
        }
        if let Some(MissingUnit { measure, fix }) = missing_unit(field) {
            let message = format!(
                "`{path}` is a {measure}, and neither its name nor its doc says how to write it"
            );
            self.report(Lint::missing_unit, message, fix);
        }
    }
}
