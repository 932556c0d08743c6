//! The form in which a user gives an `ask` argument.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::arguments::{ClientKeys, Signature};
use crate::call::{QuestionKind, ToolError};
use crate::decode::Reader;
use crate::schema::Generator;
use crate::table::{Erased, Parameter, Source};
use crate::text::{JsonObject, object_of};

/// The string formats that MCP's forms know.
const FORMATS: [&str; 4] = ["email", "uri", "date", "date-time"];

pub(crate) struct Form {
    parameter: Parameter,
    /// Has the argument alone, so an answer is repaired and validated as an argument is.
    signature: Signature,
    pub(crate) schema: Arc<JsonObject>,
    pub(crate) kind: QuestionKind,
}

impl Form {
    /// # Errors
    /// With the reason why no form can hold the argument.
    pub(super) fn new(parameter: Parameter, generator: &mut Generator) -> Result<Self, String> {
        let name = parameter.name;
        if parameter.source.is_injected() {
            return Err(format!(
                "argument `{name}`: it is injected, so nobody is asked for it; remove `ask`"
            ));
        }
        let mut faults = Vec::new();
        let signature = Signature::new(&[parameter], generator, &mut faults);
        if let Some(fault) = faults.pop() {
            return Err(fault);
        }
        if signature.has_secrets() {
            return Err(format!(
                "argument `{name}`: MCP forbids asking for a secret in a form; remove `ask`"
            ));
        }
        let published = Value::Object(signature.schema.published_input());
        let own = &published["properties"][name];
        let (kind, fields) = if own["additionalProperties"] == false {
            (QuestionKind::Struct, own)
        } else {
            (QuestionKind::Field, &published)
        };
        let schema = form_of(fields).map_err(|field| {
            format!(
                "argument `{name}`: no form can hold `{field}`; `ask` takes a text, a number, a \
                 `bool`, a unit enum, a list of unit enums, or a struct of those"
            )
        })?;
        Ok(Self {
            parameter,
            signature,
            schema: Arc::new(schema),
            kind,
        })
    }

    /// The form of a confirmation.
    pub(crate) fn without_fields() -> JsonObject {
        object_of([
            ("type".into(), "object".into()),
            ("properties".into(), json!({})),
        ])
    }

    /// The argument's value, from the fields of an accepted form.
    pub(crate) fn read(
        &self,
        fields: &JsonObject,
        client_keys: &ClientKeys,
    ) -> Result<Erased, ToolError> {
        let mut arguments = Value::Object(fields.clone());
        if self.kind == QuestionKind::Struct {
            arguments = object_of([(self.parameter.name.into(), arguments)]).into();
        }
        let mut values = self.signature.bind(&mut arguments, client_keys)?;
        Ok(values.pop().expect("the signature has one parameter"))
    }

    /// The argument's value after a decline. Only an `Option` has one.
    pub(crate) fn declined(&self) -> Option<Erased> {
        match self.parameter.source {
            Source::Model { decode, .. } => decode(Reader::Absent).ok(),
            _ => None,
        }
    }
}

/// A published object schema as a form, or the name of a field that no form can hold.
fn form_of(object: &Value) -> Result<JsonObject, &str> {
    let mut form = Form::without_fields();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        form["properties"][name] = field_of(schema).ok_or(name.as_str())?.into();
    }
    if let Some(required) = object["required"]
        .as_array()
        .filter(|names| !names.is_empty())
    {
        form.insert("required".into(), required.clone().into());
    }
    Ok(form)
}

/// The keywords of `schema` that a form's field has. What is left out stays in the description.
fn field_of(schema: &Value) -> Option<JsonObject> {
    // A decimal is a text or a number. As a text, it keeps its digits.
    if let Some([text, number]) = schema["anyOf"].as_array().map(Vec::as_slice)
        && text["type"] == "string"
        && number["type"] == "number"
    {
        let docs = [schema, number].map(|part| part["description"].as_str().unwrap_or_default());
        return field_of(&json!({"type": "string", "description": docs.join(" ").trim()}));
    }
    let is_choice = |schema: &Value| schema["type"] == "string" && schema["enum"].is_array();
    let known: &[&str] = match schema["type"].as_str()? {
        "string" if is_choice(schema) => &["enum"],
        "string" if FORMATS.iter().any(|format| schema["format"] == *format) => {
            &["minLength", "maxLength", "format"]
        }
        "string" => &["minLength", "maxLength"],
        "integer" | "number" => &["minimum", "maximum"],
        "boolean" => &[],
        "array" if is_choice(&schema["items"]) => &["minItems", "maxItems"],
        _ => return None,
    };
    let mut field = JsonObject::new();
    for keyword in ["type", "description", "default"].iter().chain(known) {
        let value = &schema[keyword];
        // Clients hold an integer's bounds in 64 signed bits.
        let fits = schema["type"] != "integer" || !value.is_number() || value.is_i64();
        if !value.is_null() && fits {
            field.insert((*keyword).into(), value.clone());
        }
    }
    if schema["type"] == "array" {
        field.insert(
            "items".into(),
            json!({"type": "string", "enum": schema["items"]["enum"]}),
        );
    }
    Some(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_keeps_only_what_forms_know() {
        let text = json!({"type": "string", "pattern": "^a$", "format": "uuid", "maxLength": 3});
        assert_eq!(
            json!(field_of(&text)),
            json!({"type": "string", "maxLength": 3})
        );
        let count = json!({"type": "integer", "minimum": 0, "maximum": u64::MAX});
        assert_eq!(
            json!(field_of(&count)),
            json!({"type": "integer", "minimum": 0})
        );
    }

    #[test]
    fn a_decimal_is_asked_for_as_a_text() {
        let forms = json!([{"type": "string"}, {"type": "number", "description": "At most 9."}]);
        assert_eq!(
            json!(field_of(&json!({"anyOf": forms, "description": "Euros."}))),
            json!({"type": "string", "description": "Euros. At most 9."})
        );
    }

    #[test]
    fn nothing_nested_or_free_form_is_a_field() {
        for schema in [
            json!({}),
            json!({"type": "object"}),
            json!({"type": "array", "items": {"type": "string"}}),
            json!({"anyOf": [{"type": "string"}, {"type": "integer"}]}),
        ] {
            assert_eq!(field_of(&schema), None, "{schema}");
        }
    }
}
