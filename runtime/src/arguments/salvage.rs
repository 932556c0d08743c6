//! Builds an example from the caller's own value. Unlike repair this may guess, since the model
//! sees the result and decides whether to send it.

use serde_json::{Number, Value};

use super::scalars::may_be_rounded;
use super::validator::{MAX_DEPTH, Validator};
use crate::decode::embedded;
use crate::schema::{Constant, IntegerType, Kind, Limits, Object, Shape, integer_of};
use crate::text::terms::words;
use crate::text::{JsonObject, likely_meant, nearest};

/// How many lists and objects are opened, taken off or put around a value in search of a reading.
const MAX_STEPS: usize = 4;

impl Validator<'_> {
    /// The valid value that is nearest to `value`, if any still says what that did.
    pub(super) fn salvage(&self, shape: &Shape, value: &Value) -> Option<Value> {
        self.nearest_valid(shape, value, MAX_STEPS)
    }

    /// `value` after repair, if that is valid.
    pub(super) fn as_repaired(&self, shape: &Shape, value: &Value) -> Option<Value> {
        let mut repaired = value.clone();
        self.repair(shape, &mut repaired, MAX_DEPTH);
        self.accepts(shape, &repaired).then_some(repaired)
    }

    fn nearest_valid(&self, shape: &Shape, value: &Value, steps: usize) -> Option<Value> {
        if let Some(repaired) = self.as_repaired(shape, value) {
            return Some(repaired);
        }
        let steps = steps.checked_sub(1).filter(|_| !value.is_null())?;
        if let Some(inner) = value.as_str().and_then(embedded) {
            return self.nearest_valid(shape, &inner, steps);
        }
        if let Some(variant) = self.as_variant(shape, value) {
            return Some(variant);
        }
        let branches = self.schema.resolve(shape).branches().iter();
        let is_same_type = |branch: &&Shape| self.is_for(branch, value);
        let of_other_types = branches.clone().filter(|branch| !is_same_type(branch));
        let mut ordered = branches.filter(is_same_type).chain(of_other_types);
        ordered.find_map(|branch| {
            let mut readings = self
                .readings(self.schema.resolve(branch), value, steps)
                .into_iter();
            readings.find(|reading| self.accepts(shape, reading))
        })
    }

    /// What `value` could mean for a shape that is no union, likeliest first.
    fn readings(&self, shape: &Shape, value: &Value, steps: usize) -> Vec<Value> {
        let limits = &shape.limits;
        let reading = match (&shape.kind, value) {
            (Kind::List { .. }, _) => return self.lists(shape, value, steps),
            (_, Value::Array(items)) => {
                let first = items.first();
                first.and_then(|first| self.nearest_valid(shape, first, steps))
            }
            (Kind::Object(object), _) => self.object(object, value, steps),
            (Kind::Enum(constants), _) => nearest_constant(constants, value),
            (Kind::Integer(ty), _) => return integers(*ty, limits, value),
            (Kind::Number(_), _) => nearest_number(limits, value),
            (Kind::String, _) => return texts(limits, value),
            (Kind::Boolean, _) => boolean(value),
            _ => None,
        };
        reading.into_iter().collect()
    }

    fn lists(&self, list: &Shape, value: &Value, steps: usize) -> Vec<Value> {
        let alone = std::slice::from_ref(value);
        let parts = value.as_str().map(split).unwrap_or_default();
        let splits = match value {
            // A list of numbers may be meant as the one item of a list of lists.
            Value::Array(items) if list.item(0).is_some_and(|it| it.item(0).is_some()) => {
                let is_nested = items.iter().any(Value::is_array);
                vec![if is_nested { &items[..] } else { alone }]
            }
            Value::Array(items) => vec![&items[..]],
            Value::String(_) if parts.is_empty() => Vec::new(),
            Value::String(_) => vec![&parts[..], alone],
            _ => vec![alone],
        };
        let lists = splits
            .into_iter()
            .map(|items| self.list(list, items, steps));
        lists.flatten().collect()
    }

    /// The list of the items' readings, without duplicates where it has to be, and cut or filled to
    /// its length.
    fn list(&self, list: &Shape, given: &[Value], steps: usize) -> Option<Value> {
        let limits = &list.limits;
        let mut items = Vec::new();
        for item in given {
            let is_full = limits.max_len == Some(items.len() as u64);
            let Some(shape) = list.item(items.len()).filter(|_| !is_full) else {
                break;
            };
            let item = self.nearest_valid(shape, item, steps)?;
            if !(limits.unique && items.contains(&item)) {
                items.push(item);
            }
        }
        if !limits.admit_length(items.len())
            && let Value::Array(filler) = self.schema.example(list)
        {
            items.extend(filler.into_iter().skip(items.len()));
        }
        Some(items.into())
    }

    /// Each entry's reading, or a plain value as the one required field.
    fn object(&self, object: &Object, value: &Value, steps: usize) -> Option<Value> {
        let mut reading = JsonObject::new();
        let mut required = object.fields.iter().filter(|field| field.required);
        match (value, required.next(), required.next()) {
            (Value::Object(entries), ..) => {
                for (key, member) in entries {
                    let names = object.fields.iter().map(|field| field.name.as_str());
                    let key = if self.knows(object, key) {
                        key
                    } else {
                        likely_meant(key, names)?
                    };
                    let member = self.nearest_valid(object.value(key)?, member, steps)?;
                    reading.insert(key.into(), member);
                }
            }
            (_, Some(only), None) => {
                reading.insert(only.name.clone(), self.as_repaired(&only.shape, value)?);
            }
            _ => return None,
        }
        Some(reading.into())
    }
}

