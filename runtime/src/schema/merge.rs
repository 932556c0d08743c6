//! The union and the intersection of shapes. With these, `allOf` and flattening disappear, and every
//! object knows all its keys, so that it can be closed.

use super::{Field, IntegerType, Kind, Limits, Null, Object, Shape};

/// The values that any of `branches` takes.
pub(super) fn either(branches: Vec<Shape>) -> Shape {
    let mut null = Null::Refused;
    let mut kept: Vec<Shape> = Vec::new();
    let is_single = branches
        .iter()
        .filter(|branch| branch.kind != Kind::Nothing)
        .count()
        == 1;
    for mut branch in branches {
        null = null.max(std::mem::take(&mut branch.null));
        match branch.kind {
            Kind::Nothing => {}
            Kind::Union(inner) if !is_single => {
                for mut member in inner {
                    member.doc = if member.doc.is_empty() {
                        branch.doc.clone()
                    } else {
                        member.doc
                    };
                    member.secret |= branch.secret;
                    add_branch(&mut kept, member);
                }
            }
            _ if is_single && !matches!(branch.kind, Kind::Choice(_)) => kept.push(branch),
            _ => add_branch(&mut kept, branch),
        }
    }
    let shape = if kept.len() > 1 {
        Kind::Union(kept).into()
    } else {
        kept.pop().unwrap_or_else(|| Kind::Nothing.into())
    };
    Shape { null, ..shape }
}

/// All constants end up in one branch, where a unit variant's doc stays with its value.
fn add_branch(kept: &mut Vec<Shape>, mut branch: Shape) {
    let Kind::Choice(values) = &mut branch.kind else {
        if !kept.contains(&branch) {
            kept.push(branch);
        }
        return;
    };
    if let [(_, doc)] = values.as_mut_slice()
        && doc.is_empty()
    {
        *doc = std::mem::take(&mut branch.doc);
    }
    let earlier = kept.iter_mut().find_map(|shape| match &mut shape.kind {
        Kind::Choice(earlier) => Some(earlier),
        _ => None,
    });
    match earlier {
        Some(earlier) => {
            values.retain(|(value, _)| earlier.iter().all(|(known, _)| known != value));
            earlier.append(values);
        }
        None => kept.push(branch),
    }
}

/// The values that both take, where objects pool their fields as serde's `flatten` does. The doc,
/// default and example of `outer` win.
pub(super) fn both(mut outer: Shape, mut inner: Shape) -> Shape {
    let null = if outer.takes_null() && inner.takes_null() {
        outer.null.max(inner.null)
    } else {
        Null::Refused
    };
    let doc = std::mem::take(if outer.doc.is_empty() {
        &mut inner.doc
    } else {
        &mut outer.doc
    });
    let default = outer.default.take().or(inner.default.take());
    let example = outer.example.take().or(inner.example.take());
    let secret = outer.secret || inner.secret;
    outer.doc.clear();
    inner.doc.clear();
    let mut merged = match (&outer.kind, &inner.kind) {
        (Kind::Any, _) if outer.limits == Limits::default() => inner,
        (_, Kind::Union(branches)) => either(
            branches
                .iter()
                .map(|branch| both(outer.clone(), branch.clone()))
                .collect(),
        ),
        (Kind::Union(branches), _) => either(
            branches
                .iter()
                .map(|branch| both(branch.clone(), inner.clone()))
                .collect(),
        ),
        _ => Shape {
            limits: outer.limits.and(inner.limits),
            kind: both_kinds(outer.kind, inner.kind),
            ..Shape::default()
        },
    };
    // An enum with one variant has its doc there.
    merged.doc = if doc.is_empty() { merged.doc } else { doc };
    Shape {
        null,
        default,
        example,
        secret,
        ..merged
    }
}

fn both_kinds(outer: Kind, inner: Kind) -> Kind {
    match (outer, inner) {
        (Kind::Any, kind) | (kind, Kind::Any) => kind,
        (Kind::Object(outer), Kind::Object(inner)) => Kind::Object(both_objects(outer, inner)),
        // A tagged variant that wraps a unit struct.
        (Kind::Object(object), Kind::Nothing) => Kind::Object(object),
        (Kind::Integer(outer), Kind::Integer(inner)) => Kind::Integer(IntegerType {
            min: outer.min.max(inner.min),
            max: outer.max.min(inner.max),
        }),
        (Kind::Integer(ty), Kind::Number(_)) | (Kind::Number(_), Kind::Integer(ty)) => {
            Kind::Integer(ty)
        }
        (Kind::Choice(mut outer), Kind::Choice(inner)) => {
            outer.retain(|(value, _)| inner.iter().any(|(other, _)| other == value));
            if outer.is_empty() {
                Kind::Nothing
            } else {
                Kind::Choice(outer)
            }
        }
        (
            Kind::Choice(values),
            Kind::String | Kind::Integer(_) | Kind::Number(_) | Kind::Boolean,
        )
        | (
            Kind::String | Kind::Integer(_) | Kind::Number(_) | Kind::Boolean,
            Kind::Choice(values),
        ) => Kind::Choice(values),
        (
            Kind::List {
                head: outer_head,
                item: outer,
            },
            Kind::List { head, item: inner },
        ) => Kind::List {
            head: if head.is_empty() { outer_head } else { head },
            item: outer
                .zip(inner)
                .map(|(outer, inner)| Box::new(both(*outer, *inner))),
        },
        (outer, inner) if std::mem::discriminant(&outer) == std::mem::discriminant(&inner) => inner,
        (kind, Kind::Recursive(_)) | (Kind::Recursive(_), kind) => kind,
        _ => Kind::Nothing,
    }
}

fn both_objects(mut outer: Object, inner: Object) -> Object {
    for Field {
        name,
        shape,
        required,
    } in inner.fields
    {
        match outer.fields.iter_mut().find(|field| field.name == name) {
            Some(field) => {
                field.shape = both(std::mem::take(&mut field.shape), shape);
                field.required |= required;
            }
            None => outer.fields.push(Field {
                name,
                shape,
                required,
            }),
        }
    }
    Object {
        fields: outer.fields,
        rest: outer.rest.or(inner.rest),
        is_lenient: outer.is_lenient || inner.is_lenient,
    }
}
