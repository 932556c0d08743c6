//! What the lock file records about an input beyond what clients see.

use serde_json::{Number, Value, json};

use super::{Projection, Purpose, put};
use crate::schema::{Kind, Object, Schema, Shape};
use crate::text::JsonObject;

impl Schema {
    pub(crate) fn recorded_input(&self) -> JsonObject {
        Projection::new(self, &self.root, Purpose::Record, 1).keywords(&self.root)
    }
}

impl Projection<'_> {
    pub(super) fn put_unpublished(self, keywords: &mut JsonObject, shape: &Shape) {
        let limits = &shape.limits;
        if let Some(format) = limits.format.as_deref() {
            put(keywords, "format", format);
        }
        if limits.not_zero {
            put(keywords, "not", json!({ "const": 0 }));
        }
        if !limits.written.is_empty() {
            put(keywords, "allOf", vec![limits.written.clone()]);
        }
        if shape.secret {
            put(keywords, "writeOnly", true);
        }
        match &shape.kind {
            Kind::Integer(ty) => {
                let (min, max) = limits.integer_range(*ty);
                keywords.retain(|key, _| !key.starts_with("exclusive"));
                put(keywords, "minimum", nearest_number(min));
                put(keywords, "maximum", nearest_number(max));
            }
            Kind::Number(largest) if *largest < f64::MAX => {
                keywords.entry("minimum").or_insert((-largest).into());
                keywords.entry("maximum").or_insert((*largest).into());
            }
            Kind::List { head, item } if !head.is_empty() => {
                let members = head.iter().map(|member| self.keywords(member));
                keywords.remove("items");
                put(keywords, "prefixItems", members.collect::<Value>());
                if let Some(item) = item {
                    put(keywords, "items", self.keywords(item));
                }
            }
            Kind::List { item: None, .. } => put(keywords, "maxItems", 0),
            Kind::Nothing if !shape.takes_null() => put(keywords, "not", JsonObject::new()),
            Kind::Object(object) => put_keys(keywords, object),
            _ => {}
        }
    }
}

fn put_keys(keywords: &mut JsonObject, object: &Object) {
    let key = object.rest.as_ref().map(|map| &map.key);
    if let Some(pattern) = key.and_then(|key| key.limits.pattern.as_ref()) {
        put(
            keywords,
            "propertyNames",
            json!({ "pattern": pattern.source() }),
        );
    }
    for field in object.fields.iter().filter(|it| !it.aliases.is_empty()) {
        keywords["properties"][&field.name]["aliases"] = field.aliases.clone().into();
    }
}

fn nearest_number(integer: i128) -> Value {
    Number::from_i128(integer).map_or_else(|| Value::from(integer as f64), Value::Number)
}