/// The items of `a, b`, also in brackets or quotes that did not parse: `(1, 2)`, `['a', 'b'`.
fn split(text: &str) -> Vec<Value> {
    let mut text = text.trim();
    if let Some(inside) = text
        .strip_prefix(['[', '('])
        .filter(|it| it.contains(',') || it.ends_with(']'))
    {
        text = inside.strip_suffix([']', ')']).unwrap_or(inside);
    }
    let parts = text.split([',', '，', '、', '\n']);
    let parts = parts.map(|part| part.trim().trim_matches(['\'', '"']));
    parts.filter(|it| !it.is_empty()).map(Value::from).collect()
}

fn nearest_constant(constants: &[Constant], value: &Value) -> Option<Value> {
    let values = constants.iter().map(|constant| &constant.value);
    if let Some(given) = number_in(value).and_then(|number| number.as_f64()) {
        let distance = |value: &Value| Some((value.as_f64()? - given).abs());
        let numbers = values.clone().filter_map(|it| Some((it, distance(it)?)));
        if let Some((nearest, _)) = numbers.min_by(|(_, a), (_, b)| a.total_cmp(b)) {
            return Some(nearest.clone());
        }
    }
    let written = value.as_str()?;
    let names = values.filter_map(Value::as_str);
    // "desc" is nearer to "descending" than to "asc", whatever the edits.
    let related = names.clone().filter(|name| shares_a_stem(written, name));
    let meant = likely_meant(written, names).or_else(|| nearest(written, related));
    meant.map(Value::from)
}

/// Whether a word of one text is inside a word of the other, or both start with the same three
/// letters.
fn shares_a_stem(left: &str, right: &str) -> bool {
    let (left, right) = (words(left), words(right));
    let are_related = |one: &String, other: &String| {
        let is_inside = one.contains(other.as_str()) || other.contains(one.as_str());
        let starts_alike = one.get(..3).is_some_and(|start| other.starts_with(start));
        is_inside && one.len().min(other.len()) > 1 || starts_alike
    };
    left.iter()
        .any(|one| right.iter().any(|other| are_related(one, other)))
}

/// The number itself, or the one in a text such as `"1,000"`, `"007"`, `"$5"` or `"5 rows"`.
fn number_in(value: &Value) -> Option<Number> {
    let Value::String(text) = value else {
        return value.as_number().cloned();
    };
    let word = text.split_whitespace().next()?;
    let word = word.trim_matches(['$', '€', '£', '¥', '%', '#']);
    let whole_part = word.split('.').next()?;
    let is_grouped = whole_part.split(',').skip(1).all(|group| group.len() == 3);
    let digits = word.replace(',', if is_grouped { "" } else { "." });
    let integer = digits.parse().ok().and_then(Number::from_i128);
    integer.or_else(|| Number::from_f64(digits.parse().ok()?))
}

fn integers(ty: IntegerType, limits: &Limits, value: &Value) -> Vec<Value> {
    let Some(number) = number_in(value) else {
        return Vec::new();
    };
    let rounded = || number.as_f64().unwrap_or_default().round() as i128;
    let given = integer_of(&number).unwrap_or_else(rounded);
    let (min, max) = limits.integer_range(ty);
    let within = given.min(max).max(min);
    // Digits that may be wrong are not offered, and nor is the edge of 64 bits.
    if number.is_f64() && may_be_rounded(&number.into()) && within.abs() > u32::MAX.into() {
        return Vec::new();
    }
    let step = limits.multiple_of.as_ref().and_then(integer_of);
    let step = step.unwrap_or(1).max(1);
    let on_step = (within + step / 2).div_euclid(step) * step;
    let near = [on_step, on_step + step, on_step - step].map(Number::from_i128);
    near.into_iter().flatten().map(Value::Number).collect()
}

