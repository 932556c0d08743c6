//! The signature of a tool that is made at run time, from a JSON Schema.

use serde_json::Value;

use super::signature::{Receiver, Signature, unusable_arguments};
use super::validator::Validator;
use crate::schema::{Field, Kind, Null, Schema, Shape};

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
    /// Gives each absent field of a valid `value` its default, at any depth, where that is valid.
    pub(super) fn add_defaults(&self, shape: &Shape, value: &mut Value) {
        // The value's shape and the branches that it takes. Each may have a say on its keys.
        let mut shapes = vec![self.schema.resolve(shape)];
        while let Kind::Union(branches) = &shapes[shapes.len() - 1].kind
            && let Some(branch) = self.branch_of(branches, value)
        {
            shapes.push(self.schema.resolve(branch));
        }
        let shape = shapes[shapes.len() - 1];
        match (&shape.kind, &mut *value) {
            (Kind::List { .. }, Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let Some(shape) = shape.item(index) {
                        self.add_defaults(shape, item);
                    }
                }
            }
            (Kind::Object(object), Value::Object(entries)) => {
                for (key, member) in entries.iter_mut() {
                    if let Some(shape) = object.value(key) {
                        self.add_defaults(shape, member);
                    }
                }
                for field in &object.fields {
                    self.add_default(field, &shapes, value);
                }
            }
            _ => {}
        }
    }

    /// Unless one of `shapes` forbids the field beside the others, as a `page` beside a `cursor`.
    fn add_default(&self, field: &Field, shapes: &[&Shape], object: &mut Value) {
        let given = object.get(&field.name);
        // Strict APIs have the model write null for a field that it leaves out.
        let is_absent = given.is_none_or(|given| given.is_null() && !field.required);
        let Some(default) = field.shape.default.as_ref().filter(|_| is_absent) else {
            return;
        };
        if !Validator::fits(self.schema, &field.shape, default) {
            return;
        }
        let before = given.cloned();
        object[&field.name] = default.clone();
        if shapes
            .iter()
            .all(|shape| self.is_within_limits(shape, object))
        {
            return;
        }
        if let Value::Object(entries) = object {
            entries.remove(&field.name);
            entries.extend(before.map(|null| (field.name.clone(), null)));
        }
    }
}
