//! Values that a shape takes: the author's where there is one, or else one built to fit.

use serde_json::{Value, json};

use crate::call::wording::PLACEHOLDER_FOR_SECRET;
use crate::schema::{IntegerType, Kind, Limits, Object, Schema, Shape, formats, pattern};
use crate::text::JsonObject;

/// How deep an example goes into recursive types before it gives up on that branch.
const MAX_RECURSION: usize = 3;

impl Schema {
    pub(crate) fn example(&self, shape: &Shape) -> Value {
        Builder {
            schema: self,
            seed: 0,
            recursion: 0,
            secret: false,
        }
        .build(shape)
        .unwrap_or_default()
    }

    /// What to offer a deserializer that asks for more than its schema says, likeliest first.
    pub(crate) fn alternative_examples(&self, shape: &Shape) -> Vec<Value> {
        let common = [
            "1",
            "a",
            "A",
            "192.0.2.1:8080",
            "1.0.0",
            "1s",
            "1KB",
            "#ff0000",
            "00",
            "UTC",
            "en",
            "US",
            "USD",
            "a/b",
            "a=b",
            "a,b",
            "0 9 * * *",
        ];
        let built = (0..4).filter_map(|seed| {
            Builder {
                schema: self,
                seed,
                recursion: 0,
                secret: false,
            }
            .build(shape)
        });
        let texts = common
            .into_iter()
            .map(String::from)
            .chain(formats::examples())
            .map(Value::from);
        built
            .chain(texts)
            .chain([0, 10, 100, 1000, 10_000].map(Value::from))
            .collect()
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    schema: &'a Schema,
    /// Different seeds give different values, for the items of a set.
    seed: usize,
    recursion: usize,
    secret: bool,
}

impl Builder<'_> {
    fn build(mut self, shape: &Shape) -> Option<Value> {
        self.secret |= shape.secret;
        let default = shape.default.as_ref().filter(|_| !self.secret);
        if let Some(authors) = shape
            .example
            .as_ref()
            .or(default)
            .filter(|_| self.seed == 0)
        {
            return Some(authors.clone());
        }
        let limits = &shape.limits;
        match &shape.kind {
            Kind::Nothing => shape.takes_null().then_some(Value::Null),
            Kind::Boolean => Some(self.seed.is_multiple_of(2).into()),
            Kind::Integer(ty) => self.integer(*ty, limits),
            Kind::Number(_) => self.number(limits),
            Kind::String | Kind::Any => Some(self.text(limits)),
            Kind::Choice(values) => Some(values[self.seed % values.len()].0.clone()),
            Kind::List { head, item } => self.list(head, item.as_deref(), limits),
            Kind::Object(object) => self.object(object, limits),
            Kind::Union(branches) => {
                let start = self.seed % branches.len();
                self.seed /= branches.len();
                // A leaf makes a shorter example than a branch that nests.
                let mut branches: Vec<_> =
                    branches[start..].iter().chain(&branches[..start]).collect();
                branches.sort_by_key(|branch| {
                    branch.any(&mut |inner| matches!(inner.kind, Kind::Recursive(_)))
                });
                branches.into_iter().find_map(|branch| self.build(branch))
            }
            Kind::Recursive(_) if self.recursion == MAX_RECURSION => {
                shape.takes_null().then_some(Value::Null)
            }
            Kind::Recursive(_) => Self {
                recursion: self.recursion + 1,
                ..self
            }
            .build(self.schema.resolve(shape)),
        }
    }

    fn integer(self, ty: IntegerType, limits: &Limits) -> Option<Value> {
        let (min, max) = limits.integer_range(ty);
        let step = limits
            .multiple_of
            .as_ref()
            .and_then(crate::schema::integer_of)
            .unwrap_or(1)
            .max(1);
        let start = 1.min(max).max(min).div_euclid(step) * step;
        let near = (0..self.seed as i128 + 100)
            .flat_map(|distance| [start + distance * step, start - (distance + 1) * step]);
        let (mut above, below): (Vec<_>, Vec<_>) = near
            .filter(|integer| limits.admit_integer(*integer, ty))
            .partition(|integer| *integer >= start);
        above.extend(below);
        above
            .get(self.seed)
            .or(above.first())
            .and_then(|integer| serde_json::to_value(integer).ok())
    }

