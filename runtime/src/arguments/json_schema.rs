//! The signature of a tool that is made at run time, from a JSON Schema.

use serde_json::Value;

use super::signature::{Receiver, Signature, unusable_arguments};
use super::validator::{Validator, visit_members_mut};
use crate::schema::{Kind, Null, Schema, Shape};
use crate::text::JsonObject;

impl Signature {
    /// `bind` gives one value for this signature: the repaired arguments with their defaults, as a
    /// [`Value`].
    ///
    /// # Errors
    /// Each keyword that cannot be enforced, and each argument that breaks a rule of `#[tool]`.
    pub(crate) fn from_json_schema(schema: &Value) -> Result<Self, Vec<String>> {
        let mut schema = Schema::from_json(schema)?;
        if !schema.root.is_always_object() {
            return Err(vec![
                r#"its schema has to describe an object; write `"type": "object"`"#.into(),
            ]);
        }
        // The root's description would repeat the tool's.
        schema.root.doc.clear();
        schema.root.null = Null::Refused;
        // A required field cannot be left out in place of null, so clients have to know of null.
        schema.root.change_objects(&mut |object| {
            for field in object.fields.iter_mut().filter(|field| field.required) {
                if field.shape.null == Null::Tolerated {
                    field.shape.null = Null::Meaningful;
                }
            }
        });
        let mut faults = undocumented_arguments(&schema.root);
        faults.extend(unusable_arguments(&schema));
        if faults.is_empty() {
            Ok(Self::of(schema, Receiver::Json))
        } else {
            Err(faults)
        }
    }
}

fn undocumented_arguments(root: &Shape) -> Vec<String> {
    let mut faults = Vec::new();
    for branch in root.branches() {
        for field in branch.fields() {
            let is_documented = !field.shape.doc.is_empty() || root.speaks_for(branch, field);
            let fault = format!("argument `{}`: give it a `description`", field.name);
            if !is_documented && !faults.contains(&fault) {
                faults.push(fault);
            }
        }
    }
    faults
}

impl Validator<'_> {
    /// Gives each absent field of a valid `value` its default, at any depth, unless the field's own
    /// object forbids that.
    pub(super) fn add_defaults(&self, shape: &Shape, value: &mut Value) {
        let mut branch = self.schema.resolve(shape);
        let mut has_rules = relates_keys(branch);
        while let Kind::Union(branches) = &branch.kind
            && let Some(taken) = self.branch_of(branches, value)
        {
            branch = self.schema.resolve(taken);
            has_rules |= relates_keys(branch);
        }
        let mut defaults = self.defaults_for(branch, value);
        if has_rules && !defaults.is_empty() {
            self.drop_forbidden(&mut defaults, shape, value);
        }
        // Members first: a default is not entered, since a recursive one would have no end.
        visit_members_mut(branch, value, &mut |shape, member| {
            self.add_defaults(shape, member);
        });
        if let Value::Object(entries) = value {
            entries.append(&mut defaults);
        }
    }

    /// The valid defaults of the fields that `value` lacks.
    fn defaults_for(&self, branch: &Shape, value: &Value) -> JsonObject {
        let mut defaults = JsonObject::new();
        for field in branch.fields() {
            if let (Some(default), Value::Object(entries)) = (&field.shape.default, value)
                && !entries.contains_key(&field.name)
                && Validator::fits(self.schema, &field.shape, default)
            {
                defaults.insert(field.name.clone(), default.clone());
            }
        }
        defaults
    }

    /// A rule may forbid a default beside the other keys, as a `page` beside a `cursor`.
    fn drop_forbidden(&self, defaults: &mut JsonObject, shape: &Shape, value: &Value) {
        // Two defaults may be allowed only together.
        let mut with_all = value.clone();
        for (key, default) in &*defaults {
            with_all[key] = default.clone();
        }
        if Validator::fits(self.schema, shape, &with_all) {
            return;
        }
        let mut accepted = value.clone();
        defaults.retain(|key, default| {
            let mut with_one_more = accepted.clone();
            with_one_more[key] = default.clone();
            let fits = Validator::fits(self.schema, shape, &with_one_more);
            if fits {
                accepted = with_one_more;
            }
            fits
        });
    }
}

/// Whether one more key could make a valid object invalid.
fn relates_keys(shape: &Shape) -> bool {
    !shape.limits.conditions.is_empty() || shape.limits.max_len.is_some()
}
