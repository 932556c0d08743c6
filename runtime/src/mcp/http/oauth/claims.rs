//! What a verified token says.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::call::Caller;
use crate::text::JsonObject;

/// The claims of the caller's verified OAuth token, without the token itself. Cloning is cheap.
///
/// ```
/// use toolspec::http::Claims;
/// use toolspec::{Extension, tool};
///
/// #[tool(what = "Give the user's email address.", use_when = "a form asks for it.",
///        not_for = "other people's addresses.", output = "the address.", gotcha = "it may be unknown.")]
/// async fn my_email(claims: Extension<Claims>) -> String {
///     let email = claims.get("email").and_then(|email| email.as_str());
///     email.unwrap_or("unknown").to_owned()
/// }
/// ```
///
/// For a test, make claims from a JSON object with `serde_json::from_value`.
#[derive(Clone)]
pub struct Claims(Arc<JsonObject>);

impl Claims {
    /// Any claim, such as `email` or `roles`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// `iss`: the identity provider.
    pub fn issuer(&self) -> &str {
        self.text("iss")
    }

    /// `sub`: the user, or the program that signed in as itself.
    pub fn subject(&self) -> &str {
        self.text("sub")
    }

    /// The scopes in `scope` and `scp`, each of which may be a list, or a string with spaces.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        ["scope", "scp"]
            .into_iter()
            .filter_map(|name| self.get(name))
            .flat_map(|claim| match claim {
                Value::Array(items) => items.as_slice(),
                single => std::slice::from_ref(single),
            })
            .filter_map(Value::as_str)
            .flat_map(str::split_ascii_whitespace)
    }

    /// The usual caller: the subject, with the token's scopes.
    pub fn caller(&self) -> Caller {
        Caller::named(self.subject()).with_scopes(self.scopes())
    }

    fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }
}

impl<'de> serde::Deserialize<'de> for Claims {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let claims = JsonObject::deserialize(deserializer)?;
        Ok(Self(Arc::new(claims)))
    }
}

/// The other claims may be personal, so they are left out.
impl fmt::Debug for Claims {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Claims")
            .field("issuer", &self.issuer())
            .field("subject", &self.subject())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scopes_are_read_as_each_provider_writes_them() {
        for written in [
            json!({"scope": "read  write"}),
            json!({"scope": ["read", "write"]}),
            json!({"scp": "read write"}),
            json!({"scp": ["read", 7, "write"], "scope": null}),
        ] {
            let claims: Claims = serde_json::from_value(written).unwrap();
            assert_eq!(claims.scopes().collect::<Vec<_>>(), ["read", "write"]);
        }
    }
}
