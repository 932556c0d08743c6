//! The signature of a tool that is made at run time, from a JSON Schema.

use serde_json::Value;

use super::signature::{Receiver, Signature, unusable_arguments};
use super::validator::Validator;
use crate::schema::{Kind, Null, Schema, Shape};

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
        let shape = self.schema.resolve(shape);
        match (&shape.kind, &mut *value) {
            (Kind::Union(branches), _) => {
                if let Some(branch) = self.branch_of(branches, value) {
                    self.add_defaults(branch, value);
                }
            }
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
                    let given = entries.get(&field.name);
                    // Strict APIs have the model write null for a field that it leaves out.
                    let is_absent = given.is_none_or(|given| given.is_null() && !field.required);
                    if let Some(default) = field.shape.default.as_ref().filter(|_| is_absent)
                        && Validator::fits(self.schema, &field.shape, default)
                    {
                        entries.insert(field.name.clone(), default.clone());
                    }
                }
            }
            _ => {}
        }
    }
}
