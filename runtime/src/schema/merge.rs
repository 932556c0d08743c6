//! The union and the intersection of shapes. With these, `allOf` and flattening disappear, and every
//! object knows all its keys, so that it can be closed.

use std::mem::take;

use serde_json::Value;

use super::numbers::whole_value;
use super::{
    Condition, Constant, ExtraKeys, IntegerType, Kind, Limits, Map, Null, Object, Shape,
    is_same_value,
};

/// The values that any of `branches` takes.
pub(super) fn union(mut branches: Vec<Shape>) -> Shape {
    let mut null = Null::Refused;
    for branch in &mut branches {
        null = null.max(take(&mut branch.null));
    }
    branches.retain(|branch| branch.kind != Kind::Nothing);
    let is_plain_option = branches.len() == 1 && branches[0].constants().is_empty();
    if !is_plain_option {
        for branch in take(&mut branches) {
            add_branch(&mut branches, branch);
        }
    }
    let shape = match branches.len() {
        0 => Kind::Nothing.into(),
        1 => branches.remove(0),
        _ => Kind::Union(branches).into(),
    };
    Shape { null, ..shape }
}

fn add_branch(kept: &mut Vec<Shape>, branch: Shape) {
    match branch.kind {
        Kind::Union(members) => {
            for mut member in members {
                if member.doc.is_empty() {
                    member.doc.clone_from(&branch.doc);
                }
                member.secret |= branch.secret;
                add_branch(kept, member);
            }
        }
        Kind::Enum(_) => add_constants(kept, branch),
        _ if kept.contains(&branch) => {}
        _ => kept.push(branch),
    }
}

/// Constants end up in one branch, where a unit variant's doc stays with its value.
fn add_constants(kept: &mut Vec<Shape>, mut branch: Shape) {
    let Kind::Enum(constants) = &mut branch.kind else {
        return;
    };
    if let [only] = constants.as_mut_slice()
        && only.doc.is_empty()
    {
        only.doc = take(&mut branch.doc);
    }
    for earlier in kept.iter_mut() {
        if let Kind::Enum(known) = &mut earlier.kind
            && earlier.limits == branch.limits
        {
            constants.retain(|new| known.iter().all(|known| known.value != new.value));
            known.append(constants);
            earlier.secret |= branch.secret;
            return;
        }
    }
    kept.push(branch);
}

/// The values that both take, except that objects pool their fields as serde's `flatten` does. The
/// doc, default and example of `outer` win.
///
/// `{id}` with the union of `{kind: "a", x}` and `{kind: "b"}` gives the union of
/// `{id, kind: "a", x}` and `{id, kind: "b"}`.
pub(super) fn intersect(mut outer: Shape, mut inner: Shape) -> Shape {
    let null = if outer.takes_null() && inner.takes_null() {
        outer.null.max(inner.null)
    } else {
        Null::Refused
    };
    let outer_doc = take(&mut outer.doc);
    let inner_doc = take(&mut inner.doc);
    let default = outer.default.take().or(inner.default.take());
    let example = outer.example.take().or(inner.example.take());
    let secret = outer.secret || inner.secret;
    let merged = intersect_constraints(outer, inner);
    // An enum with one variant has its doc on that variant.
    let doc = [outer_doc, inner_doc, merged.doc]
        .into_iter()
        .find(|doc| !doc.is_empty());
    Shape {
        kind: merged.kind,
        limits: merged.limits,
        null,
        doc: doc.unwrap_or_default(),
        default,
        example,
        secret: secret || merged.secret,
    }
}

fn intersect_constraints(outer: Shape, inner: Shape) -> Shape {
    match (&outer.kind, &inner.kind) {
        (Kind::Any, _) if outer.limits == Limits::default() => inner,
        (_, Kind::Union(branches)) => {
            let narrowed = |branch: &Shape| intersect(outer.clone(), branch.clone());
            union(branches.iter().map(narrowed).collect())
        }
        (Kind::Union(branches), _) => {
            let narrowed = |branch: &Shape| intersect(branch.clone(), inner.clone());
            union(branches.iter().map(narrowed).collect())
        }
        // A tagged variant that wraps a unit struct.
        (_, Kind::Nothing) if inner.takes_null() && outer.tags().next().is_some() => outer,
        // A recursive type is not spelt out here, so the validator checks it separately.
        (Kind::Recursive(_), _) if inner.kind != Kind::Any => with_condition(inner, outer),
        (_, Kind::Recursive(_)) if outer.kind != Kind::Any => with_condition(outer, inner),
        (Kind::Enum(_), _) => narrow_enum(outer, inner),
        (_, Kind::Enum(_)) => narrow_enum(inner, outer),
        _ => {
            let mut limits = outer.limits;
            limits.add(inner.limits);
            Shape {
                kind: intersect_kinds(outer.kind, inner.kind),
                limits,
                ..Shape::default()
            }
        }
    }
}

