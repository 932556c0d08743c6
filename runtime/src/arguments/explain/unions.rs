//! Explains a value that no branch of a union takes, by the one branch that it was meant for.

use serde_json::Value;

use super::Report;
use crate::arguments::fault::Fault;
use crate::arguments::validator::MAX_DEPTH;
use crate::schema::{Constant, Kind, Shape};
use crate::text::likely_meant;

impl Report<'_> {
    /// For the branches `{type: "once", at}` and `{type: "cron", expression}`:
    ///
    /// | Sent | Branch | Fault |
    /// |---|---|---|
    /// | `{"type": "cron"}` | the only one with that tag | `expression` is missing |
    /// | `{"type": "chron"}` | the tag's nearest spelling | the tag, and `expression` |
    /// | `{"at": 5}` | the one with the fewest wrong keys | `type` is missing |
    /// | `[]` | none is for a list | the value as a whole |
    pub(super) fn union(&mut self, shape: &Shape, branches: &[Shape], value: &Value) {
        let validator = self.validator;
        // Blaming the keys of such a value would drop all that it says.
        if self.disclosure.may_read(&self.path, value)
            && validator.as_variant(shape, value).is_some()
        {
            return self.invalid(shape, value);
        }
        let mut pool: Vec<_> = validator.candidates(branches, value).collect();
        if let [only] = pool[..] {
            return self.value(only, value);
        }
        let complete: Vec<_> = validator.complete_candidates(branches, value).collect();
        if let [only] = complete[..]
            && self.knows_all_keys(only, value)
        {
            return self.value(only, value);
        }
        if complete
            .iter()
            .any(|branch| validator.accepts(branch, value))
        {
            return;
        }
        if pool.is_empty() {
            pool.extend(branches.iter().filter(|it| validator.is_for(it, value)));
        }
        let before = self.faults.len();
        let named = self.branch_by_misspelt_tag(&pool, value);
        if let Some(branch) = named.or_else(|| validator.likeliest(&pool, value)) {
            let mut value = value.clone();
            self.set_tags(branch, branches, &mut value);
            let levels = MAX_DEPTH.saturating_sub(self.path.0.len());
            validator.repair_as(branch, branches, &mut value, levels);
            self.value(branch, &value);
        }
        if self.faults.len() == before {
            self.invalid(shape, value);
        }
    }

    /// The branch whose tag the value nearly spells, if it also knows all the value's keys.
    fn branch_by_misspelt_tag<'s>(&self, pool: &[&'s Shape], value: &Value) -> Option<&'s Shape> {
        let tag_of = |branch: &'s Shape| branch.tags().next();
        let name = pool.iter().copied().find_map(tag_of)?.name;
        let given = value.get(name)?;
        let written = given.get(0).unwrap_or(given).as_str()?;
        let spelling = |branch: &&'s Shape| tag_of(branch)?.value.as_str();
        let meant = likely_meant(written, pool.iter().filter_map(spelling))?;
        let branch = pool.iter().find(|branch| spelling(branch) == Some(meant))?;
        self.knows_all_keys(branch, value).then_some(branch)
    }

    fn knows_all_keys(&self, branch: &Shape, value: &Value) -> bool {
        let (Some(object), Some(entries)) = (branch.object(), value.as_object()) else {
            return false;
        };
        entries.keys().all(|key| self.validator.knows(object, key))
    }

    /// Reports a wrong or missing tag with all its values, and sets the one of `branch`.
    fn set_tags(&mut self, branch: &Shape, all: &[Shape], value: &mut Value) {
        let schema = self.validator.schema;
        let Value::Object(entries) = value else {
            return;
        };
        for tag in schema.resolve(branch).tags() {
            let given = entries.insert(tag.name.into(), tag.value.clone());
            if given.as_ref() == Some(tag.value) {
                continue;
            }
            let values = self.validator.tag_values(all, tag.name).into_iter();
            let constants = values.map(|value| Constant {
                value: value.clone(),
                doc: String::new(),
            });
            let shape = Shape::from(Kind::Enum(constants.collect()));
            let expected = schema.expected(&shape, None);
            let path = self.path.key(tag.name);
            self.faults.push(match &given {
                Some(given) => {
                    let got = self.disclosure.got(&path, &shape, given);
                    Fault::invalid(path, got, "", &expected, tag.value.clone())
                }
                None => Fault::missing(path, &expected, tag.value.clone()),
            });
        }
    }
}