fn nearest_number(limits: &Limits, value: &Value) -> Option<Value> {
    let number = number_in(value)?;
    let float = number.as_f64();
    let min = limits.min.as_ref().filter(|min| float < min.value.as_f64());
    let max = limits.max.as_ref().filter(|max| float > max.value.as_f64());
    let bound = min.or(max).map(|bound| bound.value.clone());
    Some(bound.unwrap_or(number).into())
}

pub(super) fn texts(limits: &Limits, value: &Value) -> Vec<Value> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Bool(_) | Value::Number(_) if !may_be_rounded(value) => value.to_string(),
        _ => return Vec::new(),
    };
    let before = |separators: [char; 2]| text.split(separators).next().unwrap_or_default().into();
    let mut texts = match limits.format.as_deref() {
        Some("date") => vec![before(['T', ' ']), text.replace('/', "-")],
        Some("date-time") => {
            let (local, offset) = moment(&text);
            vec![format!("{local}{}", offset.as_deref().unwrap_or("Z"))]
        }
        Some("partial-date-time") => vec![moment(&text).0],
        Some("time") => vec![format!("{text}Z"), format!("{text}:00Z")],
        Some("uri") if starts_with_a_host(&text) => vec![format!("https://{text}")],
        _ => Vec::new(),
    };
    let shortened = text
        .chars()
        .take(limits.max_len.unwrap_or(u64::MAX) as usize);
    texts.extend([
        shortened.collect(),
        text.to_lowercase(),
        text.to_uppercase(),
    ]);
    texts.into_iter().map(Value::String).collect()
}

/// A date and time with its seconds, and its offset if it has one: `2024-05-01 10:00+0200` gives
/// `2024-05-01T10:00:00` and `+02:00`.
fn moment(text: &str) -> (String, Option<String>) {
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
    let (clock, offset) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let mut clock = clock.trim().to_owned();
    if clock.find(':') == Some(1) {
        clock.insert(0, '0');
    }
    let seconds = if clock.len() == "10:00".len() {
        ":00"
    } else {
        ""
    };
    let offset = match offset.split_at_checked("+02".len()) {
        _ if offset.is_empty() => None,
        Some((hours, minutes)) => Some(format!("{hours}:{:0>2}", minutes.trim_start_matches(':'))),
        None => Some(offset.into()),
    };
    (format!("{date}T{clock}{seconds}"), offset)
}

/// As `example.com/page` does, and neither `./a.txt` nor `https://example.com`.
fn starts_with_a_host(text: &str) -> bool {
    let first_segment = text.split('/').next().unwrap_or_default();
    first_segment.contains('.') && first_segment.starts_with(char::is_alphanumeric)
}

fn boolean(value: &Value) -> Option<Value> {
    let word = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_lowercase);
    match word.trim() {
        "1" | "yes" | "y" | "on" => Some(true.into()),
        "0" | "no" | "n" | "off" => Some(false.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Constant, Limits, nearest_constant, number_in, texts};

    #[test]
    fn a_date_or_a_url_is_offered_with_the_callers_own_parts() {
        for (format, sent, offered) in [
            ("date-time", "2024-05-01", "2024-05-01T00:00:00Z"),
            ("date-time", "2024-05-01 9:00", "2024-05-01T09:00:00Z"),
            ("date-time", "2024-05-01T10:00Z", "2024-05-01T10:00:00Z"),
            (
                "date-time",
                "2024-05-01 10:00:07 +0200",
                "2024-05-01T10:00:07+02:00",
            ),
            (
                "date-time",
                "2024-05-01T10:00-05",
                "2024-05-01T10:00:00-05:00",
            ),
            (
                "partial-date-time",
                "2024-05-01 10:00Z",
                "2024-05-01T10:00:00",
            ),
            ("uri", "a.b/x", "https://a.b/x"),
            ("uri", " https://a.b/x\n", "https://a.b/x"),
            ("uri", "./a.txt", "./a.txt"),
        ] {
            let limits = Limits {
                format: Some(format.into()),
                ..Limits::default()
            };
            assert_eq!(texts(&limits, &sent.into())[0], offered);
        }
    }

    #[test]
    fn an_enum_has_a_nearest_value_only_if_one_is_related() {
        let constants = ["asc", "descending", "dairy-free"].map(|name| Constant {
            value: name.into(),
            doc: String::new(),
        });
        let nearest = |written: &str| nearest_constant(&constants, &written.into());
        assert_eq!(nearest("desc"), Some(json!("descending")));
        assert_eq!(nearest("no dairy"), Some(json!("dairy-free")));
        assert_eq!(nearest("unknown"), None);
    }

    #[test]
    fn a_number_is_found_in_the_ways_that_people_write_it() {
        let found = |text: &str| number_in(&text.into()).map_or(Value::Null, Value::Number);
        let found = ["1,000", "1,5", "007", "$5", "5 rows", "5k"].map(found);
        assert_eq!(json!(found), json!([1000, 1.5, 7, 5, 5, null]));
    }
}