fn with_condition(mut shape: Shape, also: Shape) -> Shape {
    shape.limits.conditions.push(Condition::also(also));
    shape
}

/// Keeps the constants that `other` takes.
fn narrow_enum(mut shape: Shape, other: Shape) -> Shape {
    if let Kind::Enum(constants) = &mut shape.kind {
        constants.retain(|constant| may_take(&other, constant));
        if constants.is_empty() {
            return Kind::Nothing.into();
        }
    }
    // The members of a constant list or object are left to the validator.
    if matches!(other.kind, Kind::List { .. } | Kind::Object(_)) {
        return with_condition(shape, other);
    }
    shape.limits.add(Limits {
        conditions: other.limits.conditions,
        written: other.limits.written,
        ..Limits::default()
    });
    shape
}

fn may_take(shape: &Shape, Constant { value, .. }: &Constant) -> bool {
    let is_of_kind = match (&shape.kind, value) {
        (Kind::Enum(others), _) => others
            .iter()
            .any(|other| is_same_value(&other.value, value)),
        (Kind::Integer(ty), Value::Number(number)) => {
            whole_value(number).is_some_and(|integer| shape.limits.admit_integer(integer, *ty))
        }
        (Kind::Any, _)
        | (Kind::Boolean, Value::Bool(_))
        | (Kind::Number(_), Value::Number(_))
        | (Kind::String, Value::String(_))
        | (Kind::List { .. }, Value::Array(_))
        | (Kind::Object(_), Value::Object(_)) => true,
        _ => false,
    };
    is_of_kind && shape.limits.admit(value)
}

fn intersect_kinds(outer: Kind, inner: Kind) -> Kind {
    match (outer, inner) {
        (Kind::Any, kind) | (kind, Kind::Any) => kind,
        (Kind::Boolean, Kind::Boolean) => Kind::Boolean,
        (Kind::String, Kind::String) => Kind::String,
        (Kind::Number(outer), Kind::Number(inner)) => Kind::Number(outer.min(inner)),
        (Kind::Integer(outer), Kind::Integer(inner)) => Kind::Integer(IntegerType {
            min: outer.min.max(inner.min),
            max: outer.max.min(inner.max),
        }),
        (Kind::Integer(ty), Kind::Number(_)) | (Kind::Number(_), Kind::Integer(ty)) => {
            Kind::Integer(ty)
        }
        (Kind::Object(outer), Kind::Object(inner)) => Kind::Object(intersect_objects(outer, inner)),
        (outer @ Kind::List { .. }, inner @ Kind::List { .. }) => {
            intersect_lists(&outer.into(), &inner.into())
        }
        _ => Kind::Nothing,
    }
}

fn intersect_lists(outer: &Shape, inner: &Shape) -> Kind {
    let head_length = |list: &Shape| match &list.kind {
        Kind::List { head, .. } => head.len(),
        _ => 0,
    };
    let member = |index| {
        let (outer, inner) = outer.item(index).zip(inner.item(index))?;
        Some(intersect(outer.clone(), inner.clone()))
    };
    let length = head_length(outer).max(head_length(inner));
    Kind::List {
        head: (0..length).map_while(member).collect(),
        item: member(length).map(Box::new),
    }
}

fn intersect_objects(mut outer: Object, mut inner: Object) -> Object {
    close_if_free_form(&mut outer, &inner);
    close_if_free_form(&mut inner, &outer);
    for field in inner.fields {
        match outer.fields.iter_mut().find(|own| own.name == field.name) {
            Some(own) => {
                own.shape = intersect(take(&mut own.shape), field.shape);
                own.required |= field.required;
            }
            None => outer.fields.push(field),
        }
    }
    let map = match (outer.rest, inner.rest) {
        (Some(outer), Some(inner)) => Some(Box::new(Map {
            key: intersect(outer.key, inner.key),
            value: intersect(outer.value, inner.value),
        })),
        (outer, inner) => outer.or(inner),
    };
    Object {
        fields: outer.fields,
        rest: map,
        extra_keys: outer.extra_keys.max(inner.extra_keys),
        is_struct: false,
    }
}

/// `{"required": ["a"]}` takes any keys by itself, and must not open an object that lists its own.
fn close_if_free_form(object: &mut Object, other: &Object) {
    let lists_its_keys = !other.fields.is_empty() || other.extra_keys == ExtraKeys::Denied;
    if object.extra_keys == ExtraKeys::Unsaid && other.rest.is_none() && lists_its_keys {
        object.rest = None;
    }
}