    fn number(self, limits: &Limits) -> Option<Value> {
        let [min, max] = [&limits.min, &limits.max]
            .map(|bound| bound.as_ref().and_then(|bound| bound.value.as_f64()));
        let seed = self.seed as f64;
        let between = min
            .zip(max)
            .map(|(min, max)| min + (max - min) / (seed + 2.0));
        let guesses = [
            Some(seed + 1.0),
            min.map(|min| min + seed),
            max.map(|max| max - seed),
            between,
            min.map(|min| min + seed + 1.0),
            max.map(|max| max - seed - 1.0),
        ];
        let step = limits
            .multiple_of
            .as_ref()
            .and_then(serde_json::Number::as_f64);
        let on_steps = guesses.into_iter().flatten().flat_map(|guess| {
            step.map_or([guess; 2], |step| {
                [(guess / step).ceil() * step, (guess / step).floor() * step]
            })
        });
        let plain = |number: f64| {
            if number.fract() == 0.0 && number.abs() < 1e15 {
                json!(number as i64)
            } else {
                json!(number)
            }
        };
        on_steps.map(plain).find(|number| limits.admit(number))
    }

    fn text(self, limits: &Limits) -> Value {
        let min = limits.min_len.unwrap_or(0).min(1 << 16) as usize;
        let word = match (self.secret, self.seed) {
            (true, 0) => PLACEHOLDER_FOR_SECRET.into(),
            (false, 0) => "text".into(),
            (_, seed) => format!("{seed}text"),
        };
        let padding = std::iter::repeat_n('x', min.saturating_sub(word.len()));
        let sized: String = word
            .chars()
            .chain(padding)
            .take(limits.max_len.unwrap_or(u64::MAX) as usize)
            .collect();
        let format = limits.format.as_deref().and_then(formats::find);
        let formatted = format.map(|format| {
            format
                .example
                .replace('#', &(self.seed % 9 + 1).to_string())
        });
        let matching = limits
            .pattern
            .iter()
            .flat_map(|pattern| pattern::samples(pattern, min, self.seed));
        let mut candidates = formatted
            .into_iter()
            .chain([sized.clone()])
            .chain(matching)
            .map(Value::from);
        candidates
            .find(|text| limits.admit(text))
            .unwrap_or_else(|| sized.into())
    }

    fn list(self, head: &[Shape], item: Option<&Shape>, limits: &Limits) -> Option<Value> {
        let mut items = head
            .iter()
            .map(|member| self.build(member))
            .collect::<Option<Vec<_>>>()?;
        let needed = limits.min_len.unwrap_or(0) as usize;
        // One item shows the form; in a recursive type it would only show more nesting.
        let shown =
            usize::from(self.recursion == 0 && head.is_empty() && limits.max_len != Some(0));
        let wanted = needed.max(shown);
        for seed in self.seed..self.seed + 4 * wanted {
            let Some(item) = item.filter(|_| items.len() < wanted) else {
                break;
            };
            let next = Self {
                seed: if limits.unique { seed } else { self.seed },
                ..self
            }
            .build(item);
            items.extend(next.filter(|next| !(limits.unique && items.contains(next))));
        }
        (items.len() >= needed).then(|| items.into())
    }

    fn object(self, object: &Object, limits: &Limits) -> Option<Value> {
        let mut entries = JsonObject::new();
        let needed = limits.min_len.unwrap_or(0) as usize;
        for field in &object.fields {
            if field.required || entries.len() < needed {
                entries.insert(field.name.clone(), self.build(&field.shape)?);
            }
        }
        if let Some((key, value)) = object.rest.as_deref() {
            let shown = usize::from(
                object.fields.is_empty()
                    && value.kind != Kind::Any
                    && self.recursion == 0
                    && limits.max_len != Some(0),
            );
            for seed in 0..needed.max(shown).saturating_sub(entries.len()) {
                if let Some(Value::String(key)) = (Self {
                    seed,
                    secret: false,
                    ..self
                })
                .build(key)
                {
                    entries.extend(self.build(value).map(|value| (key, value)));
                }
            }
        }
        Some(entries.into())
    }
}
