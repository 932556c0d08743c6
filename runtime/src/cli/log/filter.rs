//! Which events are logged, as `RUST_LOG` says: `warn`, or `info,sqlx=off,my_tools::billing=debug`.

use tracing::level_filters::LevelFilter;

pub(super) struct Filter(Vec<Directive>);

struct Directive {
    /// The start of the targets that it covers. Empty for all.
    prefix: String,
    level: LevelFilter,
}

impl Filter {
    /// `None` if `text` is empty or names an unknown level.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut directives = Vec::new();
        for part in text.split(',').map(str::trim) {
            let (prefix, level) = match part.split_once('=') {
                Some((prefix, level)) => (prefix, level.parse().ok()?),
                None if part.is_empty() => continue,
                None => match part.parse() {
                    Ok(level) => ("", level),
                    Err(_) => (part, LevelFilter::TRACE),
                },
            };
            let prefix = prefix.to_owned();
            directives.push(Directive { prefix, level });
        }
        (!directives.is_empty()).then_some(Self(directives))
    }

    /// The most detailed level that is logged for `target`.
    pub(super) fn level_of(&self, target: &str) -> LevelFilter {
        let closest = self
            .0
            .iter()
            .filter(|directive| target.starts_with(&directive.prefix))
            .max_by_key(|directive| directive.prefix.len());
        let Some(Directive { prefix, level }) = closest else {
            return LevelFilter::OFF;
        };
        let ceiling = if target != "rmcp" && !target.starts_with("rmcp::") {
            LevelFilter::TRACE
        } else if !prefix.is_empty() {
            // Below `info`, rmcp logs whole messages, secrets included.
            LevelFilter::INFO
        } else if target == "rmcp::service" {
            // Its message loop logs an error for each client that leaves before its answer.
            LevelFilter::OFF
        } else {
            LevelFilter::ERROR
        };
        ceiling.min(*level)
    }

    /// The most detailed level that is logged for any target.
    pub(super) fn max_level(&self) -> Option<LevelFilter> {
        self.0.iter().map(|directive| directive.level).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_decides() {
        for (text, target, level) in [
            ("warn", "shop", LevelFilter::WARN),
            ("shop=debug, warn", "shop::cart", LevelFilter::DEBUG),
            ("shop::cart=off,shop", "shop::cart", LevelFilter::OFF),
            ("shop::cart=off,shop", "shop::till", LevelFilter::TRACE),
            ("shop=debug", "sqlx", LevelFilter::OFF),
            ("trace", "rmcp::transport", LevelFilter::ERROR),
            ("trace", "rmcp::service", LevelFilter::OFF),
            ("trace", "rmcp_tools", LevelFilter::TRACE),
            ("rmcp=trace", "rmcp::service", LevelFilter::INFO),
        ] {
            let filter = Filter::parse(text).unwrap();
            assert_eq!(filter.level_of(target), level, "{text} for {target}");
        }
    }

    #[test]
    fn an_empty_or_faulty_filter_is_none() {
        for text in ["", " , ", "shop=loud"] {
            assert!(Filter::parse(text).is_none(), "{text}");
        }
    }
}
