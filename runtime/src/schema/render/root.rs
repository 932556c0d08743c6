//! No API takes a union at the root, so a flattened enum's fields stand side by side there.

use super::words::{add_sentence, bare};
use crate::schema::merge::union;
use crate::schema::{Field, Object, Shape};

/// A field, and a branch that has it.
struct Holder<'a> {
    branch: &'a Shape,
    field: &'a Field,
}

/// One object with the fields of all `branches`, whose docs say which branch each is for.
pub(super) fn side_by_side(branches: &[Shape]) -> Object {
    let mut object = Object::default();
    for field in branches.iter().flat_map(Shape::fields) {
        if object.field(&field.name).is_none() {
            object.fields.push(merged_field(&field.name, branches));
        }
    }
    object
}

fn merged_field(name: &str, branches: &[Shape]) -> Field {
    let holders = branches.iter().filter_map(|branch| {
        let field = branch.object()?.field(name)?;
        Some(Holder { branch, field })
    });
    let holders: Vec<_> = holders.collect();
    let first = &holders[0];
    let mut shape = if holders.iter().all(|it| it.field.shape == first.field.shape) {
        first.documented()
    } else {
        union(holders.iter().map(Holder::documented).collect())
    };
    let is_everywhere = holders.len() == branches.len();
    let is_always_required = holders.iter().all(|holder| holder.field.required);
    if !is_everywhere && let Some(when) = when_allowed(name, &holders) {
        let lead = if is_always_required {
            "Required, and only allowed,"
        } else {
            "Only"
        };
        add_sentence(&mut shape.doc, &format!("{lead} when {when}"));
    }
    Field {
        required: is_everywhere && is_always_required,
        ..Field::new(name, shape)
    }
}

/// Such as "kind is a or b", if each of the `holders` has a tag.
fn when_allowed(name: &str, holders: &[Holder<'_>]) -> Option<String> {
    let mut tag_name = None;
    let mut values = Vec::new();
    for holder in holders {
        let tag = holder.branch.tags().next().filter(|tag| tag.name != name)?;
        tag_name.get_or_insert(tag.name);
        values.push(bare(tag.value));
    }
    Some(format!("{} is {}", tag_name?, values.join(" or ")))
}

impl Holder<'_> {
    /// A tag has no doc of its own, so it gets its variant's.
    fn documented(&self) -> Shape {
        let mut shape = self.field.shape.clone();
        if shape.doc.is_empty() {
            shape.doc.clone_from(&self.branch.doc);
        }
        shape
    }
}
