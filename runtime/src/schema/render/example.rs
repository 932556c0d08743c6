//! Values that a shape takes: the author's where there is one, or else one built to fit.

use serde_json::{Number, Value};

use crate::call::wording::PLACEHOLDER_FOR_SECRET;
use crate::schema::{IntegerType, Kind, Limits, Object, Schema, Shape, formats, integer_of};
use crate::text::JsonObject;

/// How deep an example goes into recursive types before it gives up on that branch.
const MAX_RECURSION: usize = 3;
/// The most characters, items or entries that an example is given to reach a minimum.
const MAX_LENGTH: u64 = 1 << 16;

/// Texts that custom deserializers often want: an address, a version, a size, a cron line.
const COMMON_TEXTS: &str =
    "1|a|A|192.0.2.1:8080|1.0.0|1s|1KB|#ff0000|00|UTC|en|US|USD|a/b|a=b|a,b|0 9 * * *";

impl Schema {
    pub(crate) fn example(&self, shape: &Shape) -> Value {
        self.seeded_example(shape, 0).unwrap_or_default()
    }

    /// What to try where a deserializer or a condition asks for more than `shape` shows, likeliest
    /// first. The caller checks them.
    pub(crate) fn alternative_examples(&self, shape: &Shape) -> Vec<Value> {
        let built = (0..4).filter_map(|seed| self.seeded_example(shape, seed));
        let mut examples: Vec<Value> = built.collect();
        examples.extend(COMMON_TEXTS.split('|').map(Value::from));
        examples.extend(formats::examples().map(Value::from));
        examples.extend([0, 10, 100, 1000, 10_000].map(Value::from));
        examples
    }

