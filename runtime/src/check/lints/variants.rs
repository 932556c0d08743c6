//! Finds a variant of an untagged enum that serde never gets to.

use crate::schema::{ExtraKeys, Field, Kind, Object, Shape};

/// The first of `branches` whose values an earlier one all takes.
pub(super) fn unreachable(branches: &[Shape]) -> Option<&Shape> {
    let mut later = branches.iter().enumerate();
    let (_, variant) = later.find(|(index, variant)| {
        let mut earlier = branches[..*index].iter();
        earlier.any(|earlier| takes_all(earlier, variant))
    })?;
    Some(variant)
}

/// Whether serde, reading for `earlier`, certainly takes each value of `later`. It does not check
/// a declared range, and skips unknown keys.
fn takes_all(earlier: &Shape, later: &Shape) -> bool {
    if later.takes_null() && !earlier.takes_null() {
        return false;
    }
    let limits = &earlier.limits;
    // `char` and arrays have a fixed length, and `NonZeroU32` a minimum of 1, which they do check.
    let has_fixed_length = limits.max_len.is_some() && limits.min_len == limits.max_len;
    match (&earlier.kind, &later.kind) {
        (_, Kind::Union(branches)) => branches.iter().all(|branch| takes_all(earlier, branch)),
        (Kind::Union(branches), _) => branches.iter().any(|branch| takes_all(branch, later)),
        (Kind::Any, _)
        | (Kind::Boolean, Kind::Boolean)
        | (Kind::Number(_), Kind::Number(_) | Kind::Integer(_)) => true,
        (Kind::Integer(wide), Kind::Integer(narrow)) => {
            let may_refuse_zero = limits.not_zero || limits.integer_range(*wide).0 == 1;
            !may_refuse_zero && wide.min <= narrow.min && narrow.max <= wide.max
        }
        (Kind::String, Kind::String | Kind::Enum(_)) => {
            let are_texts = later.constants().iter().all(|it| it.value.is_string());
            earlier.is_free_text() && !has_fixed_length && are_texts
        }
        (
            Kind::List { head, item },
            Kind::List {
                head: members,
                item: rest,
            },
        ) => {
            let mut members = members.iter().chain(rest.as_deref());
            let item = item
                .as_deref()
                .filter(|_| head.is_empty() && !has_fixed_length);
            item.is_some_and(|item| members.all(|member| takes_all(item, member)))
        }
        (Kind::Object(earlier), Kind::Object(later)) => takes_all_entries(earlier, later),
        _ => earlier.kind == later.kind,
    }
}

fn takes_all_entries(earlier: &Object, later: &Object) -> bool {
    let is_filled = |field: &Field| match later.field(&field.name) {
        Some(same) => takes_all(&field.shape, &same.shape) && (same.required || !field.required),
        None => !field.required && later.rest.is_none(),
    };
    let is_read = |field: &Field| match earlier.value(&field.name) {
        Some(shape) => takes_all(shape, &field.shape),
        None => earlier.extra_keys != ExtraKeys::Denied,
    };
    let takes_the_rest = match (&earlier.rest, &later.rest) {
        (Some(own), Some(other)) => own.key.is_free_text() && takes_all(&own.value, &other.value),
        (Some(own), None) => own.key.is_free_text(),
        (None, other) => other.is_none() || earlier.extra_keys != ExtraKeys::Denied,
    };
    earlier.fields.iter().all(is_filled) && later.fields.iter().all(is_read) && takes_the_rest
}
