//! What tool definitions take up in a model's context.

use serde::Serialize;
use serde_json::json;

use crate::catalog::{Catalog, Tool};

/// The size of names, descriptions and input schemas, as compact JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// Exactly.
    pub bytes: usize,
    /// An estimate: four ASCII bytes, or one other character, make a token.
    pub tokens: usize,
}

impl Cost {
    #[cfg(feature = "cli")]
    pub(crate) const METHOD: &str =
        "Tokens are an estimate: 4 ASCII bytes, or 1 other character, each.";

    pub(crate) fn of(text: &str) -> Self {
        let ascii = text.bytes().filter(u8::is_ascii).count();
        Self {
            bytes: text.len(),
            tokens: ascii.div_ceil(4) + text.chars().count() - ascii,
        }
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            tokens: self.tokens + other.tokens,
        }
    }
}

impl Tool {
    /// The cost with all five parts.
    pub fn full_cost(&self) -> Cost {
        self.cost_with(self.full_description())
    }

    /// The cost in compact mode.
    pub fn compact_cost(&self) -> Cost {
        self.cost_with(self.compact_description())
    }

    fn cost_with(&self, description: &str) -> Cost {
        let definition = json!({
            "name": self.name(),
            "description": description,
            "inputSchema": **self.input_schema(),
        });
        Cost::of(&definition.to_string())
    }
}

impl Catalog {
    /// The cost of all tools, as they are served.
    pub fn cost(&self) -> Cost {
        let mut total = Cost::default();
        for tool in self.tools() {
            total = total + tool.cost_with(tool.description());
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_ascii_bytes_or_one_other_character_make_a_token() {
        let cost = Cost::of("hello茶é");
        assert_eq!((cost.bytes, cost.tokens), (10, 4));
    }
}