    fn seeded_example(&self, shape: &Shape, seed: usize) -> Option<Value> {
        let builder = Builder {
            schema: self,
            seed,
            recursion: 0,
            secret: false,
        };
        builder.build(shape)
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
        // A default may be a real secret, where an example is made to be shown.
        let is_public = |_: &&Value| !self.secret && !self.schema.holds_secret(shape);
        let default = shape.default.as_ref().filter(is_public);
        if let Some(authors) = shape.example.as_ref().or(default)
            && self.seed == 0
        {
            return Some(authors.clone());
        }
        let limits = &shape.limits;
        match &shape.kind {
            Kind::Nothing => shape.takes_null().then_some(Value::Null),
            Kind::Boolean => Some(self.seed.is_multiple_of(2).into()),
            Kind::Integer(ty) => self.integer(*ty, limits),
            Kind::Number(_) => self.number(limits),
            Kind::String if limits.is_numeral && limits.has_bounds() => {
                self.number(limits).map(|number| number.to_string().into())
            }
            Kind::String | Kind::Any => Some(self.text(limits)),
            Kind::Enum(constants) => Some(constants[self.seed % constants.len()].value.clone()),
            Kind::List { head, item } => self.list(head, item.as_deref(), limits),
            Kind::Object(object) => self.object(object, limits),
            Kind::Union(branches) => self.branch(branches),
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

    /// A branch that ends makes a shorter example than one that recurses, so those come first.
    fn branch(mut self, branches: &[Shape]) -> Option<Value> {
        let (before, after) = branches.split_at(self.seed % branches.len());
        self.seed /= branches.len();
        let recurses =
            |branch: &&Shape| branch.any(&mut |inner| matches!(inner.kind, Kind::Recursive(_)));
        let rotated = after.iter().chain(before);
        let ending = rotated.clone().filter(|branch| !recurses(branch));
        let mut ordered = ending.chain(rotated.filter(recurses));
        ordered.find_map(|branch| self.build(branch))
    }

    /// Counts up from 1, or from the nearest bound, and then down.
    fn integer(self, ty: IntegerType, limits: &Limits) -> Option<Value> {
        let (min, max) = limits.integer_range(ty);
        let step = limits.multiple_of.as_ref().and_then(integer_of);
        let step = step.unwrap_or(1).max(1);
        let start = 1.min(max).max(min).div_euclid(step) * step;
        let reach = self.seed as i128 + 100;
        let steps = (0..reach).chain((-reach..0).rev());
        let mut allowed = steps
            .map(|steps| start.saturating_add(steps * step))
            .filter(|integer| limits.admit_integer(*integer, ty));
        let first = allowed.clone().next();
        let integer = allowed.nth(self.seed).or(first)?;
        Number::from_i128(integer).map(Value::Number)
    }

    fn number(self, limits: &Limits) -> Option<Value> {
        let min = limits.min.as_ref().and_then(|min| min.value.as_f64());
        let max = limits.max.as_ref().and_then(|max| max.value.as_f64());
        let step = limits.multiple_of.as_ref().and_then(Number::as_f64);
        let seed = self.seed as f64;
        let guesses = [
            Some(seed + 1.0),
            min.map(|min| min + seed),
            max.map(|max| max - seed),
            min.zip(max)
                .map(|(min, max)| min + (max - min) / (seed + 2.0)),
            min.map(|min| min + seed + 1.0),
            max.map(|max| max - seed - 1.0),
        ];
        let on_steps = |guess: f64| match step {
            Some(step) => [(guess / step).ceil() * step, (guess / step).floor() * step],
            None => [guess; 2],
        };
        let candidates = guesses.into_iter().flatten().flat_map(on_steps);
        candidates
            .map(plain_number)
            .find(|number| limits.admit(number))
    }

    fn text(self, limits: &Limits) -> Value {
        let min = limits.min_len.unwrap_or(0).min(MAX_LENGTH) as usize;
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
        let mut candidates = Vec::new();
        if let Some(format) = limits.format.as_deref().and_then(formats::find) {
            let digit = self.seed % 9 + 1;
            candidates.push(format.example.replace('#', &digit.to_string()));
        }
        candidates.push(sized.clone());
        if let Some(pattern) = &limits.pattern {
            candidates.extend(pattern.samples(min, self.seed));
        }
        let mut candidates = candidates.into_iter().map(Value::from);
        let fitting = candidates.find(|text| limits.admit(text));
        fitting.unwrap_or_else(|| sized.into())
    }

    /// One member shows a collection's form. In a recursive type it would only show more nesting.
    fn members_to_show(self, limits: &Limits) -> usize {
        usize::from(self.recursion == 0 && limits.max_len != Some(0))
    }

    fn list(self, head: &[Shape], item: Option<&Shape>, limits: &Limits) -> Option<Value> {
        let mut items = Vec::new();
        for member in head {
            items.push(self.build(member)?);
        }
        let needed = limits.min_len.unwrap_or(0).min(MAX_LENGTH) as usize;
        let wanted = needed.max(self.members_to_show(limits));
        for attempt in 0..4 * wanted {
            let Some(item) = item.filter(|_| items.len() < wanted) else {
                break;
            };
            let seed = self.seed + if limits.unique { attempt } else { 0 };
            match (Self { seed, ..self }).build(item) {
                Some(next) if !(limits.unique && items.contains(&next)) => items.push(next),
                _ => {}
            }
        }
        (items.len() >= needed).then(|| items.into())
    }

    fn object(self, object: &Object, limits: &Limits) -> Option<Value> {
        let mut entries = JsonObject::new();
        let mut needed = limits.min_len.unwrap_or(0).min(MAX_LENGTH) as usize;
        for field in &object.fields {
            if field.required || entries.len() < needed {
                entries.insert(field.name.clone(), self.build(&field.shape)?);
            }
        }
        let Some(map) = &object.rest else {
            return Some(entries.into());
        };
        if object.fields.is_empty() && map.value.kind != Kind::Any {
            needed = needed.max(self.members_to_show(limits));
        }
        for seed in 0..needed.saturating_sub(entries.len()) {
            let keys = Self {
                seed,
                secret: false,
                ..self
            };
            if let Some(Value::String(key)) = keys.build(&map.key)
                && let Some(value) = self.build(&map.value)
            {
                entries.insert(key, value);
            }
        }
        Some(entries.into())
    }
}

/// `3` in place of `3.0`.
fn plain_number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        Value::from(number as i64)
    } else {
        Value::from(number)
    }
}
